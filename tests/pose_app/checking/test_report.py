import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import pose_app
from pose_app.options import PLAY, Options
from pose_app.outputs import writing
from pose_app.report import data
from pose_app.summary import Summary
from pose_app.verdict.cameras import CameraFindings
from pose_core.angles import joint_angles
from pose_core.doubt import Doubt
from pose_core.frame import Frame, RgbPicture
from pose_core.landmarks import Landmarks
from pose_core.rig import Rig
from tests.support.avatar.takes import comings_and_goings
from tests.support.browser import CHROMIUM, PHONE, chromium, opened
from tests.support.sightings import film, ring, standing
from tests.support.walks import STEP_TIME, doubted, walk, walker

NAME = "</script><b>&amp; {{ 1 }} <a href='x'>é"
TITLE = "<i>a &lt; b"
TAKE = doubted(walk(4), Doubt.HIDDEN_ARMS, 1, 2)


def write(take, *paths, rig=None, **settings):
    summary = Summary(list(paths), cameras=CameraFindings(rig), offsets={NAME: 1.0})
    (view,) = film(ring(1).cameras[0], lambda _: standing(), 1, rate=1)
    with writing(summary, Options(PLAY, settings)) as outputs:
        for output in outputs:
            picture = RgbPicture(np.zeros((48, 64, 3), np.uint8))
            output.show_view(Frame(NAME, 0.0, picture), Landmarks(NAME, 0.0, (64, 48), view.people))
            output.show_rig(rig)
        for poses in take:
            summary.count(poses)
            for output in outputs:
                output.write(poses)
    return paths[0]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium")
    with chromium() as started:
        yield started


def skeleton(page):
    return page.evaluate("document.getElementById('skeleton').toDataURL()")


def test_the_page_shows_the_take_on_one_cursor_and_names_stay_text(browser):
    first, second = ring(2).cameras
    title = "report" if os.name == "nt" else TITLE
    path = write(TAKE, Path(f"{title}.html"), rig=Rig((replace(first, name=NAME), second)), show_cameras=True)
    with opened(browser, path) as page:
        assert page.inner_text("h1") == title and page.text_content("figcaption") == NAME
        assert f"Camera {NAME} started" in page.text_content("#verdict")
        assert NAME in page.text_content("#plan") and not page.query_selector("b, i, a")
        assert page.evaluate("document.images[0].naturalWidth") == 64
        assert float(page.inner_text(".gait dd")) == pytest.approx(60 / STEP_TIME, rel=0.01)
        assert page.inner_text(".ranges td").split() == ["40", "\N{MINUS SIGN}20", "to", "20"]

        still = skeleton(page)
        page.click("#verdict button")
        assert page.inner_text("#clock") == "0:01.00" and "an arm is hidden" in page.inner_text("#doubt")
        page.fill("#time", "75")
        hip = round(np.degrees(joint_angles(walker(2.5))["left_hip_flexion"]))
        assert page.locator(".label", has_text="Hip flexion").locator(".left").inner_text() == f"{hip}°"
        assert page.is_hidden("#doubt") and (moved := skeleton(page)) != still

        box = page.locator("#skeleton").bounding_box()
        page.mouse.move(box["x"] + 100, box["y"] + 100)
        page.mouse.down()
        page.mouse.move(box["x"] + 200, box["y"] + 100)
        page.mouse.up()
        assert skeleton(page) != moved

        cursor = page.locator("#cursor").bounding_box()
        page.fill("#time", "0")
        page.mouse.click(cursor["x"], cursor["y"] + 50)
        assert page.inner_text("#clock") == "0:02.50"
        page.click("#play")
        page.locator("#clock", has_text="0:03").wait_for()

        page.set_viewport_size(PHONE)
        page.wait_for_function(f"() => document.documentElement.scrollWidth <= {PHONE['width']}")


def test_on_a_phone_each_person_can_be_chosen_and_a_long_take_is_thinned(browser, monkeypatch):
    monkeypatch.setattr(data, "MOST_NUMBERS", 25_000)
    path = write(comings_and_goings(), Path("people.html"))
    with opened(browser, path, PHONE, is_mobile=True, has_touch=True) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        assert page.locator("#person option").all_inner_texts() == ["Person 0, then 7", "Person 3"]
        assert page.get_attribute("#time", "max") == "49" and not page.query_selector(".gait")
        ranges = page.inner_text(".ranges:visible")
        page.select_option("#person", index=1)
        assert page.inner_text(".ranges:visible") != ranges


def test_it_holds_no_camera_picture_unless_asked():
    assert (
        "<img" not in write(TAKE[:1], Path("take.html")).read_text(encoding="utf-8").partition("<script")[0]
    )


def test_a_bag_gives_its_verdict_and_its_cameras():
    write(TAKE[20:70], Path("take.mcap"), rig=ring(2))
    pose_app.play("take.mcap", "take.html")
    page = Path("take.html").read_text(encoding="utf-8")
    assert "Do not trust 1.0 s in 1 stretch" in page and '"name": "cam1"' in page

"""`pose calibrate`, and `pose live` calibrating itself, in a drawn room whose cameras are known."""

import threading
from pathlib import Path

import cv2
import numpy as np
import pytest

import pose_app
from pose_core.rig import read_rig
from tests.support.clips import write_clip
from tests.support.command import finish, pose, started
from tests.support.sightings import worst_angle
from tests.support.streams import Phone
from tests.support.tag_scenes import film, tag, webcam

CAMERAS = [webcam("left", (2.2, 1.7, 1.8)), webcam("right", (2.2, -1.7, 1.7))]
TAGS = [tag(0, 0.7, -0.1, 0.3), tag(1, 0, 0.9, -0.5), tag(2, -0.75, 0.1, 0.9), tag(3, 0.05, -0.9, 2.2)]


@pytest.fixture(scope="module")
def pictures():
    return {frame.camera: frame.picture.rgb() for frame in film(CAMERAS, TAGS, [0])}


def videos(pictures, times):
    return [write_clip(Path(f"{name}.mp4"), [rgb] * len(times), times) for name, rgb in pictures.items()]


def assert_true_to_the_room(path):
    left, right = read_rig(Path(path)).cameras
    assert np.linalg.norm(left.position - right.position) == pytest.approx(3.4, abs=0.05)
    assert left.position[2] == pytest.approx(1.8, abs=0.03)


def test_videos_give_a_rig_a_report_and_a_picture_and_the_earlier_rig_is_kept(pictures):
    Path("rig.toml").write_text("matrix = []")
    result = pose("calibrate", *videos(pictures, [0, 0.5, 1]))
    assert_true_to_the_room("rig.toml")
    assert "residual" in result.stdout and "right" in result.stdout
    assert cv2.imread("rig.toml.png").std() > 5
    assert Path("rig.1.toml").read_text() == "matrix = []" and "rig.1.toml" in result.stderr


def test_folders_of_numbered_pictures_are_cameras(pictures):
    for name, rgb in pictures.items():
        Path(name).mkdir()
        for number in range(3):
            cv2.imwrite(f"{name}/frame_{number}.bmp", rgb[..., ::-1])
    calibration = pose_app.calibrate(["left", "right/frame_%d.bmp"], "rig.toml", fps=2)
    assert calibration.rig.names == ("left", "right")
    assert_true_to_the_room("rig.toml")


def test_streams_are_shown_with_their_needs_until_the_tags_are_laid(pictures, desktop):
    shown = {"left": pictures["left"], "right": np.full((720, 1280, 3), 120, np.uint8)}

    def advice_and_outlines(picture):
        red, green, blue = np.moveaxis(picture, -1, 0)
        return (red > blue + 80).sum() > 500 and (green > red + 80).sum() > 20

    with (
        Phone("http", picture=lambda _: shown["left"]) as left,
        Phone("http", b"me:secret", picture=lambda _: shown["right"]) as right,
    ):
        urls = left.url, right.url.replace("//", "//me:secret@")
        with started("calibrate", *urls, DISPLAY=desktop.environment["DISPLAY"]) as process:
            desktop.wait_until(advice_and_outlines)
            shown["right"] = pictures["right"]
            result = finish(process)
    assert "sees no tag" in result.stderr
    assert_true_to_the_room("rig.toml")
    assert "secret" not in result.stdout + result.stderr + Path("rig.toml").read_text()


def test_live_cameras_calibrate_themselves(pictures, models, caplog):
    caplog.set_level("INFO")
    stop = threading.Event()

    def until_calibrated(_):
        if "Calibrated" in caplog.text:
            stop.set()

    clips = videos(pictures, [0, 0.5, 1, 1.5, *range(2, 40)])
    pose_app.live(clips, save_rig="found.toml", window=False, on_poses=until_calibrated, stop=stop)
    assert_true_to_the_room("found.toml")


def test_videos_with_no_tags_are_calibrated_from_the_person(shared, models):
    folder = shared / "data/pose2sim-single"
    sources = [folder / "videos/cam01.mp4", folder / "videos/cam03.mp4"]
    calibration = pose_app.calibrate(sources, "rig.toml", height=1.72)
    rig, truth = read_rig(Path("rig.toml")), read_rig(folder / "rig.toml").paired(["cam01", "cam03"])
    assert rig.method == "people" and "1.72 m" in calibration.report() and Path("rig.toml.png").exists()
    assert worst_angle(rig, truth) < 2 * rig.uncertainty

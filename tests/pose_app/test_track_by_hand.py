"""`pose track` on videos that were started by hand, with no rig or a wrong one."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import pose_app
from bench.inputs.clips import count_frames
from bench.inputs.sound_tracks import cut, heard, room_sound
from pose_app.inputs import opened
from pose_app.outputs.avatar_view import AvatarView
from pose_capture.settings import SourceSettings
from pose_core.rig import read_rig
from pose_estimation.tracking2d.tracker import Tracker
from tests.support.clips import write_clip
from tests.support.command import joint, read_take
from tests.support.tag_scenes import CAMERAS, TAGS, film


@pytest.fixture
def studio(shared, models):
    return shared / "data/pose2sim-single"


def test_two_videos_need_no_rig_and_each_frame_is_searched_once(studio, monkeypatch):
    cut(studio / "videos/cam04.mp4", Path("late.mov"), 0.2, 2)
    searched, search = [], Tracker.__call__
    monkeypatch.setattr(Tracker, "__call__", lambda self, frame: searched.append(1) or search(self, frame))
    summary = pose_app.track([studio / "videos/cam01.mp4", "late.mov"], "take.csv", save_rig="rig.toml")
    assert summary.offsets == {"cam01": 0, "late": pytest.approx(0.2, abs=1 / 120)}
    assert len(searched) == 100 + count_frames(Path("late.mov"))
    assert read_rig(Path("rig.toml")).names == ("cam01", "late")
    assert "The person measures 1." in str(summary) and "rig.toml" in str(summary)

    take, reference = read_take("take.csv"), read_take(studio / "reference.csv")
    assert take["time"][:100] == pytest.approx(np.arange(100) / 60, abs=1e-3)
    spans = [
        np.linalg.norm(joint(t, "left_wrist") - joint(t, "right_ankle"), axis=1) for t in (take, reference)
    ]
    assert np.abs(spans[0][20:90] - spans[1][20:90]).mean() < 0.08


def test_time_is_the_first_videos_and_shown_pictures_keep_up_with_it(footage, monkeypatch):
    shown = []
    monkeypatch.setattr(AvatarView, "show_view", lambda _, frame, view: shown.append((frame, view)))
    settings = {"rig": "rig.toml", "offset": "cam04=-0.05", "show_cameras": True, "resolution": 180}
    pose_app.track(["cam01.mp4", "cam04.mp4"], ["take.csv", "take.mp4"], **settings)
    assert read_take("take.csv")["time"] == pytest.approx(
        np.arange(count_frames(Path("cam01.mp4"))) / 60, abs=1e-3
    )
    frame, view = next(pair for pair in shown if pair[0].camera == "cam04")
    with opened(["cam04.mp4"], SourceSettings()) as (clip,):
        fourth = list(clip.frames())[3]
    assert frame.stamp == view.stamp == pytest.approx(0, abs=1e-3)
    assert np.array_equal(frame.picture.rgb(), fourth.picture.rgb())


def test_tags_in_view_place_the_cameras(footage):
    with opened(["squat.mp4"], SourceSettings()) as (clip,):
        person = cv2.resize(next(clip.frames()).picture.rgb(), (270, 480))
    for frame in film(CAMERAS, TAGS, [0]):
        pixels = frame.picture.rgb().copy()
        pixels[:480, :270] = person
        write_clip(Path(f"{frame.camera}.mp4"), [pixels] * 9, np.arange(9) / 10)
    rig = pose_app.track(["left.mp4", "right.mp4"]).rig
    assert sorted(rig.tags) == [0, 1, 2, 3]
    assert np.linalg.norm(rig.cameras[0].position - rig.cameras[1].position) == pytest.approx(3.4, abs=0.05)


@pytest.mark.parametrize("name", ["phone.mp4", "phone.mov", "phone.mkv", "phone.ts"])
def test_sound_is_read_on_the_pictures_time_line(footage, name):
    sound = heard(room_sound(0, 2), 0, 2, 0)
    cut(Path("squat.mp4"), Path(name), 0, 0.1, sound)
    with opened([name, "squat.mp4"], SourceSettings()) as (phone, silent):
        samples = phone.sound(8000, 60)
        assert not len(silent.sound(8000, 60))
    lag = np.correlate(samples, sound[::6], "full").argmax() - len(sound[::6]) + 1
    assert abs(lag) / 8000 < 0.025  # at most one frame of AAC, which not every container accounts for

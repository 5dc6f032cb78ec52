"""`pose track --overlay`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import av
import numpy as np
import pytest

import pose_app
from avatar_viz.display.thumbnail import LEFT, RIGHT
from bench.inputs.sound_tracks import cut, heard, room_sound
from pose_app.inputs import opened
from pose_app.overlay.layout import side_by_side
from pose_app.overlay.output import OverlayOutput
from pose_capture.settings import SourceSettings
from pose_core.errors import PoseError
from pose_core.rig import Rig
from tests.support.clips import number_of, numbered, write_clip
from tests.support.command import folder_contents, read_video
from tests.support.sightings import exercising, ring, true_joints
from tests.support.staged import small, stage

CAMERAS = [small(camera) for camera in ring(2).cameras]
ELBOWS_AND_KNEES = [2, 3, 8, 9]


def shows(picture, pixel, colour):
    """Whether a pixel within three of that one has about that colour."""
    x, y = np.rint(pixel).astype(int)
    return np.abs(picture[y - 3 : y + 4, x - 3 : x + 4] - np.array(colour)).max(2).min() < 60


@pytest.mark.parametrize("smooth", [False, True])
def test_each_picture_has_the_skeletons_of_its_own_moment(monkeypatch, smooth):
    """The second camera started later and out of step, is mirrored, and has a wide lens."""
    cameras = [CAMERAS[0], replace(CAMERAS[1], distortions=np.array([-0.3, 0, 0, 0, 0]))]
    motions = [partial(exercising, y=-1.2), lambda time: exercising(time + 1, y=0.9)]
    stage(monkeypatch, cameras, (0, 0.23), 1.5, 15, motions, mirrored=["cam1"])
    settings = {"offset": "cam1=0.23", "mirror": "cam1", "people": 2, "smooth": smooth, "end": 1.2}
    summary = pose_app.track(["cam0.mp4", "cam1.mp4"], overlay="o.mp4", rig=Rig(tuple(cameras)), **settings)
    times, pictures = read_video("o.mp4")
    assert summary.outputs == [Path("o.mp4")] and pictures.shape[1:] == (360, 1280, 3)
    assert times == pytest.approx(np.arange(18) / 15, abs=1e-3)
    assert pictures[0, :, 640:].max() < 10  # its camera was not yet running
    for time, picture in zip(times[11:], pictures[11:], strict=True):  # until then, a limb covers a knee
        for motion in motions:
            first = cameras[0].project(true_joints(motion(time)))
            second = cameras[1].project(true_joints(motion(0.23 + (time - 0.23) * 15 // 1 / 15)))
            for pixels in (first, second * (-1, 1) + (1279, 0)):
                assert all(map(partial(shows, picture), pixels[ELBOWS_AND_KNEES], (LEFT, RIGHT) * 2))


@pytest.mark.parametrize(("name", "start"), [("a.mp4", 0), ("a.mp4", 1.5), ("a.mkv", 1.5)])
def test_it_keeps_the_sound_in_step(monkeypatch, name, start):
    stage(monkeypatch, [replace(CAMERAS[0], name="a")], [0], 2.5)
    cut(Path("staged.mp4"), Path(name), 0, 2.5, heard(room_sound(0, 3), 0, 3, 0))
    pose_app.track(name, overlay="o.mp4", start=start, end=start + 0.8)
    with opened([name, "o.mp4"], SourceSettings()) as clips:
        whole, kept = (clip.sound(8000, 60) for clip in clips)
    assert len(kept) / 8000 == pytest.approx(0.8, abs=0.03)
    assert np.correlate(whole, kept[:6000]).argmax() / 8000 == pytest.approx(start, abs=0.002)
    with av.open("o.mp4") as video:
        assert (video.streams.video[0].start_time, video.streams.video[0].frames) == (0, 8)


@pytest.mark.parametrize(
    ("overlay", "cause"),
    [("cam0.mp4", "is an input"), ("staged.mp4", "exists"), ("a.mp4", "twice"), ("o.csv", "in .mp4")],
)
def test_a_bad_name_is_refused_and_nothing_is_touched(monkeypatch, overlay, cause):
    stage(monkeypatch, CAMERAS[:1], [0], 0.2)
    before = folder_contents()
    with pytest.raises(PoseError, match=cause):
        pose_app.track("cam0.mp4", "a.mp4", overlay=overlay)
    assert folder_contents() == before


def test_pictures_wrap_into_rows_and_too_many_are_refused():
    corners, size = side_by_side([(1080, 1920), *[(1920, 1080)] * 4])
    assert (corners, size) == ([(0, 0), (1080, 0), (3000, 0), (4920, 0), (0, 1920)], (6840, 3000))
    with pytest.raises(PoseError, match="fewer or smaller videos"):
        side_by_side([(3840, 2160)] * 5)


@pytest.mark.parametrize("room", [1, 24, 99])
def test_every_picture_comes_in_its_turn_however_many_can_be_kept(monkeypatch, room):
    """Nobody shows which way is up for 4 s, so the fit reads that far ahead."""
    stage(monkeypatch, CAMERAS[:1], [0], 0.1, motions=[lambda time: exercising(time) if time > 4 else None])
    monkeypatch.setattr("pose_app.footage.pictures.KEPT_PIXELS", room * 160 * 96)
    shown = []
    monkeypatch.setattr(OverlayOutput, "show_view", lambda _, frame, view: shown.append(frame.picture))
    write_clip(Path("cam0.mp4"), [numbered(number) for number in range(80)], np.arange(80) / 10)
    pose_app.track("cam0.mp4", overlay="o.mp4")
    assert list(map(number_of, shown)) == list(range(80))

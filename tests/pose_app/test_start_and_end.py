"""--start and --end, on `track` and `play`."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pose_app
from pose_app.inputs import opened
from pose_capture.settings import SourceSettings
from pose_capture.sources.media.decoding import Decoder
from pose_core.errors import PoseError
from pose_core.rig import Rig
from pose_ros.bags import reader
from tests.support.avatar.takes import RATE, dancer, foreign_bvh
from tests.support.bags import dance, grey, stamped, write_bag
from tests.support.command import folder_contents, joint, read_take
from tests.support.sightings import exercising, ring, true_joints
from tests.support.staged import GREY, small, stage

CAMERAS = [small(camera) for camera in ring(2).cameras]


def counting(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(1) or original(*arguments))
    return calls


def test_a_video_is_sought_and_keeps_its_times(monkeypatch):
    stage(monkeypatch, CAMERAS[:1], [0], 9)
    decoded, progress = counting(monkeypatch, Decoder, "_upright"), []
    pose_app.track("cam0.mp4", ["a.csv", "a.trc"], start="0:07.5", end=8, on_progress=progress.append)
    times = [7.5, 7.6, 7.7, 7.8, 7.9]
    assert read_take("a.csv")["time"] == pytest.approx(times)
    assert np.loadtxt("a.trc", skiprows=6)[:, 1] == pytest.approx(times)
    assert len(decoded) < 20
    assert progress == sorted(progress) and progress[0] < 0.1 and progress[-1] > 0.7


def test_numbered_pictures(monkeypatch):
    stage(monkeypatch, CAMERAS[:1], [0], 0.1)
    Path("cam0").mkdir()
    for number in range(6):
        Image.fromarray(GREY).save(f"cam0/{number}.jpg")
    pose_app.track("cam0", "a.csv", fps=10, start=0.3, end=0.5)
    assert read_take("a.csv")["time"] == pytest.approx([0.3, 0.4])


def unrepeated(time):
    return exercising(time + 0.7 * np.sin(0.37 * time) + time**2 / 150)


@pytest.mark.parametrize("offset", [(), "cam1=-3"])
def test_several_videos_are_cut_on_the_first_ones_clock(monkeypatch, offset):
    searched = stage(monkeypatch, CAMERAS, (0, -3), 20, motions=[unrepeated])
    videos, rig = ["cam0.mp4", "cam1.mp4"], Rig(tuple(CAMERAS))
    summary = pose_app.track(videos, "a.csv", rig=rig, start=12, end=13, offset=offset)
    take = read_take("a.csv")
    assert summary.offsets["cam1"] == pytest.approx(-3, abs=0.02)
    assert take["time"] == pytest.approx(12 + np.arange(10) / 10)
    truth = [true_joints(unrepeated(time))[4] for time in take["time"]]
    assert np.linalg.norm(joint(take, "left_wrist") - truth, axis=1).mean() < 0.05
    assert min(stamp for camera, stamp in searched if offset or camera == "cam0") > 8


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ({"start": 5}, "past the last frame of cam0, which lasts 0:0"),
        ({"start": 5, "end": 6}, "past the last frame of cam0"),
        ({"start": 0.11, "end": 0.12}, "no frame from 0:00.110 to 0:00.120"),
    ],
)
@pytest.mark.parametrize("count", [1, 2])
def test_a_range_with_no_frame_is_refused_and_nothing_is_touched(monkeypatch, part, cause, count):
    searched = stage(monkeypatch, CAMERAS, (0, 0), 0.5)
    before = folder_contents()
    with pytest.raises(PoseError, match=cause):
        pose_app.track(["cam0.mp4", "cam1.mp4"][:count], ["a.csv", "a.mcap"], overlay="o.mp4", **part)
    assert folder_contents() == before and not searched


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("loops", [False, True])
def test_a_bags_camera_gives_the_same_frames_from_any_start(monkeypatch, storage, loops):
    stamps = [step / 10 % (4 if loops else 99) for step in range(100)]
    images = [(step / 10 + 0.03, "/cam/image_raw", grey(step, stamped(at))) for step, at in enumerate(stamps)]
    with opened([str(write_bag(Path("bag"), images, storage))], SourceSettings()) as (camera,):
        whole, read = list(camera.frames()), counting(monkeypatch, reader, "deserialize")
        part = list(camera.frames(7.95))
    assert [(f.stamp, f.picture.rgb().max()) for f in part] == [
        (f.stamp, f.picture.rgb().max()) for f in whole[80:]
    ]
    assert loops or len(read) < 35


@pytest.mark.parametrize("take", ["bag", "take.bvh"])
def test_a_part_of_a_take_is_those_rows_of_the_whole(take):
    write_bag(Path("bag"), dance(2.4, RATE))
    Path("take.bvh").write_text(foreign_bvh([dancer(frame / RATE) for frame in range(60)]))
    pose_app.play(take, "whole.csv")
    assert pose_app.play(take, "part.csv", start=2, end="0:02.2").frames == 5
    header, *rows = Path("whole.csv").read_text().splitlines()
    assert Path("part.csv").read_text().splitlines() == [header, *rows[50:55]]
    with pytest.raises(PoseError, match="past the last frame"):
        pose_app.play(take, "none.csv", start=3)

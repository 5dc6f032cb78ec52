"""`pose track` on real footage."""

import signal
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest

import pose_app
from bench.inputs.clips import count_frames, recut
from pose_core.landmarks import JOINTS
from tests.support.command import (
    finish,
    folder_contents,
    joint,
    pose,
    read_take,
    read_video,
    shows_avatar,
    started,
    wait_for_rows,
)


def frame_times(path):
    with av.open(path) as clip:
        times = np.array([frame.time for frame in clip.decode(video=0)])
    return times - times[0]


def test_one_video_gives_a_row_and_a_picture_for_every_frame(footage):
    result = pose("track", "squat.mp4", "-o", "take.csv", "-o", "take.MP4", "--resolution", 180)
    assert result.stderr == ""
    assert "take.csv" in result.stdout

    take, (times, pictures) = read_take("take.csv"), read_video("take.MP4")
    assert take["time"] == pytest.approx(frame_times("squat.mp4"), abs=1e-5)
    assert times == pytest.approx(take["time"], abs=1e-3)
    assert pictures.shape[1:] == (180, 320, 3)
    assert shows_avatar(pictures[-1])

    columns = list(take)
    assert columns[:101] == ["time", "person", *(f"{name}_{axis}" for name in JOINTS for axis in "xyz")]
    assert all(name.endswith("_deg") for name in columns[101:-4])
    assert columns[-4:] == ["left_arm_seen", "right_arm_seen", "left_leg_seen", "right_leg_seen"]
    assert {value for name in columns[-4:] for value in take[name]} <= {0, 1}
    assert (take["nose_z"] > take["left_ankle_z"] + 1).all()

    hip, knee, ankle = (joint(take, f"left_{name}") for name in ("hip", "knee", "ankle"))
    sine = np.linalg.norm(np.cross(knee - hip, ankle - knee), axis=1)
    bend = np.degrees(np.arctan2(sine, ((knee - hip) * (ankle - knee)).sum(1)))
    assert take["left_knee_flexion_deg"] == pytest.approx(bend, abs=0.2)


def test_two_videos_are_placed_in_the_rigs_world_without_loading_the_avatar(footage, shared):
    result = pose(
        "track", "cam04.mp4", "cam01.mp4", "--rig", "rig.toml", "-o", "take.csv", PYTHONPROFILEIMPORTTIME="1"
    )
    assert "ai_edge_litert" in result.stderr
    assert "panda3d" not in result.stderr and "avatar_retarget.avatar" not in result.stderr

    take, reference = read_take("take.csv"), read_take(shared / "data/pose2sim-single/reference.csv")
    assert len(take["time"]) == count_frames(Path("cam04.mp4"))
    for name in ("left_wrist", "right_ankle"):
        assert np.linalg.norm(joint(take, name)[:5] - joint(reference, name)[:5], axis=1).max() < 0.2


def test_the_longer_clip_goes_on_alone(footage, shared):
    recut(shared / "data/pose2sim-single/videos/cam04.mp4", Path(), frames=5)
    summary = pose_app.track(["cam01.mp4", "cam04.mp4"], rig="rig.toml")
    assert summary.tracked == count_frames(Path("cam01.mp4"))


def test_mirror_takes_the_file_as_it_was_named(footage):
    pose_app.track("cam01.mp4", "plain.csv")
    pose_app.track("cam01.mp4", "mirrored.csv", mirror="cam01.mp4")
    plain, mirrored = read_take("plain.csv"), read_take("mirrored.csv")
    assert np.abs(plain["left_wrist_z"] - plain["right_wrist_z"]).max() > 0.06
    assert mirrored["right_wrist_z"] == pytest.approx(plain["left_wrist_z"], abs=0.02)


def test_progress_rises_to_the_end(footage):
    shares = []
    pose_app.track("cam04.mp4", on_progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] < 0.05 and 0.8 < shares[-1] <= 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_changes_nothing(long_clip, number):
    Path("take.csv").write_text("earlier")
    before = folder_contents()
    with started("track", long_clip, "-o", "take.csv") as process:
        wait_for_rows(process)
        process.send_signal(number)
        assert finish(process).returncode == 128 + number
    assert folder_contents() == before


def test_help_loads_no_heavy_library():
    result = pose("--help", PYTHONPROFILEIMPORTTIME="1")
    assert all(
        command in result.stdout for command in ("demo", "live", "track", "tags", "calibrate", "doctor")
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "cv2", "av", "panda3d", "scipy"}


def test_the_package_exports_lazily():
    script = "import sys, pose_app; assert 'numpy' not in sys.modules; assert callable(pose_app.track)"
    subprocess.run([sys.executable, "-c", script], check=True)

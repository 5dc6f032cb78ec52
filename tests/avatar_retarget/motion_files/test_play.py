"""`pose play`, and the motion formats from the other commands."""

from pathlib import Path

import numpy as np
import pytest

import pose_app
from avatar_retarget.motion_files.bvh_reader import read_bvh
from pose_core.person import keypoints
from tests.pose_app.conftest import footage, models  # noqa: F401
from tests.support.avatar.takes import RATE, dancer, foreign_bvh
from tests.support.avatar.vmc import frames, receiver
from tests.support.command import joint, pose, read_take, read_video, refusal, shows_avatar
from tests.support.desktop import desktop  # noqa: F401

TRUTH = [dancer(frame / RATE) for frame in range(12)]


@pytest.fixture
def take():
    Path("take.bvh").write_text(foreign_bvh(TRUTH, unit=0.01))
    return "take.bvh"


def test_it_converts_to_every_format_with_fingers(take):
    outputs = [f"out.{suffix}" for suffix in ("csv", "mp4", "bvh", "glb", "trc")]
    result = pose("play", take, "--resolution", 180, *(f"--output={name}" for name in outputs))
    assert result.stdout == f"Played 12 frames. Wrote {', '.join(outputs)}.\n"
    table, (times, pictures) = read_take("out.csv"), read_video("out.mp4")
    for name, bone in (("left_wrist", "leftHand"), ("right_hand_pinky_dip", "rightLittleDistal")):
        assert np.allclose(joint(table, name), [truth.position(bone) for truth in TRUTH], atol=2e-4)
    assert np.allclose(
        table["left_index_dip_flexion_deg"], table["left_index_pip_flexion_deg"] * 2 / 3, atol=0.1
    )
    assert np.allclose([table["time"], times], np.arange(12) / RATE, atol=1e-3)
    assert shows_avatar(pictures[5])


def test_it_plays_in_a_window_and_ends(take, desktop):  # noqa: F811
    result = pose("play", take, "--resolution", 180, DISPLAY=desktop.environment["DISPLAY"])
    assert result.stdout == "Played 12 frames.\n"


def test_vmc_goes_out_no_faster_than_it_happened_and_makes_no_video(take):
    with receiver() as (address, packets):
        pose_app.play(take, vmc=address)
    assert len(frames(packets)) == 12
    assert packets[-1][0] - packets[0][0] > 5 / RATE
    assert list(Path().iterdir()) == [Path(take)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.bvh"], "no take absent.bvh"),
        (["take.bvh", "-o", "take.bvh"], "would be overwritten"),
        (["take.bvh", "--vmc", "39539"], "HOST:PORT"),
    ],
)
def test_bad_input(take, arguments, cause):
    assert cause in refusal("play", *arguments)


@pytest.mark.usefixtures("footage")
def test_a_tracked_take_is_the_same_in_its_bvh():
    tracked = []
    with receiver() as (address, packets):
        pose_app.track("squat.mp4", "take.bvh", vmc=address, on_poses=tracked.append)
    assert len(frames(packets)) == len(tracked)
    for ours, again in zip(tracked, read_bvh(Path("take.bvh")).poses(), strict=True):
        assert again.stamp == pytest.approx(ours.stamp - tracked[0].stamp, abs=1e-3)
        assert np.abs(keypoints(ours.people[0])[0] - keypoints(again.people[0])[0]).max() < 0.001

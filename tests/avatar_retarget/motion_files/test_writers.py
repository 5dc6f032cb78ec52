"""What the motion files promise beyond what Blender shows."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from trc import TRCData

from avatar_retarget.motion_files.bvh_reader import read_bvh
from avatar_retarget.motion_files.bvh_writer import _euler
from pose_core.errors import PoseError
from pose_core.hand import KEYPOINTS
from pose_core.landmarks import JOINTS
from pose_core.model.finger_bones import hands_of
from pose_core.person import keypoints
from pose_core.pose import Poses
from tests.support.avatar.takes import (
    EPOCH,
    RATE,
    comings_and_goings,
    dancer,
    degrees_apart,
    export,
    moments_of,
)
from tests.support.command import read_take

TAKE = comings_and_goings()


def read_trc(name):
    """The file as a public reader sees it, and its markers (frames, m, 3) in POSE's axes and metres."""
    file = TRCData()
    file.load(name)
    assert file["Units"] == "mm"
    forward, up, right = np.transpose([file[marker] for marker in file["Markers"]]) / 1000
    return file, np.stack([forward, -right, up], -1)


@pytest.mark.parametrize(("name", "people"), [("take.trc", (0, 7)), ("take.person3.trc", (3,))])
def test_a_public_reader_finds_each_marker_at_its_true_time(name, people):
    export(TAKE, Path("take.trc"))
    file, points = read_trc(name)
    assert (file["DataRate"], file["NumFrames"], file["NumMarkers"]) == (RATE, len(TAKE), 75)
    assert file["Time"] == pytest.approx([moment.stamp - EPOCH for moment in TAKE], abs=1e-5)
    knuckle = file["Markers"].index("right_hand_ring_finger_pip")
    for moment, row in zip(TAKE, points, strict=True):
        if pose := next((pose for pose in moment.people if pose.person in people), None):
            assert np.abs(row[: len(JOINTS)] - keypoints(pose)[0]).max() < 1e-4
            assert np.abs(row[knuckle] - pose.position("rightRingIntermediate")).max() < 1e-4
        else:
            assert np.isnan(row).all()
    rows = Path(name).read_text().splitlines()
    assert {len(row.split("\t")) for row in rows[3:5] + rows[6:]} == {3 * 75 + 2}


def test_a_trc_has_the_fits_own_fingertips():
    pose = dancer(0.0)
    left, _ = hands_of(pose)
    left.keypoints[KEYPOINTS.index("thumb_tip")] = 1, 2, 3
    export([Poses(0.0, (pose,), (left,))], Path("take.trc"))
    file, (points,) = read_trc("take.trc")
    assert points[file["Markers"].index("left_hand_thumb_tip")].tolist() == [1, 2, 3]
    assert np.isnan(points[-len(KEYPOINTS) :]).all()


def test_a_csv_keeps_everybodys_times():
    export(TAKE, Path("take.csv"))
    table = read_take("take.csv")
    for person in (0, 3, 7):
        times = [frame / RATE for frame, _ in moments_of(TAKE, (person,))]
        assert table["time"][table["person"] == person] == pytest.approx(times, abs=1e-5)


def test_uneven_frames_are_sampled_at_the_bvhs_own_times():
    times = np.r_[0, np.cumsum(np.random.default_rng(0).uniform(0.012, 0.022, 60))]
    export([Poses(time, (dancer(time),)) for time in times], Path("take.bvh"))
    again = list(read_bvh(Path("take.bvh")).poses())
    assert again[-1].stamp == pytest.approx(times[-1])
    for moment in again:
        assert (
            np.abs(moment.people[0].world_from_bone - dancer(moment.stamp).world_from_bone)[:, :3, 3].max()
            < 0.001
        )


def test_fingers_that_come_and_go_hold_their_pose_meanwhile():
    export([Poses(n / RATE, (dancer(n / RATE, fingers=3 <= n < 6),)) for n in range(9)], Path("take.bvh"))
    track = read_bvh(Path("take.bvh"))
    finger = track.bones.index("leftIndexProximal")
    wanted = [dancer(min(max(n, 3), 5) / RATE).rotations[finger] for n in range(9)]
    assert np.abs((track.rotations[:, finger] * wanted).sum(1)).min() > 1 - 1e-8


def test_time_runs_on_after_a_recording_loops():
    export([Poses(stamp, (dancer(0.0),)) for stamp in (5.0, 5.1, 5.1, 5.2, 5.0, 5.1)], Path("take.trc"))
    assert read_trc("take.trc")[0]["Time"] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])


@given(
    st.lists(st.sampled_from([0, 90, -90, 180]) | st.floats(-180, 180), min_size=3, max_size=3),
    st.integers(0, 2),
)
def test_euler_angles_are_exact_and_run_on_through_whole_turns(start, axis):
    angles = np.radians(start + np.arange(0, 720, 10)[:, None] * np.eye(3)[axis])
    turns = Rotation.from_euler("ZXY", angles)
    found = _euler(turns.as_quat()[:, None], np.zeros((1, 3)))[:, 0]
    assert degrees_apart(Rotation.from_euler("ZXY", found).as_matrix(), turns.as_matrix()) < 1e-6
    if np.abs(np.cos(angles[:, 1])).min() > 0.01:
        assert np.abs(np.diff(found, axis=0)).max() < np.radians(10.01)


@pytest.mark.parametrize("suffix", [".bvh", ".glb", ".trc"])
def test_a_failed_run_leaves_the_old_file(suffix):
    def broken():
        yield from TAKE[:35]
        raise PoseError("The camera fell over.")

    path = Path(f"take{suffix}")
    path.write_text("old")
    for take in (broken(), TAKE[:3]):
        with pytest.raises(PoseError, match=r"fell over|Nobody"):
            export(take, path)
        assert [(file, file.read_text()) for file in Path().iterdir()] == [(path, "old")]

"""Each repetition is counted once, and nothing else is."""

import csv
from itertools import islice

import numpy as np
import pytest

from avatar_retarget.avatar import load_avatar
from avatar_viz import moves, performer
from avatar_world.controls.controller import Controller
from avatar_world.controls.movements import MOVEMENTS
from avatar_world.controls.routines import ROUTINES, perform
from avatar_world.controls.settings import ControllerSettings
from bench._control_takes import counted, idle, judge, recorded, scripted
from pose_core.pose import Poses
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings
from tests.support.clips import frames_of
from tests.support.world.controls import RATE, doing, legless, placed, rest, shaken, stamped


def labels(poses, stance="auto"):
    return [label for _, label in counted(stamped(poses), stance)]


@pytest.mark.parametrize("stance", ["whole_body", "waist_up"])
def test_every_movement_of_a_child_and_a_giant_who_face_any_way_and_are_tracked_with_noise(stance):
    random = np.random.default_rng(1)
    take = scripted(rest(), stance, random, repetitions=2)
    poses = [take.pose_at(time) for time in take.times]
    poses = list(map(legless, poses)) if stance == "waist_up" else poses
    assert len(take.spans) >= 14
    for scale, heading in ((0.6, np.pi), (1.2, -1.0)):
        seen = (placed(shaken(pose, random), scale, heading, (2, -1, 0)) for pose in poses)
        tracked = (Poses(time, (pose,)) for time, pose in zip(take.times, seen, strict=True))
        assert judge(counted(tracked), take.spans) == ([], [])


@pytest.mark.parametrize("stance", ["whole_body", "waist_up"])
def test_walking_turning_and_sitting_set_off_nothing(stance):
    random = np.random.default_rng(2)
    for take in idle(rest(), random):
        tracked = [Poses(time, (shaken(take.pose_at(time), random),)) for time in take.times]
        assert not counted(tracked, stance), take.name


def test_the_crouches_of_a_high_jump_are_no_squats():
    jump = moves.jump(rest(), 0.4)
    assert labels([jump.pose_at(time) for time in np.arange(0.5, jump.duration, 1 / RATE)]) == ["jump"]


def test_jumping_jacks_seen_from_the_waist_up_are_no_presses():
    assert labels(doing("jumping_jack", 2), "waist_up") == ["flap", "flap"]


def test_of_the_demos_six_poses_only_the_raised_hand_is_a_command():
    motion = performer.demo(rest())
    tracked = [Poses(time, (motion.pose_at(time),)) for time in np.arange(0, motion.duration, 0.1)]
    assert [label for _, label in counted(tracked)] == ["raise_hand_right", "knee_lift_left"]


def test_a_shallow_squat_is_an_attempt():
    controls = [c.of(0) for c in map(Controller(ControllerSettings()), stamped(doing("squat", size=0.5)))]
    assert [gesture.name for each in controls for gesture in each.attempts] == ["squat"]
    assert not any(each.gestures or each.held for each in controls)


def test_somebody_who_is_first_seen_in_a_posture_has_to_leave_it_first():
    assert not labels([doing("raise_hand")[60]] * 60) and not labels([doing("lean")[55]] * 60)


def test_every_movement_has_a_routine_that_loops_without_a_jolt():
    assert set(ROUTINES) == {movement.name for movement in MOVEMENTS}
    for name in ROUTINES:
        motion = perform(rest(), name, 2, loops=True)
        first, last = (motion.pose_at(time).world_from_bone[:, :3, 3] for time in (0, -1e-3))
        assert np.abs(first - last).max() < 0.02, name


def test_the_recorded_clips(shared):
    for take in recorded(load_avatar()):
        tracked = [Poses(time, (take.pose_at(time),)) for time in take.times]
        missed, strays = judge(counted(tracked), take.spans)
        assert not strays and not [span for span in missed if span.name != "wave"], take.name


def test_the_filmed_squats_are_counted_as_their_motion_capture_shows_them(shared):
    folder = shared / "data/opencap/squat"
    with (folder / "reference.csv").open() as file:
        times, hips = np.array([(row["time"], row["left_hip_z"]) for row in csv.DictReader(file)], float).T
    is_down = hips < (hips.min() + hips.max()) / 2
    risings = times[1:][is_down[:-1] & ~is_down[1:]]
    find, fuse = make_landmarker(LandmarkSettings()), Fusion(FusionSettings())
    gestures = counted(fuse([find(frame)]) for frame in islice(frames_of(folder / "video.mp4"), 0, None, 6))
    assert len(risings) > 1 and [label for _, label in gestures] == ["squat"] * len(risings)
    assert [time for time, _ in gestures] == pytest.approx(risings, abs=0.35)

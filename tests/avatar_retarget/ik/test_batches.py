"""A file is retargeted many frames at a time, and a live run frame by frame. Both give the same poses."""

from dataclasses import replace

import numpy as np
import pytest

from avatar_retarget.avatar import load_avatar
from avatar_retarget.ik.avatar_ik import AvatarIk
from avatar_retarget.motion_files.bvh_reader import read_bvh
from pose_core.pose import Poses
from tests.support.avatar.takes import RATE, comings_and_goings, dancer, retargeter


def assert_same_in_batches(take, size):
    live, batched = list(map(retargeter(), take)), retargeter()
    moments = [
        each for start in range(0, len(take), size) for each in batched.batch(take[start : start + size])
    ]
    for ours, theirs in zip(moments, live, strict=True):
        assert ours.stamp == theirs.stamp
        for pose, other in zip(ours.people, theirs.people, strict=True):
            assert pose.person == other.person
            assert np.array_equal(pose.planted, other.planted) and np.array_equal(pose.seen, other.seen)
            assert np.abs(pose.world_from_bone - other.world_from_bone).max() < 1e-5


@pytest.mark.parametrize("size", [7, 1000])
def test_people_come_and_go_and_time_runs_back(size):
    take = comings_and_goings()
    assert_same_in_batches([*take, *take[62:], *take[20:35], *take[55:65]], size)


def test_fingers_come_and_go():
    assert_same_in_batches([Poses(i / RATE, (dancer(i / RATE, fingers=i % 9 < 5),)) for i in range(40)], 16)


@pytest.mark.parametrize("name", ["cartwheel", "get-up"])
def test_the_body_meets_the_floor_and_leaves_it(shared, name):
    (path,) = (shared / "data/motion-corpus/bvh").glob(f"{name}*.bvh")
    assert_same_in_batches(list(read_bvh(path).poses())[::3], 50)


def test_hands_meet_each_other_and_the_body(shared):
    take = list(read_bvh(shared / "data/bvh/cmu_14_14_exercise.bvh").poses())[:1600:8]
    assert_same_in_batches([replace(moment, stamp=i / 30) for i, moment in enumerate(take)], 64)


def test_an_empty_batch_gives_nothing():
    assert retargeter().batch([]) == []


def test_the_masked_jacobian_is_the_full_one():
    avatar = load_avatar()
    ik = AvatarIk(avatar.rest, avatar.geometry)
    ik.kinematics.move(np.random.default_rng(0).uniform(-1, 1, len(ik.skeleton.names)))
    carried = ik.kinematics.carried_jacobian(ik._handles)
    full = ik.kinematics.jacobian(ik._handles).reshape(carried.shape)
    assert carried * (ik._row_scales > 0) == pytest.approx(full, abs=1e-12)

"""A first rig on TF has a world of its own, into which the node's poses glide."""

from dataclasses import replace

import numpy as np
import pytest

from pose_core.live.world_glide import WorldGlide
from pose_core.person import keypoints
from pose_core.pose import PROVISIONAL_WORLD, Poses
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings
from pose_ros.bags.takes import read_poses
from pose_ros.codecs.glide import add_glide
from pose_ros.codecs.poses import encode_poses
from tests.support.bags import placed, stamped, write_bag
from tests.support.ros.probe import TYPES
from tests.support.sightings import circling, error, film, ring

RIG, ARRIVAL = ring(2), 30


@pytest.fixture(scope="module")
def published():
    """The poses and the glide of each frame."""
    fusion, take = Fusion(FusionSettings()), []
    for frame, views in enumerate(zip(*(film(camera, circling, 3.2) for camera in RIG.cameras), strict=True)):
        if frame < ARRIVAL:
            take.append((replace(fusion(views), world=PROVISIONAL_WORLD), None))
            continue
        if frame == ARRIVAL:
            glide = WorldGlide(take[-1][0])
            fusion.set_rig(RIG)
        take.append(glide(fusion(views)))
    return take


def steps(take):
    joints = np.array([keypoints(poses.people[0])[0][[11, 12, 23, 24]] for poses in take])
    return np.linalg.norm(np.diff(joints, axis=0), axis=2).max(1)


def test_nobody_leaps_and_robots_hold_until_the_poses_are_in_the_rigs_world(published):
    take = [poses for poses, _ in published]
    assert error(take[ARRIVAL - 1].people[0], circling(take[ARRIVAL - 1].stamp)) > 0.5
    assert steps(take[10:]).max() < 0.1  # The person moves 0.03 m a frame.
    gliding = [poses for poses, glide in published if glide is not None]
    assert {poses.world for poses in gliding} == {PROVISIONAL_WORLD} != {take[-1].world}
    assert len({poses.people[0].epoch for poses in gliding}) == len(gliding) > 10
    assert error(take[-1].people[0], circling(take[-1].stamp)) < 0.03


def test_a_recorded_take_is_read_without_the_glide(published, tmp_path):
    messages = []
    for poses, glide in published:
        messages.append((poses.stamp, "/pose/body", encode_poses(TYPES, poses, stamped(poses.stamp))))
        if glide is not None:
            add_glide(TYPES, messages[-1][2], glide)
    take = list(read_poses(write_bag(tmp_path / "bag", [*messages, *placed(RIG.cameras)])))
    assert max(error(take[frame].people[0], circling(frame / 30)) for frame in range(ARRIVAL, 96)) < 0.15
    assert max(error(take[frame].people[0], circling(frame / 30)) for frame in range(ARRIVAL + 15, 96)) < 0.04


@pytest.mark.parametrize("last", ["nobody", "long ago"])
def test_with_nobody_in_view_the_world_changes_at_once(published, last):
    before, after = published[0][0], published[-1][0]
    assert WorldGlide(Poses(after.stamp, ()) if last == "nobody" else before)(after) == (after, None)

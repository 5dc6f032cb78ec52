from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pose_core.doubt import Doubt
from pose_core.landmarks import JOINTS, CameraMotion
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings
from pose_estimation.tracking2d import coasting
from tests.support.sightings import altered, exercising, film, merged, ring, standing

RIG = ring(2)
LEGS = np.arange(len(JOINTS)) >= JOINTS.index("left_knee")


def doubts(*clips, smooth=False):
    fusion = Fusion(FusionSettings(), RIG if len(clips) > 1 else None)
    return [poses.people[0].doubt for poses in fuse_clips(fusion, merged(*clips), smooth)]


@pytest.fixture(scope="module")
def clips():
    return [film(camera, exercising, 1.5, rate=20) for camera in RIG.cameras]


def test_a_clear_view_raises_no_doubt(clips):
    assert not any(doubts(*clips)[3:])
    assert not any(doubts(film(RIG.cameras[0], lambda _: standing(), 1, rate=15)))


@pytest.mark.parametrize("smooth", [False, True])
def test_cameras_that_disagree_are_doubted_for_as_long_as_they_do(clips, smooth):
    wrong = altered(clips[1], lambda s: replace(s, pixels=s.pixels - np.outer(LEGS, (0, 90))), 0.5, 0.9)
    found = doubts(clips[0], wrong, smooth=smooth)
    assert all(Doubt.MISFIT in doubt for doubt in found[13:18])
    assert not any(found[3:10] + found[-3:])


def test_a_rig_with_one_view_left_says_so(clips):
    found = doubts(clips[0], [replace(view, people=view.people * (view.stamp < 0.7)) for view in clips[1]])
    assert Doubt.ONE_VIEW in found[-1] and Doubt.ONE_VIEW not in found[10]


def test_a_body_that_only_optical_flow_carries_is_a_guess(clips):
    found = doubts(altered(clips[0], lambda s: replace(s, confidence=np.full(33, coasting.SEEN)), 1.0))
    assert [Doubt.UNREADABLE in doubt for doubt in found] == [False] * 20 + [True] * 10


def test_legs_that_are_put_at_rest_are_a_guess():
    clip = film(RIG.cameras[0], lambda _: standing(), 1, rate=15)
    found = doubts(altered(clip, lambda s: replace(s, confidence=s.confidence * ~LEGS)))
    assert all(Doubt.NO_LEGS in doubt for doubt in found)


def test_a_camera_that_pans_is_doubted_only_while_the_person_goes_somewhere():
    def panned(speed, turning):
        clip, camera = [], ring(1, span=0).cameras[0]
        for time in np.arange(30) / 20:
            turn, turned = Rotation.from_rotvec((0, turning * time, 0)).as_matrix(), np.eye(4)
            turned[:3, :3] = turn
            swing = 0.45 * speed * np.sin(6 * time)
            x = standing(y=speed * time, hips_yaw=1.57, left_hip_flexion=swing, right_hip_flexion=-swing)
            lens = replace(camera, world_from_camera=camera.world_from_camera @ turned)
            (view,) = film(lens, lambda _, x=x: x, 0.05, rate=20, start=time)
            clip.append(replace(view, camera_motion=CameraMotion(start_from_now=turn)))
        return Doubt.MOVING_CAMERA in doubts(clip)[-1]

    assert panned(speed=1, turning=0.25)
    assert not panned(speed=1, turning=0)
    assert not panned(speed=0, turning=0.25)

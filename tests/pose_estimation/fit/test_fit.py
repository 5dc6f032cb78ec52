"""The skeleton fit, on landmarks made from a known skeleton."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from pose_core.angles import joint_angles
from pose_core.cameras.camera import look_at
from pose_core.errors import PoseError
from pose_core.landmarks import Landmarks
from pose_core.person import BONES
from pose_core.rig import Rig
from pose_core.solver import Solver
from pose_estimation.fit.model import SKELETON
from tests.support.sightings import (
    altered,
    error,
    exchange,
    exercising,
    film,
    mirror,
    ring,
    sighting,
    standing,
)


def worst_error(take, motion=exercising, start=0.3):
    return max(error(poses.people[0], motion(poses.stamp)) for poses in take if poses.stamp > start)


@pytest.mark.parametrize(
    "rig", [ring(2), ring(2, span=np.pi), ring(16, span=5.9)], ids=["two", "facing", "16"]
)
def test_calibrated_cameras_recover_the_motion(fuse, rig):
    take = fuse(rig, *(film(camera, exercising, 2) for camera in rig.cameras))
    assert len(take) == 60
    assert worst_error(take) < 0.03


@pytest.mark.parametrize("count", [2, 4])
def test_perfect_coco_keypoints_come_back_within_two_millimetres(fuse, count):
    rig, rng = ring(count, span=1.6), np.random.default_rng(0)
    clips = [
        [
            Landmarks(c.name, t, c.size, (sighting(c, exercising(t), rng, name="coco", noise=0),))
            for t in np.arange(90) / 30
        ]
        for c in rig.cameras
    ]
    assert (
        np.mean([error(poses.people[0], exercising(poses.stamp)) for poses in fuse(rig, *clips)[30:]]) < 0.002
    )


def test_cameras_need_no_shared_shutter_or_rate(fuse):
    a, b = (rig := ring(2)).cameras
    take = fuse(rig, film(a, exercising, 2, rate=30), film(b, exercising, 1.95, rate=25, start=0.013))
    assert [poses.stamp for poses in take] == pytest.approx(np.arange(60) / 30)
    assert worst_error(take) < 0.025


def test_a_longer_clip_carries_on_when_the_first_ends(fuse):
    a, b = (rig := ring(2)).cameras
    take = fuse(rig, film(a, exercising, 1), film(b, exercising, 3))
    assert [poses.stamp for poses in take] == pytest.approx(np.arange(90) / 30)
    assert worst_error(take) < 0.08


def test_no_pose_depends_on_a_later_frame(fuse):
    clips = [film(camera, exercising, 3) for camera in ring(2).cameras]
    whole, part = fuse(ring(2), *clips), fuse(ring(2), *(clip[:20] for clip in clips))
    np.testing.assert_array_equal(whole[19].people[0].rotations, part[-1].people[0].rotations)


def test_bone_lengths_are_learned_and_then_hold(fuse):
    lanky = partial(exercising, size=0.05, forearm=0.08, z=0.94)
    take = fuse(ring(2), *(film(camera, lanky, 4) for camera in ring(2).cameras))
    forearms = [poses.people[0].translations[BONES.index("leftHand"), 1] for poses in take]
    assert forearms[-1] == pytest.approx(0.245 * np.exp(0.13), abs=0.012)
    assert np.ptp(forearms[60:]) < 0.002


@pytest.mark.parametrize("rows", [slice(None), slice(11, 23), slice(23, 33)], ids=["all", "arms", "legs"])
@pytest.mark.parametrize("start", [0.0, 0.7])
def test_a_view_that_exchanges_left_and_right_does_no_harm(fuse, rows, start):
    a, b, c = (film(camera, exercising, 2) for camera in ring(3).cameras)
    take = fuse(ring(3), altered(a, partial(exchange, rows=rows), start, start + 0.6), b, c)
    assert worst_error(take) < 0.025


def test_a_lone_camera_rides_out_an_exchange(fuse):
    clip = film(ring(1, span=0).cameras[0], exercising, 3)
    take = fuse(None, altered(clip, exchange, 1.5, 2.2))
    raised = [joint_angles(poses.people[0])["left_shoulder_elevation"] for poses in take]
    assert raised[10:] == pytest.approx(0.8 * np.sin(4 * np.arange(10, 90) / 30), abs=0.35)


def test_a_fit_that_began_the_wrong_way_round_starts_again(fuse):
    take = fuse(None, altered(film(ring(1, span=0).cameras[0], exercising, 2), exchange, 0, 0.1))
    last = take[-1].people[0]
    assert last.person == 0
    assert last.position("leftHand")[2] > last.position("rightHand")[2]
    assert abs(joint_angles(last)["hips_yaw"]) < 0.3


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_any_pose_is_found_at_once_and_after_a_leap_into_it(fuse, count, seed):
    limbs = [name for name in SKELETON.angles if name.endswith(("_flexion", "_elevation", "_twist"))]
    limbs = [SKELETON.index[name] for name in limbs if "_shoulder_" in name or "_elbow_" in name]
    x = standing()
    x[limbs] = np.random.default_rng(seed).uniform(SKELETON.lower[limbs], SKELETON.upper[limbs]) * 0.8
    x, rig = Solver(SKELETON).limit(x), ring(count)
    at_once = fuse(rig, *(film(camera, lambda _: x, 0.1) for camera in rig.cameras))
    leaping = fuse(
        rig, *(film(camera, lambda t: x if t > 0.3 else standing(), 1.3) for camera in rig.cameras)
    )
    assert error(at_once[0].people[0], x) < 0.06 / count
    assert error(leaping[-1].people[0], x) < 0.06 / count


def test_mirror_turns_a_lone_camera_back(fuse):
    clip = film(ring(1, span=0).cameras[0], exercising, 1)
    plain, turned = fuse(None, clip), fuse(None, altered(clip, mirror), mirror=("cam0",))
    np.testing.assert_allclose(plain[-1].people[0].rotations, turned[-1].people[0].rotations, atol=1e-6)


def test_mirror_lists_the_cameras_when_the_name_is_wrong(fuse):
    with pytest.raises(PoseError, match="cam0, cam1"):
        fuse(ring(2), mirror=("selfie",))


def test_height_sets_a_lone_cameras_scale(fuse):
    clip = film(ring(1, span=0).cameras[0], exercising, 1)
    short, tall = (fuse(None, clip, height=height)[-1].people[0].position("head")[2] for height in (1.5, 2.0))
    assert tall / short == pytest.approx(2 / 1.5, rel=0.03)


def test_wild_landmarks_leave_every_joint_in_range(fuse):
    rng = np.random.default_rng(1)

    def scatter(person):
        return replace(person, pixels=person.pixels + rng.normal(0, 25, person.pixels.shape))

    for poses in fuse(ring(2), *(altered(film(c, exercising, 2), scatter) for c in ring(2).cameras)):
        angles = joint_angles(poses.people[0])
        assert min(angles[f"{s}_{j}_flexion"] for s in ("left", "right") for j in ("knee", "elbow")) > -1e-6


def test_landmarks_that_are_no_numbers_count_as_nobody(fuse):
    clip = film(ring(1).cameras[0], exercising, 1)
    take = fuse(None, altered(clip, lambda person: replace(person, pixels=person.pixels * np.nan), 0.5, 0.6))
    assert [len(poses.people) for poses in take] == [1] * 15 + [0] * 3 + [1] * 12


def at_a_desk(time):
    legs = {f"{side}_{joint}_flexion": 1.45 for side in ("left", "right") for joint in ("hip", "knee")}
    arm = {"left_shoulder_elevation": 1.1, "left_shoulder_twist": 1.3, "left_elbow_flexion": 1.4}
    return standing(z=0.52, spine_flexion=0.15 * np.sin(3 * time), **legs, **arm)


@pytest.mark.parametrize("count", [1, 2])
def test_at_a_desk_the_upper_body_is_true_and_the_legs_are_calm(fuse, count):
    cameras = [
        replace(camera, world_from_camera=look_at((1.2, side, 0.95), (0, 0, 1.12)))
        for camera, side in zip(ring(count).cameras, (0, 0.7), strict=False)
    ]
    rng = np.random.default_rng(2)

    def imagine_legs(person):
        return replace(
            person, pixels=person.pixels + rng.normal(0, 80, (33, 2)) * (np.arange(33) > 24)[:, None]
        )

    clips = [altered(film(camera, at_a_desk, 3), imagine_legs) for camera in cameras]
    people = [poses.people[0] for poses in fuse(Rig(tuple(cameras)) if count > 1 else None, *clips)][30:]
    last = people[-1]
    seen = dict(zip(BONES, last.seen, strict=True))
    assert seen["leftLowerArm"] and seen["head"] and not (seen["leftUpperLeg"] or seen["rightLowerLeg"])
    assert joint_angles(last)["left_elbow_flexion"] == pytest.approx(1.6, abs=0.2)
    feet = np.array([person.position("leftFoot") for person in people])
    assert np.linalg.norm(np.diff(feet, axis=0), axis=1).max() < 0.01
    assert feet[:, 2] == pytest.approx(0.085, abs=0.06)


def test_an_arm_that_leaves_the_picture_eases_to_rest(fuse):
    def hide_left_arm(person):
        return replace(person, confidence=person.confidence * ~np.isin(np.arange(33), range(13, 23, 2)))

    clip = film(ring(1, span=0).cameras[0], lambda _: standing(left_shoulder_elevation=1.6), 4)
    people = [poses.people[0] for poses in fuse(None, altered(clip, hide_left_arm, 1))]
    assert [person.seen[BONES.index("leftLowerArm")] for person in people] == [True] * 30 + [False] * 90
    elevations = [joint_angles(person)["left_shoulder_elevation"] for person in people]
    assert elevations[-1] < -1.3
    assert np.abs(np.diff(elevations)).max() < 0.15


def test_a_standing_foot_is_planted_and_a_lifted_one_is_not(fuse):
    take = fuse(ring(2), *(film(camera, exercising, 1.2) for camera in ring(2).cameras))
    last = take[-1].people[0]
    assert [BONES[i] for i in np.flatnonzero(last.planted)] == ["rightFoot"]
    assert np.ptp([poses.people[0].position("rightToes") for poses in take[15:]], axis=0).max() < 0.01

"""One uncalibrated camera, on landmarks made from a known skeleton: contacts, its own motion, and turns."""

import logging
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pose_core.cameras.camera import Camera, look_at
from pose_core.errors import PoseError
from pose_core.landmarks import JOINTS, CameraMotion, Landmarks
from pose_core.person import BONES, keypoints
from pose_estimation.fit import lone_camera
from pose_estimation.fit.model import SKELETON
from pose_estimation.settings import FusionSettings
from tests.support.sightings import KINEMATICS, altered, exercising, film, sighting, standing

CAMERA = replace(Camera.ideal("cam", (1280, 720)), world_from_camera=look_at((2.2, 3, 1.3), (0, 0, 0.8)))


def on_the_floor(**degrees):
    """A posture whose lowest point is 3 cm up. A name with no side sets both."""
    x = standing()
    for name, angle in degrees.items():
        x[[i for full, i in SKELETON.index.items() if full in (name, f"left_{name}", f"right_{name}")]] = (
            np.radians(angle)
        )
    KINEMATICS.move(x)
    x[2] += 0.03 - KINEMATICS.positions[len(BONES) : -1, 2].min()
    KINEMATICS.move(x)
    return x


def squatting(time):
    depth = (1 - np.cos(2.5 * time)) / 2
    x = on_the_floor(
        hips_pitch=30 * depth, hip_flexion=100 * depth, knee_flexion=100 * depth, ankle_flexion=30 * depth
    )
    x[0] -= KINEMATICS.positions[BONES.index("leftFoot"), 0]
    return x


def joints(take, *names):
    rows = [JOINTS.index(name) for name in names] or slice(None)
    return np.array([keypoints(poses.people[0])[0][rows] for poses in take])


@given(st.integers(0, 2**31))
def test_the_jacobian_matches_finite_differences(seed):
    random = np.random.default_rng(seed)
    x, points = 0.3 * random.normal(size=len(SKELETON.names)), random.normal(size=(4, 3))
    turned = lone_camera.turned(x, points)
    jacobian = lone_camera.turned_jacobian(x, turned, np.zeros((4, 3, len(x))))
    steps = 1e-6 * np.eye(len(x))
    moved = [
        [lone_camera.placed(y, lone_camera.turned(y, points), 0.2) for y in x + s] for s in (steps, -steps)
    ]
    np.testing.assert_allclose(
        lone_camera.placed_jacobian(x, turned, jacobian, 0.2),
        np.moveaxis(np.subtract(*moved), 0, 2) / 2e-6,
        atol=1e-6,
    )


POSTURES = {
    "forearm plank": {
        "hips_pitch": 83,
        "shoulder_elevation": 0,
        "shoulder_flexion": 85,
        "shoulder_twist": 85,
        "elbow_flexion": 88,
    },
    "on the back": {"hips_pitch": -90, "ankle_flexion": -25},
    "kneeling": {"knee_flexion": 92, "ankle_flexion": -58},
    "handstand": {
        "hips_pitch": 178,
        "shoulder_elevation": 85,
        "ankle_flexion": -45,
        "wrist_extension": 75,
        "neck_flexion": -30,
    },
}


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("name", POSTURES)
def test_floor_work_lies_on_the_floor_and_is_not_taken_for_a_turned_image(fuse, name, smooth):
    x = on_the_floor(**POSTURES[name])
    true = KINEMATICS.positions[len(BONES) : -1, 2].copy()
    heights = joints(fuse(None, film(CAMERA, lambda _: x, 1.2), smooth=smooth))[..., 2]
    assert heights.min() > -0.01
    assert np.abs(heights - true)[:, true < 0.15].max() < 0.12
    assert np.abs(heights - true).mean() < 0.08


@pytest.mark.parametrize("slowed", [1, 4])
def test_planted_feet_stay_put_in_a_squat(fuse, slowed):
    take = fuse(None, film(CAMERA, lambda time: squatting(time / slowed), 3 * slowed, rate=30 / slowed**0.5))
    assert np.linalg.norm(np.ptp(joints(take, "left_ankle", "right_ankle"), axis=0), axis=1).max() < 0.03
    assert np.ptp(joints(take, "left_hip")[..., 2]) > 0.25


def test_a_step_does_not_move_the_floor(fuse):
    def climbing(time):
        """The left foot goes onto a step of 0.2 m, and the right foot follows."""
        left, right = (np.interp(time, (start, start + 0.7), (0, 1)) for start in (1.5, 2.4))
        hip, knee = 1.0 * (left - right), 1.35 * (left - right)
        lift = 0.9 * np.sin(np.pi * right)
        x = standing(left_hip_flexion=hip, left_knee_flexion=knee, left_ankle_flexion=knee - hip)
        x += SKELETON.coordinates({"right_hip_flexion": lift / 2, "right_knee_flexion": lift})
        return x + SKELETON.coordinates({"x": 0.21 * right, "z": 0.2 * right})

    heights = joints(fuse(None, film(CAMERA, climbing, 8, rate=20)), "left_ankle")[:, 0, 2]
    assert heights[-1] - heights[20] == pytest.approx(0.2, abs=0.05)


def test_a_camera_that_turns_leaves_the_feet_where_they_are(fuse):
    random, clip = np.random.default_rng(0), []
    for time in np.arange(60) / 30:
        aim = look_at(CAMERA.position, (0.5 * np.sin(3 * time), 0, 0.8 + 0.2 * np.sin(5 * time)))
        person = sighting(replace(CAMERA, world_from_camera=aim), squatting(time), random)
        motion = CameraMotion(start_from_now=CAMERA.rotation.T @ aim[:3, :3])
        clip.append(Landmarks("cam", time, CAMERA.size, (person,), camera_motion=motion))
    assert np.ptp(joints(fuse(None, clip), "left_ankle"), axis=0).max() < 0.03


def test_a_known_focal_length_gives_the_true_distance(fuse):
    narrow = replace(
        Camera.ideal("cam", CAMERA.size, np.radians(35)), world_from_camera=look_at((9, 0, 1.3), (0, 0, 0.9))
    )
    motion = CameraMotion(focal_length=narrow.matrix[0, 0])
    fuse(None, [replace(view, camera_motion=motion) for view in film(narrow, exercising, 1)])
    assert fuse.fusion.camera.position[0] == pytest.approx(9, rel=0.05)


def turned(quarters):
    roll = np.eye(4)
    roll[:2, :2] = np.linalg.matrix_power([(0, -1), (1, 0)], quarters)
    return replace(Camera.ideal("cam", (1000, 1000)), world_from_camera=CAMERA.world_from_camera @ roll)


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_turned_footage_is_set_upright_and_the_run_says_so(fuse, caplog, quarters, live):
    with caplog.at_level(logging.WARNING):
        take = fuse(None, film(turned(quarters), squatting, 2.6, rate=15), live=live)
    assert f"{90 * quarters} degrees clockwise" in caplog.text
    assert joints(take[-1:] if live else take[:1], "nose")[0, 0, 2] > 1.5


def test_rotate_is_obeyed_from_the_first_frame_and_checked(fuse):
    assert joints(fuse(None, film(turned(1), squatting, 0.1), live=True, rotate=90), "nose")[0, 0, 2] > 1.5
    with pytest.raises(PoseError, match="0, 90, 180 or 270"):
        FusionSettings(rotate=45)


def test_legs_under_a_long_coat_are_guessed_and_reach_the_floor(fuse):
    def coat(person):
        return replace(person, confidence=np.where(np.arange(33) > 24, 0.05, person.confidence))

    take = fuse(None, altered(film(CAMERA, exercising, 1), coat))
    assert not take[-1].people[0].seen[BONES.index("leftLowerLeg")]
    assert joints(take, "left_ankle")[-1, 0, 2] == pytest.approx(0.085, abs=0.05)

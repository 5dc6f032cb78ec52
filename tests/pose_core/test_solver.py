import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pose_core.angles import joint_angles
from pose_core.model.skeleton import Skeleton
from pose_core.person import BONES, keypoints, person_links
from pose_core.pose import Pose
from pose_core.solver import Solver

SKELETON = Skeleton(person_links())
SOLVER = Solver(SKELETON)
seeds = st.integers(0, 2**32 - 1)


def random_coordinates(seed, spread=1.0):
    x = np.random.default_rng(seed).uniform(-spread, spread, len(SKELETON.names))
    x[-len(SKELETON.sizes) :] *= 0.1
    return SOLVER.limit(x)


def pose_at(x):
    SOLVER.kinematics.move(x)
    translations = SOLVER.kinematics.offsets[: len(BONES)].copy()
    translations[0] = x[:3]
    marks = np.ones(len(BONES), bool)
    return Pose(0, BONES, translations, SOLVER.kinematics.rotations()[: len(BONES)], marks, ~marks)


def links(*names):
    return np.array([SKELETON.link_index[name] for name in names])


@given(seeds)
def test_the_jacobian_matches_finite_differences(seed):
    x, kinematics = random_coordinates(seed), SOLVER.kinematics
    direction = np.random.default_rng(seed + 1).normal(size=len(x)) * 1e-7
    kinematics.move(x)
    before, jacobian = kinematics.positions, kinematics.jacobian(np.arange(len(SKELETON.links)))
    kinematics.move(x + direction)
    np.testing.assert_allclose(kinematics.positions - before, jacobian @ direction, atol=1e-10)


@given(seeds)
def test_a_pose_gives_back_its_angles_and_its_keypoints(seed):
    x = random_coordinates(seed, spread=2.5)
    pose = pose_at(x)
    assert joint_angles(pose) == pytest.approx({name: x[SKELETON.index[name]] for name in SKELETON.angles})
    np.testing.assert_allclose(keypoints(pose)[0], SOLVER.kinematics.positions[len(BONES) :], atol=1e-9)


@given(st.floats(-2, 2), st.floats(-1.4, 2))
def test_a_swing_holds_no_twist(elevation, flexion):
    x = SKELETON.coordinates({"left_shoulder_elevation": elevation, "left_shoulder_flexion": flexion})
    turn = Rotation.from_quat(pose_at(x).rotations[BONES.index("leftUpperArm")]).as_rotvec()
    assert turn[1] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("angle", "link", "direction"),
    [
        ("shoulder_elevation", "elbow", (0, 0, 1)),
        ("shoulder_flexion", "elbow", (1, 0, 0)),
        ("elbow_flexion", "wrist", (1, 0, 0)),
        ("hip_flexion", "knee", (1, 0, 0)),
        ("knee_flexion", "ankle", (-1, 0, 0)),
        ("ankle_flexion", "foot_index", (0, 0, 1)),
        ("forearm_pronation", "thumb", (0, 0, -1)),
    ],
)
@pytest.mark.parametrize("side", ["left", "right"])
def test_angles_turn_the_way_their_names_say(side, angle, link, direction):
    SOLVER.kinematics.move(np.zeros(len(SKELETON.names)))
    motion = SOLVER.kinematics.jacobian(links(f"{side}_{link}"))[0, :, SKELETON.index[f"{side}_{angle}"]]
    assert motion @ direction > 0.8 * np.linalg.norm(motion)


@given(seeds)
def test_reachable_targets_are_reached(seed):
    ends = links("left_wrist", "right_wrist", "left_ankle", "right_ankle", "nose")
    goal = random_coordinates(seed)
    SOLVER.kinematics.move(goal)
    targets = SOLVER.kinematics.positions[ends]
    start = goal + np.random.default_rng(seed + 1).normal(0, 0.05, len(goal))
    SOLVER.reach(start, np.full(len(goal), 1e-5), ends, targets, np.ones(5), steps=6)
    assert np.abs(SOLVER.kinematics.positions[ends] - targets).max() < 2e-3


@given(seeds)
def test_no_target_pulls_a_joint_past_its_range_or_cone(seed):
    ends = links("left_wrist", "right_elbow", "left_foot_index", "right_knee", "nose")
    targets = np.random.default_rng(seed).normal(0, 2, (5, 3))
    start = np.zeros(len(SKELETON.names))
    stiffness = 0.05 + SKELETON.coordinates(dict.fromkeys(SKELETON.sizes, 1e6))
    x = SOLVER.reach(start, stiffness, ends, targets, np.ones(5), steps=8)
    assert (x >= SKELETON.lower - 1e-9).all() and (x <= SKELETON.upper + 1e-9).all()
    lower, upper = SKELETON.lower[SKELETON.cones], SKELETON.upper[SKELETON.cones]
    assert np.linalg.norm((2 * x[SKELETON.cones] - lower - upper) / (upper - lower), axis=1).max() <= 1 + 1e-9

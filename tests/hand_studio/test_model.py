"""The hand model, its gestures and its skin."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avatar_retarget.avatar import load_avatar
from hand_studio.gestures import GESTURES
from hand_studio.improvisation import Improvisation, clearance
from hand_studio.settings import HandSettings
from hand_studio.skin import PARTS, skin_of
from hand_studio.space import rest_pose
from pose_core.hand import FREEDOMS, KEYPOINT_BONES, KEYPOINTS, RANGES, finger_links
from pose_core.hand_pose import HandModel, HandPose
from pose_core.humanoid import SIDES
from pose_core.model.kinematics import Kinematics

LOOSE = {side: HandModel(side, coupled=False) for side in SIDES}
COUPLED = HandModel("left")
FLAT = HandPose("left", np.zeros(27))
VALUES = st.lists(st.floats(-3, 3), min_size=27, max_size=27).map(np.array)


def test_it_has_27_freedoms_and_mediapipes_keypoints():
    owners = [name.split("_")[0] for name in FREEDOMS]
    assert [owners.count(name) for name in ("thumb", "index", "middle", "ring", "little")] == [5, 4, 4, 4, 4]
    assert len(FREEDOMS) == 27
    assert [KEYPOINTS[i] for i in (0, 4, 5, 11, 20)] == [
        "wrist",
        "thumb_tip",
        "index_finger_mcp",
        "middle_finger_dip",
        "pinky_tip",
    ]


@pytest.mark.parametrize(
    ("name", "keypoint", "direction"),
    [
        ("index_mcp_flexion", 8, (0, 0, -1)),
        ("ring_dip_flexion", 16, (0, 0, -1)),
        ("little_mcp_abduction", 20, (1, 0, 0)),
        ("thumb_cmc_flexion", 4, (-0.7, 0.7, 0)),
        ("thumb_cmc_abduction", 4, (0, 0, -1)),
        ("thumb_ip_flexion", 4, (-0.6, 0.6, -0.5)),
        ("wrist_extension", 12, (0, 0, 1)),
        ("wrist_deviation", 12, (1, 0, 0)),
        ("forearm_pronation", 4, (0, 0, -1)),
    ],
)
def test_an_angle_moves_the_hand_as_documented(name, keypoint, direction):
    move = (LOOSE["left"].keypoints(FLAT.with_values({name: 0.05})) - LOOSE["left"].keypoints(FLAT))[keypoint]
    assert move @ direction > 0.95 * np.linalg.norm(move) > 0


@given(VALUES)
def test_the_sides_mirror_each_other_and_bones_keep_their_length(values):
    values[1] = 0
    left, right = (LOOSE[side].keypoints(HandPose(side, values, size=1.2)) for side in SIDES)
    assert np.allclose(left, right * (1, -1, 1))
    flat = LOOSE["left"].keypoints(FLAT)
    for a, b in KEYPOINT_BONES:
        assert np.linalg.norm(left[a] - left[b]) == pytest.approx(1.2 * np.linalg.norm(flat[a] - flat[b]))


@given(VALUES)
def test_limits_and_coupling_hold(values):
    held = COUPLED.limit(HandPose("left", values)).named()
    assert all(low - 1e-6 <= np.degrees(held[name]) <= high + 1e-6 for name, (low, high) in RANGES.items())
    assert held["ring_dip_flexion"] == pytest.approx(held["ring_pip_flexion"] * 2 / 3)


@pytest.mark.parametrize("side", SIDES)
def test_its_rotations_put_the_avatars_fingers_on_its_keypoints(side):
    rest, model = load_avatar().rest, LOOSE[side]
    pose = HandPose.relaxed(side).with_values(GESTURES["ok"])
    kinematics = Kinematics(model.skeleton)
    kinematics.move(model.skeleton.coordinates({f"{side}_{name}": v for name, v in GESTURES["ok"].items()}))
    bones = [link.name for link in finger_links(side) if link.name in rest.bones]
    links, rotations = np.array([model.skeleton.link_index[bone] for bone in bones]), rest.rotations.copy()
    rotations[[rest.bones.index(bone) for bone in bones]] = kinematics.rotations()[links]
    avatar = replace(rest, rotations=rotations)
    joints = np.array([avatar.position(bone) for bone in bones]) - avatar.position(f"{side}Hand")
    assert len(bones) == 15
    assert np.abs(joints - model.keypoints(pose)[links - 1]).max() < 3e-4


@pytest.mark.parametrize("tip", [4, 8, 20])
def test_a_fingertip_reaches_a_target_and_nothing_else_moves(tip):
    start = rest_pose(HandSettings("left", 1.1)).with_values({"x": 0.1, "wrist_extension": 0.4})
    target = COUPLED.keypoints(start.with_values(GESTURES["grasp"]))[tip]
    after = COUPLED.keypoints(COUPLED.reach(start, tip, target))
    assert np.linalg.norm(after[tip] - target) < 1e-3
    moved = np.linalg.norm(after - COUPLED.keypoints(start), axis=1) > 1e-6
    assert set(np.flatnonzero(moved)) == {tip - 2, tip - 1, tip}


@pytest.mark.parametrize("name", GESTURES)
def test_a_gesture_is_within_limits_and_no_finger_pierces_another(name):
    pose = FLAT.with_values(GESTURES[name])
    assert np.allclose(COUPLED.limit(pose).values, pose.values)
    assert clearance(COUPLED.keypoints(pose)) > 0.009


@pytest.mark.parametrize("coupling", [True, False])
def test_random_gestures_are_allowed_varied_and_smooth(coupling):
    motion, model = Improvisation(HandSettings("left", coupling=coupling), 5), HandModel("left", coupling)
    poses = [motion.pose_at(frame / 30) for frame in range(400)]
    assert all(np.allclose(model.limit(pose).values, pose.values) for pose in poses)
    angles = np.degrees([pose.values[3:] for pose in poses])
    assert np.ptp(angles, axis=0).min() > 8
    assert np.abs(np.diff(angles, axis=0)).max() < 8
    assert np.allclose(angles[:, -1], angles[:, -2] * 2 / 3) == coupling
    assert np.array_equal(motion.pose_at(1.0).values, poses[30].values)


@pytest.mark.parametrize("side", SIDES)
def test_the_skin_is_closed_and_has_17_parts(side):
    skin = skin_of(side)
    welded = np.unique(skin.mesh.positions.round(7), axis=0, return_inverse=True)[1].ravel()[
        skin.mesh.triangles
    ]
    edges = [(a, b) for face in welded.tolist() for a, b in zip(face, face[1:] + face[:1], strict=True)]
    assert sorted(edges) == sorted((b, a) for a, b in edges)
    assert len(set(skin.parts)) == len(PARTS) == 17
    assert np.allclose(skin.mesh.weights.sum(axis=1), 1, atol=0.02)


@pytest.mark.parametrize("gesture", ["fist", "claw", "three", "thumbs up"])
def test_no_joint_collapses(renderer, gesture):
    """The skin's own ring round each joint keeps its distance from that joint."""
    flat = renderer.show(FLAT)
    bent = renderer.show(
        FLAT.with_values(GESTURES[gesture] | {"wrist_extension": -1.2, "forearm_pronation": 1.6})
    )
    for joint in (j for j in range(21) if j % 4 or not j):
        before, after = (
            np.linalg.norm(posed.vertices - posed.keypoints[joint], axis=1) for posed in (flat, bent)
        )
        ring = np.argsort(before)[:40]
        assert np.mean(after[ring] / before[ring]) > 0.85, KEYPOINTS[joint]

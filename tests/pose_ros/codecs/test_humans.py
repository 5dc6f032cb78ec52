"""REP 155's frames, joint states and URDF, and the markers. No ROS is needed."""

from dataclasses import replace
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pose_core.model.skeleton import Skeleton
from pose_core.person import BONES, keypoints, person_links
from pose_core.pose import Pose
from pose_core.solver import Solver
from pose_ros.codecs.human_model import Human
from pose_ros.codecs.humans import encode_frames, encode_joint_states, urdf
from pose_ros.codecs.markers import DELETE_ALL, encode_markers
from pose_ros.codecs.messages import header
from pose_ros.frame_tree import FrameTree
from tests.support.ros.probe import TYPES, through_the_wire

HEADER = header(TYPES, 5.0, "world")
SKELETON = Skeleton(person_links()[: len(BONES)])
KINEMATICS = Solver(SKELETON).kinematics
OFFSETS = np.array([link.offset for link in SKELETON.links], float)
ARMS_DOWN = {"left_shoulder_elevation": -90, "right_shoulder_elevation": -90}
ENDS = {
    f"{side[0]}_{link}": side + bone
    for side in ("left", "right")
    for link, bone in {
        "shoulder": "UpperArm",
        "elbow": "LowerArm",
        "wrist": "Hand",
        "hip": "UpperLeg",
        "knee": "LowerLeg",
        "ankle": "Foot",
    }.items()
}


def posed(degrees, size=1.0):
    KINEMATICS.move(SKELETON.coordinates({name: np.radians(value) for name, value in degrees.items()}))
    translations = np.vstack([(1, -2, 0.9), size * OFFSETS[1:]])
    return replace(Pose.t_pose(BONES, translations, person=7), rotations=KINEMATICS.rotations().copy())


def at_random(seed, rigid_trunk):
    rng, rigid = np.random.default_rng(seed), ("spine", "collar") if rigid_trunk else ()
    ranges = np.degrees([SKELETON.lower, SKELETON.upper]).T.clip(-180, 180)
    names = [name for name in SKELETON.angles if not any(part in name for part in rigid)]
    return posed({name: rng.uniform(*ranges[SKELETON.index[name]]) for name in names}, rng.uniform(0.6, 1.2))


def in_tf(pose):
    message = TYPES["tf2_msgs/msg/TFMessage"](encode_frames(TYPES, "p7", Human.of(pose), HEADER))
    tree = FrameTree()
    tree.add(through_the_wire(message))
    return lambda link: tree.lookup("world", f"{link}_p7")


def joint_states(pose):
    message = through_the_wire(encode_joint_states(TYPES, "p7", Human.of(pose), HEADER))
    return dict(zip(message.name, message.position, strict=True))


def by_the_urdf(pose):
    """What robot_state_publisher would make of the URDF and the joint states."""
    frames, angles = {"body_p7": in_tf(pose)("body")}, joint_states(pose)
    for joint in fromstring(urdf(pose)).iter("joint"):
        step = np.eye(4)
        step[:3, 3] = joint.find("origin").get("xyz").split()
        if joint.get("type") == "revolute":
            axis = np.array(joint.find("axis").get("xyz").split(), float)
            step[:3, :3] = Rotation.from_rotvec(axis * angles.pop(joint.get("name"))).as_matrix()
        frames[joint.find("child").get("link")] = frames[joint.find("parent").get("link")] @ step
    assert not angles and len(frames) == 27
    return lambda link: frames[f"{link}_p7"]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 2**31))
def test_frames_lie_at_the_fitted_joints_and_the_urdf_turns_them_alike(seed):
    pose = at_random(seed, rigid_trunk=False)
    frame, modelled = in_tf(pose), by_the_urdf(pose)
    for link, bone in ENDS.items():
        assert frame(link)[:3, 3] == pytest.approx(pose.position(bone))
        assert modelled(link)[:3, :3] == pytest.approx(frame(link)[:3, :3], abs=1e-6)
    assert frame("body")[:3, 3] == pytest.approx(pose.position("hips"))
    assert frame("head")[:3, :3] == pytest.approx(pose.world_from_bone[BONES.index("head"), :3, :3], abs=1e-6)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 2**31))
def test_the_urdf_has_the_persons_own_proportions(seed):
    pose = at_random(seed, rigid_trunk=True)
    modelled = by_the_urdf(pose)
    for link, bone in ENDS.items():
        assert modelled(link)[:3, 3] == pytest.approx(pose.position(bone), abs=5e-4)


@pytest.mark.parametrize(
    ("degrees", "expected"),
    [
        ({}, {}),
        ({"hips_yaw": 120}, {}),
        ({"left_shoulder_elevation": 0}, {"l_p_shoulder": 90}),
        ({"right_elbow_flexion": 70, "left_knee_flexion": 50}, {"r_elbow": 70, "l_knee": -50}),
        ({"left_hip_flexion": 40, "right_hip_abduction": 20}, {"l_r_hip": 40, "r_p_hip": 20}),
        ({"neck_twist": 30}, {"y_head": 30}),
        ({"neck_flexion": 30}, {"p_head": -30}),
    ],
)
def test_angles_have_the_reps_zero_and_signs(degrees, expected):
    found = {name[:-3]: np.degrees(angle) for name, angle in joint_states(posed(ARMS_DOWN | degrees)).items()}
    assert len(found) == 20 and found == pytest.approx(dict.fromkeys(found, 0) | expected, abs=0.01)


def test_a_bow_is_the_waists():
    assert 25 < np.degrees(joint_states(posed({"spine_flexion": 45}))["waist_p7"]) < 45


def test_markers_replace_the_last_ones_and_show_guessed_limbs_grey():
    pose = replace(posed({}), seen=np.array(["Leg" not in bone and "Foot" not in bone for bone in BONES]))
    clear, lines, label = through_the_wire(encode_markers(TYPES, [pose], HEADER)).markers
    assert (clear.action, lines.ns, label.text) == (DELETE_ALL, "p7", "p7")
    points = np.array([(point.x, point.y, point.z) for point in lines.points])
    assert {*map(tuple, points)} <= {*map(tuple, keypoints(pose)[0])}
    grey = np.array([colour.r == colour.b for colour in lines.colors])
    assert grey[points[:, 2] < 0.8].all() and not grey[points[:, 2] > 1.5].any()
    assert len(encode_markers(TYPES, [], HEADER).markers) == 1


def test_the_rviz_view_shows_the_markers_in_the_default_world(pytestconfig):
    view = yaml.safe_load((pytestconfig.rootpath / "launch/pose.rviz").read_bytes())["Visualization Manager"]
    assert view["Global Options"]["Fixed Frame"] == "world"
    assert [shown["Topic"]["Value"] for shown in view["Displays"] if "Topic" in shown] == ["pose/markers"]

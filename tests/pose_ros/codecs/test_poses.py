from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pose_core.geometry import quaternions
from pose_core.landmarks import CameraMotion, Landmarks, Sighting
from pose_core.person import BONES, keypoints
from pose_core.pose import Pose, Poses
from pose_ros.codecs.clouds import decode_cloud, encode_cloud
from pose_ros.codecs.landmarks import LANDMARK, decode_landmarks, encode_keypoints, encode_landmarks
from pose_ros.codecs.messages import BadMessage, Captures, header, seconds
from pose_ros.codecs.poses import decode_poses, encode_poses
from tests.support.ros.probe import TYPES, through_the_wire

HEADER = header(TYPES, 3.25, "world")
IDS = st.lists(st.integers(0, 2**31), max_size=3, unique=True)


def random_pose(person):
    random, count = np.random.default_rng(person), len(BONES)
    rotations = quaternions.from_vector(random.normal(size=(count, 3)))
    marks = random.random((2, count)) < 0.5
    return Pose(person, BONES, random.normal(size=(count, 3)), rotations, *marks, epoch=person // 2)


def random_view(tracks):
    random = np.random.default_rng(tracks)
    people = (
        Sighting(t, random.random((33, 2)) * 999, random.random(33), random.random((33, 3))) for t in tracks
    )
    return Landmarks("left", 3.25, (1280, 720), tuple(people))


@given(st.floats(0, 2**31 - 2))
def test_a_new_header_holds_its_time(stamp):
    made = through_the_wire(header(TYPES, stamp, "f"))
    assert 0 <= made.stamp.nanosec < 10**9
    assert seconds(made) == pytest.approx(stamp, abs=1e-9, rel=1e-15)


@given(st.integers(0, 10**9 - 1))
def test_a_captures_stamp_survives_a_stage_to_the_nanosecond(nanosec):
    capture = replace(HEADER, stamp=TYPES["builtin_interfaces/msg/Time"](1_800_000_000, nanosec))
    captures = Captures()
    captures.add(capture)
    captures.add(HEADER)
    assert captures.header(TYPES, seconds(capture), "map") == replace(capture, frame_id="map")


@given(IDS)
def test_poses_come_back_with_their_marks(people):
    poses = Poses(3.25, tuple(map(random_pose, people)))
    decoded = decode_poses(through_the_wire(encode_poses(TYPES, poses, HEADER)))
    assert decoded.stamp == 3.25
    for sent, got in zip(poses.people, decoded.people, strict=True):
        assert (got.person, got.bones, got.epoch) == (sent.person, sent.bones, sent.epoch)
        assert np.allclose(got.world_from_bone, sent.world_from_bone)
        assert np.array_equal([got.seen, got.planted], [sent.seen, sent.planted])


@given(st.permutations(range(len(BONES))))
def test_another_publisher_may_use_any_order_and_no_marks(order):
    pose = random_pose(7)
    message = encode_poses(TYPES, Poses(0, (pose,)), HEADER)
    assert message.joint_names[0] == "7/hips"
    names, transforms = ([items[i] for i in order] for items in (message.joint_names, message.transforms))
    (got,) = decode_poses(replace(message, joint_names=names, transforms=transforms, wrench=[])).people
    assert np.allclose(got.position("leftHand"), pose.position("leftHand"))
    assert got.seen.all() and not got.planted.any()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda m: m.transforms.pop(), "names have"),
        (lambda m: m.wrench.pop(), "marks"),
        (lambda m: [setattr(t, "translation", m.wrench[0].torque) for t in m.transforms], "no length"),
        (lambda m: m.joint_names.__setitem__(1, "elbow_joint"), "is not <person>/<bone>"),
        (lambda m: m.joint_names.__setitem__(1, "1/hips"), "twice"),
        (lambda m: m.joint_names.__setitem__(1, "2/spine"), "lacks the bones hips"),
        (lambda m: setattr(m.transforms[3].translation, "x", float("nan")), "not finite"),
        (lambda m: setattr(m.transforms[3].rotation, "w", 5.0), "unit quaternion"),
    ],
)
def test_a_malformed_pose_is_refused_with_its_cause(spoil, words):
    message = encode_poses(TYPES, Poses(0, (random_pose(1),)), HEADER)
    spoil(message)
    with pytest.raises(BadMessage, match=words):
        decode_poses(message)


@given(IDS)
def test_landmarks_come_back(tracks):
    view = random_view(tracks)
    decoded = decode_landmarks(through_the_wire(encode_landmarks(TYPES, view, HEADER)), "left", (64, 48))
    assert (decoded.stamp, decoded.size) == (3.25, (1280, 720) if tracks else (64, 48))
    for sent, got in zip(view.people, decoded.people, strict=True):
        assert got.track == sent.track
        for part in ("pixels", "confidence", "metric"):
            assert np.allclose(getattr(got, part), getattr(sent, part), rtol=1e-6)


@given(st.integers(0, 2**31), st.booleans(), st.sampled_from(["mediapipe", "coco", "halpe26"]))
def test_the_cameras_motion_and_the_networks_name_come_back(shot, translating, model):
    motion = CameraMotion(shot, Rotation.random(random_state=shot).as_matrix(), translating, 812.5)
    view = random_view([4])
    view = replace(view, people=(replace(view.people[0], model=model),), camera_motion=motion)
    decoded = decode_landmarks(through_the_wire(encode_landmarks(TYPES, view, HEADER)), "left")
    got = decoded.camera_motion
    assert (got.shot, got.translating, got.focal_length) == (shot, translating, 812.5)
    assert np.allclose(got.start_from_now, motion.start_from_now, atol=1e-4)
    assert decoded.people[0].model == model


def test_a_still_camera_stays_exactly_still():
    decoded = decode_landmarks(encode_landmarks(TYPES, random_view([4]), HEADER), "left")
    assert np.array_equal(decoded.camera_motion.start_from_now, np.eye(3))


def test_a_cloud_is_read_by_its_field_names_and_needs_no_optional_field():
    names = LANDMARK.names[: LANDMARK.names.index("shot")]
    view = random_view([4])
    points = encode_landmarks(TYPES, view, HEADER).data.view(LANDMARK)[::-1]
    other = np.zeros(33, [("extra", "u1"), *((name, "<f8") for name in reversed(names))])
    for name in names:
        other[name] = points[name]
    message = replace(
        encode_cloud(TYPES, other, HEADER), is_bigendian=True, data=other.byteswap().view(np.uint8)
    )
    assert np.allclose(decode_landmarks(message, "left").people[0].pixels, view.people[0].pixels)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda m: m.fields.pop(0), "lacks the fields x"),
        (lambda m: setattr(m, "data", m.data[:-1]), "too few"),
        (lambda m: setattr(m, "width", 32), "each of the 33"),
        (lambda m: setattr(m.fields[0], "offset", 999), "outside"),
        (lambda m: setattr(m.fields[0], "datatype", 0), "data type"),
        (lambda m: m.data.view(LANDMARK)["u"].fill(np.inf), "not finite"),
        (lambda m: m.data.view(LANDMARK)["image_width"].fill(0), "0x720"),
    ],
)
def test_malformed_landmarks_are_refused_with_their_cause(spoil, words):
    message = encode_landmarks(TYPES, random_view([1]), HEADER)
    spoil(message)
    with pytest.raises(BadMessage, match=words):
        decode_landmarks(message, "left")


def test_keypoints_are_the_skeletons_joints_in_the_world():
    pose = random_pose(5)
    message = through_the_wire(encode_keypoints(TYPES, Poses(0, (random_pose(2), pose)), HEADER))
    cloud = decode_cloud(message, ("x", "y", "z", "confidence", "person", "joint"))
    rows, (positions, seen) = cloud["person"] == 5, keypoints(pose)
    assert np.allclose(np.transpose([cloud[axis][rows] for axis in "xyz"]), positions, atol=1e-5)
    assert np.array_equal([cloud["confidence"][rows], cloud["joint"][rows]], [seen, np.arange(33)])

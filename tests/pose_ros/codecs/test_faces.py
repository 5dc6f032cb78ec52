from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pose_core.face import GAZE_RANGE, Face
from pose_core.landmarks import FaceSighting
from pose_core.pose import Poses
from pose_ros.codecs.faces import encode_faces
from pose_ros.codecs.joints import decode_joints
from pose_ros.codecs.landmarks import decode_landmarks, encode_landmarks
from pose_ros.codecs.messages import BadMessage
from pose_ros.codecs.poses import decode_poses, encode_poses
from tests.pose_ros.codecs.test_poses import HEADER, random_pose, random_view
from tests.support.ros.probe import TYPES, through_the_wire


def with_face(person, seen):
    face = None if seen is None else Face(np.random.default_rng(person).random(52), seen)
    return replace(random_pose(person), face=face)


def sighting(track):
    random = np.random.default_rng(track or 0)
    return FaceSighting(
        track, random.random((146, 2)) * 700, 0.75, random.random((146, 3)), random.random(52)
    )


@settings(max_examples=15)
@given(st.lists(st.sampled_from([None, True, False]), max_size=3))
def test_each_face_comes_back_on_its_own_pose(marks):
    poses = Poses(3.25, tuple(with_face(person, seen) for person, seen in enumerate(marks)))
    decoded = decode_poses(through_the_wire(encode_poses(TYPES, poses, HEADER)))
    for sent, got, seen in zip(poses.people, decoded.people, marks, strict=True):
        assert got.bones == sent.bones
        assert (got.face and got.face.seen) == seen
        assert seen is None or np.array_equal(got.face.shapes, sent.face.shapes)


def test_a_publisher_may_name_only_some_shapes():
    message = encode_poses(TYPES, Poses(0, (random_pose(0),)), HEADER)
    message.joint_names[-1] = "0/jawOpen"
    message.transforms[-1].translation.x = 7.0
    face = decode_poses(message).people[0].face
    assert face["jawOpen"] == face.shapes.sum() == 1


def test_the_face_topic_names_shapes_and_gaze_by_person():
    face = Face.of({"jawOpen": 0.5, "eyeLookUpLeft": 1, "eyeLookUpRight": 1}, seen=False)
    poses = Poses(0, (random_pose(2), replace(random_pose(4), face=face)))
    message = through_the_wire(encode_faces(TYPES, poses, HEADER))
    moved = {name: value for name, value in decode_joints(message).items() if value}
    assert moved == {"4/jawOpen": 0.5, "4/eyeLookUpLeft": 1, "4/eyeLookUpRight": 1, "4/gaze_up": GAZE_RANGE}
    assert list(message.effort) == [1] * 54
    assert not through_the_wire(encode_faces(TYPES, Poses(0, ()), HEADER)).name


@pytest.mark.parametrize(("bodies", "tracks"), [([3, 5], [3, 5]), ([3, 5], [5]), ([], [None])])
def test_a_views_faces_come_back(bodies, tracks):
    view = replace(random_view(bodies), faces=tuple(map(sighting, tracks)))
    decoded = decode_landmarks(through_the_wire(encode_landmarks(TYPES, view, HEADER)), "left")
    assert decoded.size == view.size
    for sent, got in zip(view.faces, decoded.faces, strict=True):
        assert (got.track, got.confidence) == (sent.track, sent.confidence)
        for name in ("pixels", "metric", "shapes"):
            assert np.allclose(getattr(got, name), getattr(sent, name))


def test_half_a_face_is_refused():
    message = encode_landmarks(TYPES, replace(random_view([]), faces=(sighting(None),)), HEADER)
    message.width -= 1
    with pytest.raises(BadMessage, match="A face does not have"):
        decode_landmarks(message, "left")

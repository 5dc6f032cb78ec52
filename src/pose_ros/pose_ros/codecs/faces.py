"""Everybody's expression as one JointState, with names like `0/jawOpen` and `0/gaze_up`.

Shapes go from 0 to 1, and the gaze is in radians. `effort` is 1 while a face is guessed.
"""

import numpy as np

from pose_core.face import SHAPES
from pose_core.pose import Poses
from pose_ros.codecs.joints import encode_joints
from pose_ros.codecs.messages import Message, Types

FACES = "pose/face"
_NAMES = (*SHAPES, "gaze_left", "gaze_up")


def encode_faces(types: Types, poses: Poses, header: Message) -> Message:
    faces = {pose.person: pose.face for pose in poses.people if pose.face}
    names = [f"{person}/{name}" for person in faces for name in _NAMES]
    values = np.ravel([(*face.shapes, *face.gaze) for face in faces.values()])
    guessed = np.repeat([float(not face.seen) for face in faces.values()], len(_NAMES))
    return encode_joints(types, names, values, np.zeros(0), header, guessed)

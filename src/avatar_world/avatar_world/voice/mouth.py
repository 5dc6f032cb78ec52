"""Lip sync from the voice, for people whose faces are not tracked."""

from dataclasses import replace

from pose_core.face import SHAPE_INDEX, Face
from pose_core.pose import Pose

_WIDEST = 0.5
"""The `jawOpen` of the loudest vowel. All of it would be a yawn."""


def speaking(pose: Pose, mouth: float) -> Pose:
    """The pose with its mouth open by 0 to 1, unless a camera sees its face."""
    if pose.face and pose.face.seen:
        return pose
    shapes = (pose.face or Face.of({})).shapes.copy()
    shapes[SHAPE_INDEX["jawOpen"]] = _WIDEST * mouth
    return replace(pose, face=Face(shapes, seen=False))

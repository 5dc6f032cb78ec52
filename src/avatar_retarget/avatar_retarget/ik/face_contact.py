"""Contact retargeting for the head: a hand that is on the person's face goes to that place on the avatar's.

A place is a direction from the head's middle, in units of the head's own half sizes. So a chin stays a chin
on a head of any shape.
"""

from typing import NamedTuple

import numpy as np

from avatar_retarget.ik.body_geometry import DIRECTIONS, bounding_boxes
from pose_core.arrays import Floats
from pose_core.geometry.vectors import lengths, unit
from pose_core.model.kinematics import Kinematics
from pose_core.pose import Pose

MIDDLE, HALF_SIZES = np.array([0.015, 0, 0.035]), np.array([0.105, 0.08, 0.12])
"""An adult's head as an ellipsoid around the face's landmarks, in metres from the head's bone."""
TOUCHING, APART = 0.06, 0.16
"""Metres from that to a point inside the hand: under one it touches, and over the other it is left alone.

The first is half a hand's thickness, and twice the error of a hand's depth in a close-up.
"""
_RADIUS = float(HALF_SIZES.mean())
REACH = float(np.linalg.norm(MIDDLE) + HALF_SIZES.max() * (1 + APART / _RADIUS))
"""Metres from the head's bone, beyond which no point is near the face of a person of size 1."""
_BLEND = 0.02  # metres within which several points of a hand share the contact, so that it does not jump


class FaceTouch(NamedTuple):
    nearness: Floats
    """(2, 1) for each hand, from 0 where it is left alone, to 1."""
    shares: Floats
    """(2, 1, points) weights that sum each hand's points to the one that touches."""
    targets: Floats
    """(2, 3) where that belongs in the world."""
    normals: Floats
    """(2, 3) the direction out of the head there."""

    def errors(self, points: Floats) -> Floats:
        """Returns the shifts (2, 3) that take the hands' points (2, points, 3) to their targets."""
        return (self.targets - (self.shares @ points)[:, 0]) * (self.nearness > 0)


class FaceContact:
    def __init__(self, kinematics: Kinematics, hull: Floats) -> None:
        """`hull` (98,) is how far the head reaches along each of `DIRECTIONS`, with a hand's flesh added."""
        self._kinematics, self._head = kinematics, np.array([kinematics.skeleton.link_index["head"]])
        self._middle, self._half_sizes = bounding_boxes(hull)
        self._hull = hull - DIRECTIONS @ self._middle

    def touch(self, person: Pose, theirs: Floats, size: float, ours: Floats) -> FaceTouch | None:
        """From the person's and the avatar's hand points (2, points, 3). None if both hands are far off."""
        head = person.world_from_bone[person.bones.index("head")]
        places = ((theirs - head[:3, 3]) @ head[:3, :3] / size - MIDDLE) / HALF_SIZES
        gaps = (lengths(places) - 1) * _RADIUS
        if (least := gaps.min(1)).min() >= APART:
            return None
        nearness = ((APART - least) / (APART - TOUCHING)).clip(0, 1)
        shares = np.exp((least[:, None] - gaps) / _BLEND).swapaxes(1, 2)
        shares /= shares.sum(2, keepdims=True)
        outwards = unit((shares @ places)[:, 0] * self._half_sizes)
        skin = (self._hull / np.maximum(outwards @ DIRECTIONS.T, 1e-6)).min(1, keepdims=True)
        turn = self._kinematics.orientations(self._head)[0]
        on_skin = self._kinematics.positions[self._head] + (self._middle + skin * outwards) @ turn.T
        now = (shares @ ours)[:, 0]
        return FaceTouch(nearness, shares, now + nearness * (on_skin - now), outwards @ turn.T)

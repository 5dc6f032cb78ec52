"""Contact retargeting for the head: a hand that is on the person's face goes to that place on the avatar's.

A place is a direction from the head's middle, in units of the head's own half sizes. So a chin stays a chin
on a head of any shape.
"""

from typing import NamedTuple

import numpy as np

from avatar_retarget.ik.body_geometry import DIRECTIONS, bounding_boxes
from avatar_retarget.ik.solved_frames import Links
from pose_core.arrays import Floats
from pose_core.geometry.vectors import lengths, unit
from pose_core.model.skeleton import Skeleton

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
    """(frames, 2, 1) for each hand, from 0 where it is left alone, to 1."""
    shares: Floats
    """(frames, 2, 1, points) weights that sum each hand's points to the one that touches."""
    targets: Floats
    """(frames, 2, 3) where that belongs in the world."""
    normals: Floats
    """(frames, 2, 3) the direction out of the head there."""

    def errors(self, points: Floats) -> Floats:
        """Returns the shifts (frames, 2, 3) that take the hands' points (frames, 2, p, 3) to the targets."""
        return (self.targets - (self.shares @ points)[:, :, 0]) * (self.nearness > 0)


class FaceContact:
    def __init__(self, skeleton: Skeleton, hull: Floats) -> None:
        """`hull` (98,) is how far the head reaches along each of `DIRECTIONS`, with a hand's flesh added."""
        self._head = skeleton.link_index["head"]
        self._middle, self._half_sizes = bounding_boxes(hull)
        self._hull = hull - DIRECTIONS @ self._middle

    def touch(
        self, head: Floats, theirs: Floats, sizes: Floats, links: Links, ours: Floats
    ) -> FaceTouch | None:
        """From the person's and the avatar's hand points (frames, 2, p, 3). None if all hands are far off.

        `head` (frames, 4, 4) and `sizes` (frames,) are the person's, and `links` are the avatar's.
        """
        local = (theirs - head[:, None, None, :3, 3]) @ head[:, None, :3, :3]
        places = (local / sizes[:, None, None, None] - MIDDLE) / HALF_SIZES
        gaps = (lengths(places) - 1) * _RADIUS
        if (least := gaps.min(2)).min() >= APART:
            return None
        nearness = ((APART - least) / (APART - TOUCHING)).clip(0, 1)
        shares = np.exp((least[:, :, None] - gaps) / _BLEND).swapaxes(2, 3)
        shares /= shares.sum(3, keepdims=True)
        outwards = unit((shares @ places)[:, :, 0] * self._half_sizes)
        skin = (self._hull / np.maximum(outwards @ DIRECTIONS.T, 1e-6)).min(2, keepdims=True)
        turn = links.orientations[:, self._head].swapaxes(1, 2)
        on_skin = links.positions[:, self._head, None] + (self._middle + skin * outwards) @ turn
        now = (shares @ ours)[:, :, 0]
        return FaceTouch(nearness, shares, now + nearness * (on_skin - now), outwards @ turn)

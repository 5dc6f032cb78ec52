"""Self-contact of the hands: they meet each other and the face as the person's do, and stay outside the body.

Limbs that only point where the person's do would miss: wide shoulders keep the hands apart, and a big belly
contains them. So after IK has posed the arms, the wrists bend and move as little as they must.
"""

from collections.abc import Callable
from math import dist
from typing import NamedTuple

import numpy as np

from avatar_retarget.ik.body_geometry import BodyGeometry
from avatar_retarget.ik.face_contact import REACH, FaceContact, FaceTouch
from avatar_retarget.ik.hulls import Hulls, exit_directions
from avatar_retarget.ik.limbs import bent_arms, limb_indices
from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import lengths
from pose_core.humanoid import SIDES
from pose_core.model.kinematics import Kinematics
from pose_core.pose import Pose

PERSONS_HAND = 0.185
"""Metres from the wrist to the fingertips, on a person of size 1."""
TOUCHING, APART = 0.45, 1.1
"""Hand lengths between the person's hands: under one their gap is copied wholly, over the other not."""
THICKNESS = 0.11
"""Hand lengths of flesh around each of a hand's points."""
MAX_BEND = np.radians(28)
"""Fingers leave the body by bending the wrist, twice up to this far, since that moves no limb."""
CLOSE_ENOUGH, ROUNDS = 0.003, 3
"""Metres that are not worth another round of IK, and the most rounds."""
AT_ONCE = 0.03
"""A shift of under so many metres is met in one round."""

# A relaxed left hand, in hand lengths from the wrist.
_AXIS = np.array([(0, 0, 0), (0, 0.45, 0), (0, 0.92, -0.15)])
_EDGES = np.array([(0.17, 0.8, -0.2), (-0.2, 0.75, -0.15)])
_BOTH = np.array([[(1, 1, 1)], [(1, -1, 1)]])
_AXES = np.dstack([_AXIS * _BOTH, np.ones((2, 3))]).swapaxes(1, 2)


class _HandGap(NamedTuple):
    nearness: float
    """From 0, where the gap is left alone, to 1."""
    shares: Floats
    """(2, 3) weights that sum the points on the hands' axes to their gap."""
    gap: Floats
    """(3,) what that should be."""


class HandContact:
    def __init__(self, kinematics: Kinematics, geometry: BodyGeometry) -> None:
        self._kinematics, self._length = kinematics, geometry.hand
        self._arms = limb_indices(tuple(kinematics.skeleton.link_index))[0]
        self._points = np.vstack([_AXIS * geometry.hand, _EDGES * geometry.hand, geometry.thumb]) * _BOTH
        self._radius = float(lengths(self._points).max())
        index = kinematics.skeleton.index
        self._wrists = np.array(
            [[index[f"{side}_wrist_{way}"] for way in ("extension", "deviation")] for side in SIDES]
        )
        self._hulls = Hulls(kinematics, geometry.hulls, THICKNESS * geometry.hand)
        head = geometry.hulls.get("head")
        self._face = None if head is None else FaceContact(kinematics, head + THICKNESS * geometry.hand)

    def solve(
        self, x: Floats, reach: Callable[[Floats, Floats], Floats], person: Pose, hands: Floats, size: float
    ) -> Floats:
        """Corrects `x`, where the kinematics stand, if the hands need it, and leaves them at the result.

        `reach(x, arms)` is IK for elbows and wrists (2, 2, 3). `hands` (2, 4, 4) and `size` are the person's.
        """
        points, length = self._posed(), PERSONS_HAND * size
        inside = self._hulls.contain(points)
        touch = self._touch(person, hands, size, points)
        meeting = self._meeting(hands, length, points)
        if not (inside or meeting or touch):
            return x
        directions = exit_directions(person, hands[:, :3, 3])
        if touch:
            directions[1] += touch.nearness * (touch.normals - directions[1])
        if inside:
            for _ in range(2):
                x, points = self._bend_wrists(x, points, directions, touch), self._posed()
                if not (inside := self._hulls.contain(points)):
                    break
            meeting = self._meeting(hands, length, points)
        for _ in range(ROUNDS if inside or meeting or touch else 0):
            arms = self._kinematics.positions[self._arms]
            shifts = self._shifts(arms, self._posed(), directions, meeting, touch)
            if np.abs(shifts).max() < CLOSE_ENOUGH:
                break
            backs = -self._kinematics.orientations(self._arms[:, 0])[..., 0]
            x = reach(x, bent_arms(arms, arms[:, 2] + shifts, backs))
            if np.abs(shifts).max() < AT_ONCE and not self._hulls.contain(self._posed()):
                break
        return x

    def _touch(self, person: Pose, hands: Floats, size: float, points: Floats) -> FaceTouch | None:
        head, scale = person.position("head").tolist(), PERSONS_HAND * size / self._length
        nearest = min(dist(head, wrist) for wrist in hands[:, :3, 3].tolist())
        if not self._face or nearest > REACH * size + self._radius * scale:
            return None
        theirs = self._points * scale @ hands[:, :3, :3].swapaxes(1, 2) + hands[:, None, :3, 3]
        return self._face.touch(person, theirs, size, points)

    def _bend_wrists(self, x: Floats, points: Floats, directions: Floats, touch: FaceTouch | None) -> Floats:
        """Rotates each hand towards its exit direction. Returns the new joint coordinates."""
        kinematics, x = self._kinematics, x.copy()
        levers = points[:, 2] - points[:, 0]
        of_wrists = self._hulls.separations(points[:, :1], directions)
        separations = self._hulls.separations(points, directions) - of_wrists
        # The lever is shortened, since not only the tips go in.
        turns = quaternions.cross(levers, separations) / (0.6 * lengths(levers) ** 2)
        turns /= np.maximum(lengths(turns) / MAX_BEND, 1)
        if touch:  # a hand on the face keeps its angle, and is moved whole
            turns *= 1 - touch.nearness
        on_forearms = (turns[:, None] @ kinematics.orientations(self._arms[:, 1]))[:, 0]
        x[self._wrists] += on_forearms[:, ::2] * [(1, -1), (-1, 1)]
        x = x.clip(kinematics.skeleton.lower, kinematics.skeleton.upper)
        kinematics.move(x)
        return x

    def _posed(self) -> Floats:
        """Returns the hands' collision points (2, 6, 3) in the world."""
        wrists = self._arms[:, 2]
        turned = self._points @ self._kinematics.orientations(wrists).swapaxes(1, 2)
        return turned + self._kinematics.positions.take(wrists, 0)[:, None]

    def _meeting(self, hands: Floats, length: float, points: Floats) -> _HandGap | None:
        """Returns the gap that the hands should have, or None if the person's hands are far apart."""
        if dist(*hands[:, :3, 3].tolist()) > (APART + 2) * length:
            return None
        axes = hands[:, :3] / (1, 1, 1, length) @ _AXES
        gaps = (axes[0].T[:, None] - axes[1].T).reshape(-1, 3)
        squares = (gaps * gaps).sum(1)
        if (nearness := min((APART - squares.min() ** 0.5) / (APART - TOUCHING), 1)) <= 0:
            return None
        weights = np.exp((squares.min() - squares) / 0.1)  # the parts that are nearest count most
        weights /= weights.sum()
        shares = np.array([weights.reshape(3, 3).sum(1), -weights.reshape(3, 3).sum(0)])
        gap = _gap(shares, points)
        return _HandGap(nearness, shares, gap + nearness * (self._length * weights @ gaps - gap))

    def _shifts(
        self,
        arms: Floats,
        points: Floats,
        directions: Floats,
        meeting: _HandGap | None,
        touch: FaceTouch | None,
    ) -> Floats:
        """Alternating projections onto the gap, the reach and the hulls. Returns wrist shifts (2, 3)."""
        reach = lengths(arms[:, 1:] - arms[:, :-1]).sum(1)
        shifts = touch.errors(points) if touch else np.zeros((2, 3))
        reached = arms[:, 2] - arms[:, 0]
        for _ in range(6):
            if meeting:
                error = meeting.gap - _gap(meeting.shares, points + shifts[:, None])
                shifts += error / 2, -error / 2
            spans = reached + shifts
            excess = np.maximum((span := lengths(spans)) - reach, 0)
            if most := excess.max():
                shifts -= (along := spans / span) * excess
                # An arm that is too short to get out that way swings aside instead, as past a huge head.
                aside = arms[:, 0] - arms[::-1, 0]
                aside -= along * (aside * along).sum(1, keepdims=True)
                directions = np.where(excess > CLOSE_ENOUGH, aside, directions)
            separations = self._hulls.separations(points + shifts[:, None], directions)
            shifts += separations
            if np.abs(separations).max() + most < CLOSE_ENOUGH:
                break
        return shifts


def _gap(shares: Floats, points: Floats) -> Floats:
    return shares.ravel() @ points[:, : len(_AXIS)].reshape(-1, 3)

"""Collision tests of points against the convex hulls of an avatar's torso and head."""

import numpy as np

from avatar_retarget.ik.body_geometry import DIRECTIONS, bounding_boxes
from pose_core.arrays import Floats, Ints
from pose_core.geometry.vectors import unit
from pose_core.model.kinematics import Kinematics
from pose_core.pose import Pose

_FACES = DIRECTIONS.T.copy()
_SIDES = np.array([[0], [1]])


def exit_directions(person: Pose, wrists: Floats) -> Floats:
    """Returns directions (2, 2, 3) from the person's torso and head to each of their `wrists` (2, 3).

    The hull's nearest face will not do: deep in a wide belly it may be the far side, or the next slice.
    """
    hips = person.position("hips")
    back = 0.75 * (person.position("head") - hips)
    along = ((wrists - hips) @ back / (back @ back)).clip(0, 1)
    return wrists - np.array([hips + along[:, None] * back, [person.position("head")] * 2])


class Hulls:
    def __init__(self, kinematics: Kinematics, reaches: dict[str, Floats], margin: float) -> None:
        """`reaches` are `BodyGeometry.hulls`, which grow by `margin` metres."""
        self._kinematics = kinematics
        self._links = np.array([kinematics.skeleton.link_index[bone] for bone in reaches], int)
        self._reaches = np.array([*reaches.values()]).reshape(-1, len(DIRECTIONS)) + margin
        self._middles, self._halves = bounding_boxes(self._reaches[:, None])
        self._is_head = np.array([bone == "head" for bone in reaches], int)

    def contain(self, points: Floats) -> bool:
        """Whether any of these points (..., 3) is in a hull."""
        return bool(len(self._inside(points)[0]))

    def separations(self, points: Floats, directions: Floats) -> Floats:
        """Returns shifts (2, 3) along `exit_directions` that take each hand's points (2, p, 3) outside."""
        hulls, inside, behind, turns = self._inside(points)
        if not len(hulls):
            return np.zeros((2, 3))
        sides = inside // points.shape[1]
        directions = unit(directions[self._is_head.take(hulls), sides])
        speeds = (directions[:, None] @ turns.take(hulls, 0))[:, 0] @ _FACES
        exits = (behind / np.maximum(speeds, 1e-6)).min(1) * (sides == _SIDES)
        return directions.take(exits.argmax(1), 0) * exits.max(1, keepdims=True)

    def _inside(self, points: Floats) -> tuple[Ints, Ints, Floats, Floats]:
        """For each point in a hull: the hull, the point, and (98,) metres by which it is behind each face.

        Last come all the hulls' orientations.
        """
        turns = self._kinematics.orientations(self._links)
        local = (points.reshape(-1, 3) - self._kinematics.positions.take(self._links, 0)[:, None]) @ turns
        hulls, near = np.nonzero((np.abs(local - self._middles) < self._halves).all(2))
        if not len(hulls):
            return hulls, near, np.zeros(0), turns
        behind = self._reaches.take(hulls, 0) - local[hulls, near] @ _FACES
        inside = behind.min(1) > 0
        return hulls[inside], near[inside], behind[inside], turns

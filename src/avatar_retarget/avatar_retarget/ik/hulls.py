"""Collision tests of points against the convex hulls of an avatar's torso and head."""

import numpy as np

from avatar_retarget.ik.body_geometry import DIRECTIONS, bounding_boxes
from avatar_retarget.ik.solved_frames import Links
from pose_core.arrays import Flags, Floats, Ints
from pose_core.geometry.vectors import unit
from pose_core.model.skeleton import Skeleton

_FACES = DIRECTIONS.T.copy()


def exit_directions(hips: Floats, head: Floats, wrists: Floats) -> Floats:
    """Returns directions (frames, 2, 2, 3) from a person's torso and head to their `wrists` (frames, 2, 3).

    `hips` and `head` are positions (frames, 1, 3). The hull's nearest face will not do: deep in a wide belly
    it may be the far side, or the next slice.
    """
    back, from_hips = 0.75 * (head - hips), wrists - hips
    column = back.swapaxes(1, 2)
    along = (from_hips @ column / (back @ column)).clip(0, 1)
    return np.concatenate([from_hips - along * back, wrists - head], 1).reshape(-1, 2, 2, 3)


class Hulls:
    def __init__(self, skeleton: Skeleton, reaches: dict[str, Floats], margin: float) -> None:
        """`reaches` are `BodyGeometry.hulls`, which grow by `margin` metres."""
        self._links = np.array([skeleton.link_index[bone] for bone in reaches], int)
        self._reaches = np.array([*reaches.values()]).reshape(-1, len(DIRECTIONS)) + margin
        self._middles, self._halves = bounding_boxes(self._reaches[:, None])
        self._is_head = np.array([bone == "head" for bone in reaches], int)

    def contain(self, links: Links, points: Floats) -> Flags:
        """(frames,) whether any of a frame's points (frames, ..., 3) is in a hull."""
        inside = np.zeros(len(points), bool)
        inside[self._inside(links, points)[0]] = True
        return inside

    def separations(self, links: Links, points: Floats, directions: Floats) -> Floats:
        """Returns shifts (frames, 2, 3) that take each hand's points (frames, 2, p, 3) outside.

        They lie along `exit_directions`.
        """
        frames, hulls, inside, behind = self._inside(links, points)
        if not len(frames):
            return np.zeros((len(points), 2, 3))
        ways, directions = (frames, self._is_head.take(hulls), inside // points.shape[2]), unit(directions)
        turns = links.orientations[frames, self._links.take(hulls)]
        speeds = (directions[ways][:, None] @ turns)[:, 0] @ _FACES
        exits = np.zeros((len(points), 2, 2, 1))
        np.maximum.at(exits[..., 0], ways, (behind / np.maximum(speeds, 1e-6)).min(1))
        shifts = exits * directions
        return np.where(exits[:, 1] > exits[:, 0], shifts[:, 1], shifts[:, 0])

    def _inside(self, links: Links, points: Floats) -> tuple[Ints, Ints, Ints, Floats]:
        """For each point in a hull: its frame, the hull, the point, and its depth (98,) behind each face."""
        offsets = points.reshape(len(points), 1, -1, 3) - links.positions.take(self._links, 1)[:, :, None]
        local = offsets @ links.orientations.take(self._links, 1)
        boxed = np.abs(local - self._middles) < self._halves
        frames, hulls, near = (boxed[..., 0] & boxed[..., 1] & boxed[..., 2]).nonzero()
        if not len(frames):
            return frames, hulls, near, np.zeros(0)
        behind = self._reaches.take(hulls, 0) - local[frames, hulls, near] @ _FACES
        (kept,) = (behind.min(1) > 0).nonzero()
        return frames.take(kept), hulls.take(kept), near.take(kept), behind.take(kept, 0)

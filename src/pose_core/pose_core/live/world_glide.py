"""Eases poses from a provisional world into the world of a first rig, so that nobody leaps."""

import math
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.geometry.easing import smoothstep
from pose_core.geometry.vectors import rigid
from pose_core.live.world_anchor import BLEND_TIME, WorldAnchor, transformed_poses
from pose_core.pose import Poses

SPEED, TURN_RATE = 1.0, math.pi / 2
"""The mean metres and radians a second of a glide: those of a person who walks and turns at leisure."""
LONGEST = 2.0
"""Seconds. A longer way is covered faster, since the poses are not in the rig's world until it ends."""


class WorldGlide:
    """The poses stay provisional while they glide, and each has an epoch of its own, so robots hold."""

    def __init__(self, last: Poses) -> None:
        """`last` are the last poses in the provisional world."""
        self._last, self._end = last, last.stamp + BLEND_TIME if last.people else -math.inf
        self._start: float | None = None
        self._anchor = WorldAnchor()
        self._anchor.has_floor = False  # The guessed floor need not be the rig's.
        self._anchor(last)
        self._anchor.blend()
        self._epoch = 0

    def __call__(self, poses: Poses) -> tuple[Poses, Floats | None]:
        """Takes poses in the rig's world. While they glide, also gives (4, 4) `glided_from_provisional`."""
        if not self._last.stamp <= poses.stamp < self._end:
            self._end = -math.inf
            return poses, None
        if not poses.people:
            return poses, None
        held = self._anchor(poses)
        rig_from_provisional = np.linalg.inv(self._anchor.recording_from_fit)
        pivot = self._last.people[0].position("hips")
        way = rig_from_provisional[:3] @ (*pivot, 1) - pivot
        heading = math.atan2(rig_from_provisional[1, 0], rig_from_provisional[0, 0])
        if self._start is None:
            duration = max(BLEND_TIME, math.hypot(*way) / SPEED, abs(heading) / TURN_RATE)
            self._start, self._end = poses.stamp, poses.stamp + min(duration, LONGEST)
        share = smoothstep((poses.stamp - self._start) / (self._end - self._start))
        rotation = quaternions.to_matrix(quaternions.about_z(share * heading))
        transform = rigid(rotation, pivot + share * way - rotation @ pivot)
        self._epoch -= 1
        return _with_epoch(transformed_poses(held, transform), self._epoch), transform


def without_glide(poses: Poses, glided_from_provisional: Floats) -> Poses:
    """The poses back in the provisional world, where all their motion is the people's own."""
    return _with_epoch(transformed_poses(poses, np.linalg.inv(glided_from_provisional)), -1)


def _with_epoch(poses: Poses, epoch: int) -> Poses:
    return replace(poses, people=tuple(replace(pose, epoch=epoch) for pose in poses.people))

"""A recorded motion as the performer that virtual cameras film."""

from pathlib import Path

import numpy as np

from avatar_retarget.avatar import Avatar
from avatar_retarget.motion_files.bvh_reader import read_bvh
from avatar_retarget.retargeter import Retargeter
from pose_core.geometry import quaternions
from pose_core.pose import Pose


class Reenactment:
    """An avatar that acts out a BVH file in a loop, around the origin and mostly facing +X."""

    def __init__(self, avatar: Avatar, path: Path) -> None:
        track = read_bvh(path)
        self._period = float(track.times[1]) if len(track.times) > 1 else 1.0
        self.duration = self._period * len(track.times)

        places, turns = track.translations[:, 0], track.rotations[:, 0]
        x, y, _ = quaternions.to_matrix(turns)[:, :, 1].mean(0)  # its left, which stays level in a bow
        turn = quaternions.about_z(np.arctan2(x, y))
        places[:] = quaternions.rotate(turn, places)
        places[:, :2] -= (places[:, :2].min(0) + places[:, :2].max(0)) / 2
        turns[:] = quaternions.multiply(turn, turns)
        # Planted feet depend on what went before, so frames are retargeted in order, as they are needed.
        self._coming = map(Retargeter(avatar.rest, avatar.geometry), track.poses())
        self._count = len(track.times)
        self._poses: list[Pose] = []

    def pose_at(self, time: float) -> Pose:
        frame, share = divmod(time % self.duration / self._period, 1)
        before, after = (min(int(frame) + step, self._count - 1) for step in (0, 1))
        while len(self._poses) <= after:
            self._poses += next(self._coming).people
        return self._poses[before].towards(self._poses[after], share)

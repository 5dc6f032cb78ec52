"""Swing-twist decomposition of a fitted hand's rotation, into the forearm's twist and the wrist's angles."""

import math
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_core.body import Y, bone_link
from pose_core.geometry import quaternions
from pose_core.model.skeleton import Skeleton
from pose_core.person import BONES
from pose_core.pose import Pose
from pose_core.solver import Solver

_FASTEST = 15.0  # radians a second: a faster wrist is the network changing its mind
_IMPOSSIBLE = 2.6  # radians of twist: far past the forearm's range, so either way round could be meant


@dataclass(frozen=True, eq=False)
class Wrist:
    rotations: Floats
    """(2, 4) of the forearm and the hand."""
    angles: dict[str, float]


class WristSolver:
    def __init__(self, side: str) -> None:
        forearm, hand = bones = f"{side}LowerArm", f"{side}Hand"
        self.bones = [BONES.index(bone) for bone in bones]
        links = [bone_link(forearm, None, Y, BONES), bone_link(hand, forearm, Y, BONES)]
        self._skeleton = Skeleton(links)
        self._solver = Solver(self._skeleton)
        self._names = {name.removeprefix(f"{side}_"): i for name, i in self._skeleton.index.items()}
        self._twist = self._names["forearm_pronation"]
        self._angles = [name for name in self._names if name.startswith(("forearm", "wrist"))]
        self._wrist = np.array([self._names[name] for name in self._angles])
        self._last = np.zeros(len(self._wrist))
        self._stamp = -np.inf

    def solve(self, body: Pose, palm: Floats | None, trust: float, stamp: float) -> Wrist:
        """The share `trust` of the way from the body's own wrist to the one that the hand shows.

        `palm` (3, 3) is how the hand is turned in the world. With None, it is as it last was on this arm.
        """
        rotations = body.rotations.take(self.bones, 0)
        x = self._skeleton.measure(rotations)
        if palm is not None:
            # The twist is shared between the two bones: half comes before the wrist's swing, and half after.
            from_forearm = quaternions.from_matrix(body.world_from_bone[self.bones[0], :3, :3].T @ palm)
            whole = quaternions.multiply(about_arm(x[self._twist] / 2), from_forearm)
            twist = twist_of(whole)
            rotations[1] = quaternions.multiply(about_arm(-twist / 2), whole)
            wanted = self._skeleton.measure(rotations)
            wanted[self._twist] = twist
            if abs(twist) < _IMPOSSIBLE:
                step, self._stamp = _FASTEST * abs(stamp - self._stamp), stamp
                change = self._solver.limit(wanted)[self._wrist] - self._last
                self._last += change * min(step / (np.abs(change).max() + 1e-9), 1)
        x[self._wrist] += trust * (self._last - x[self._wrist])
        self._solver.kinematics.move(x)
        angles = dict(zip(self._angles, x[self._wrist].tolist(), strict=True))
        return Wrist(self._solver.kinematics.rotations(), angles)


def twist_of(rotation: Floats) -> float:
    """Radians by which a quaternion (4,) turns about the arm."""
    _, y, _, w = rotation.tolist()
    return 2 * math.atan2(y * math.copysign(1, w), abs(w))


def about_arm(angle: float) -> Floats:
    return np.array([0, math.sin(angle / 2), 0, math.cos(angle / 2)])

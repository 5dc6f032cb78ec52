"""Swing-twist decomposition of a fitted hand's rotation, into the forearm's twist and the wrist's angles."""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_core.body import Y, bone_link
from pose_core.geometry import quaternions
from pose_core.humanoid import SIDES
from pose_core.model.kinematics import Kinematics
from pose_core.model.skeleton import Skeleton
from pose_core.person import BONES, person_links
from pose_core.pose import Pose
from pose_core.solver import Solver

_FASTEST = 15.0  # radians a second: a faster wrist is the network changing its mind
_IMPOSSIBLE = 2.6  # radians of twist: far past the forearm's range, so either way round could be meant
FACING = np.array([(0, 0, -1), (1, 0, 0), (0, -1, 0)])
"""The world from a camera that looks back along its X axis."""
_HANGING = {"shoulder_elevation": -1.4, "elbow_flexion": 0.2}
_RAISED = {"shoulder_elevation": -1.0, "shoulder_flexion": 0.7, "shoulder_twist": 0.9, "elbow_flexion": 2.1}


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
        self._wrist = [i for name, i in self._names.items() if name.startswith(("forearm", "wrist"))]
        self._last = np.zeros(len(self._wrist))
        self._stamp = -np.inf

    def solve(self, body: Pose, palm: Floats | None, trust: float, stamp: float) -> Wrist:
        """The share `trust` of the way from the body's own wrist to the one that the hand shows.

        `palm` (3, 3) is how the hand is turned in the world. With None, it is as it last was on this arm.
        """
        rotations = body.rotations[self.bones]
        x = self._skeleton.measure(rotations)
        if palm is not None:
            # The twist is shared between the two bones: half comes before the wrist's swing, and half after.
            from_forearm = quaternions.from_matrix(body.world_from_bone[self.bones[0], :3, :3].T @ palm)
            whole = quaternions.multiply(_about_arm(x[self._twist] / 2), from_forearm)
            twist = 2 * np.arctan2(whole[1] * np.copysign(1, whole[3]), abs(whole[3]))
            rotations[1] = quaternions.multiply(_about_arm(-twist / 2), whole)
            wanted = self._skeleton.measure(rotations)
            wanted[self._twist] = twist
            if abs(twist) < _IMPOSSIBLE:
                step, self._stamp = _FASTEST * abs(stamp - self._stamp), stamp
                change = self._solver.limit(wanted)[self._wrist] - self._last
                self._last += change * min(step / (np.abs(change).max() + 1e-9), 1)
        x[self._wrist] += trust * (self._last - x[self._wrist])
        self._solver.kinematics.move(x)
        angles = {name: float(x[i]) for name, i in self._names.items() if i in self._wrist}
        return Wrist(self._solver.kinematics.rotations(), angles)


class StandIn:
    """A figure that holds up hands that were seen with no body, so that an avatar can show them."""

    def __init__(self) -> None:
        self._kinematics = Kinematics(Skeleton(person_links()[: len(BONES)]))

    def pose(self, person: int, raised: dict[str, float]) -> Pose:
        """Each side's arm is `raised` by that share. Every bone is marked as guessed."""
        skeleton = self._kinematics.skeleton
        x = skeleton.coordinates({"z": 0.895})
        for side in SIDES:
            for angles, share in ((_RAISED, raised[side]), (_HANGING, 1 - raised[side])):
                x += skeleton.coordinates({f"{side}_{name}": share * angle for name, angle in angles.items()})
        self._kinematics.move(x)
        translations = np.concatenate([x[None, :3], self._kinematics.offsets[1:]])
        unseen = np.zeros(len(BONES), bool)
        return Pose(person, BONES, translations, self._kinematics.rotations(), unseen, unseen)


def held_up(side: str, palm: Floats, axes: Floats) -> Floats:
    """(3, 3) a palm set upright, which shows +X the face that it shows to a view with these `axes`."""
    facing = FACING @ axes @ palm
    along = facing[:, 1] if side == "left" else -facing[:, 1]
    # First about the line of sight, so that a hand that points down is not turned over as well.
    spin = quaternions.to_matrix(quaternions.from_vector(np.array([np.arctan2(along[1], along[2]), 0, 0])))
    return quaternions.to_matrix(quaternions.between(spin @ along, np.array([0, 0, 1.0]))) @ spin @ facing


def _about_arm(angle: float) -> Floats:
    return quaternions.from_vector(angle * np.array(Y))

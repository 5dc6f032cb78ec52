"""The operator's hand that drives one manipulator: which it is, where its fingers are, and how it pinches."""

import logging
from functools import cache

import numpy as np

from pose_core.arrays import Floats
from pose_core.humanoid import FINGERS, OPPOSITE_SIDE, SIGNS
from pose_core.model.finger_bones import tip_offset
from pose_core.pose import Pose
from robot_teleop.description.maps import Manipulator, RobotMap
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.task import chest_of, is_seen
from robot_teleop.settings import RobotSettings

PINCH = (0.025, 0.045)
"""Metres between the tips of thumb and finger: up to the first they pinch, and from the second not at all."""

log = logging.getLogger(__name__)


class DrivingHand:
    """Until the expected hand has been seen once, a lone hand of the other side drives in its place."""

    def __init__(
        self, robot: RobotModel, robot_map: RobotMap, settings: RobotSettings, part: Manipulator
    ) -> None:
        is_only = len(robot_map.manipulators) == 1
        is_swapped = settings.mirror_motion and not (is_only and part.tip)
        usual = OPPOSITE_SIDE[part.side] if is_swapped else part.side
        self.part, self._expected = part, settings.side_or(usual) if is_only else usual
        self.side = self._expected
        self._is_settled = not is_only or bool(robot_map.body) or settings.side != "auto"
        self.jaws = np.isin(robot.names, list(part.gripper))
        """The coordinates of its gripper."""
        self._open, self._closed = (
            robot.coordinates({joint: ends[end] for joint, ends in part.gripper.items()}, "gripper")
            for end in (0, 1)
        )

    def choose(self, pose: Pose) -> bool:
        """Takes each pose first. Returns whether the other hand drives from now on."""
        if self._is_settled:
            return False
        before, other = self.side, OPPOSITE_SIDE[self._expected]
        if is_seen(pose, [f"{self._expected}Hand"]):
            self.side, self._is_settled = self._expected, True
        elif is_seen(pose, [f"{other}Hand"]) and not is_seen(pose, [chest_of(pose)]):
            self.side = other
        if self.side != before:
            log.info("Your %s hand drives the robot. To choose a hand, set side.", self.side)
        return self.side != before

    def grip(self, pose: Pose) -> Floats | None:
        """Coordinates with the gripper as far closed as thumb and index are, if they are seen."""
        if not self.jaws.any():
            return None
        thumb, index = (finger_points(pose, self.side, finger) for finger in ("Thumb", "Index"))
        if thumb is None or index is None:
            return None
        return self._open + pinch(np.linalg.norm(thumb[3] - index[3])) * (self._closed - self._open)


@cache
def hand_bones(side: str, finger: str) -> tuple[str, ...]:
    """The wrist's bone, and those of this finger."""
    return (f"{side}Hand", *(side + finger + part for part in FINGERS[finger]))


def finger_points(pose: Pose, side: str, finger: str) -> Floats | None:
    """(4, 3) its joints and tip from the wrist: to the thumb's side, along the hand, and out of its back."""
    if not is_seen(pose, bones := hand_bones(side, finger)):
        return None
    rows = [pose.bones.index(bone) for bone in bones]
    frames = pose.world_from_bone[rows]
    tip = frames[3, :3] @ [*tip_offset(bones[3], pose.translations[rows[3]]), 1]
    points = (np.vstack([frames[1:, :3, 3], tip]) - frames[0, :3, 3]) @ frames[0, :3, :3]
    return points * [1, SIGNS[side], 1]


def pinch(gap: float | np.floating) -> float:
    """How closed a pinch is, from 0 to 1, with so many metres between the tips."""
    return float(np.interp(gap, PINCH, (1, 0)))

"""Keypoint retargeting for hands: a robot's fingers bend as a person's do, and pinch when theirs do."""

from functools import cache

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.errors import PoseError
from pose_core.geometry.vectors import unit
from pose_core.humanoid import FINGERS, OPPOSITE_SIDE, SIGNS
from pose_core.model.finger_bones import tip_offset
from pose_core.pose import Pose
from robot_teleop.description.maps import RobotMap
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.ik import Targets
from robot_teleop.retargeting.task import Task, is_seen
from robot_teleop.settings import RobotSettings

PINCH = (0.025, 0.045)
"""Metres between the tips of thumb and finger: up to the first they pinch, and from the second not at all."""
_JOINT_WEIGHT, _TIP_WEIGHT = 0.3, 2.0


@cache
def _bones(side: str, finger: str) -> tuple[str, ...]:
    return (f"{side}Hand", *(side + finger + part for part in FINGERS[finger]))


def finger_points(pose: Pose, side: str, finger: str) -> Floats | None:
    """(4, 3) its joints and tip from the wrist: to the thumb's side, along the hand, and out of its back."""
    if not is_seen(pose, bones := _bones(side, finger)):
        return None
    rows = [pose.bones.index(bone) for bone in bones]
    frames = pose.world_from_bone[rows]
    tip = frames[3, :3] @ [*tip_offset(bones[3], pose.translations[rows[3]]), 1]
    points = (np.vstack([frames[1:, :3, 3], tip]) - frames[0, :3, 3]) @ frames[0, :3, :3]
    return points * [1, SIGNS[side], 1]


def pinch(thumb: Floats, finger: Floats) -> float:
    """How closed a pinch is, from 0 to 1. Takes two results of `finger_points`."""
    return float(np.interp(np.linalg.norm(thumb[3] - finger[3]), PINCH, (1, 0)))


class HandTask(Task):
    """Each finger is scaled about its own knuckle to the robot's length."""

    def __init__(self, robot: RobotModel, robot_map: RobotMap, settings: RobotSettings) -> None:
        self._robot = robot
        usual = OPPOSITE_SIDE[robot_map.side] if settings.mirror_motion else robot_map.side
        self._side = settings.side_or(usual)
        self._fingers = [finger for finger in FINGERS if finger.lower() in robot_map.hand]
        self._palm = robot.link_indices(robot_map.hand["palm"])
        chains = [robot.link_indices(robot_map.hand[finger.lower()]) for finger in self._fingers]
        self._points = [[0, 1, 2, 3] if len(chain) == 4 else [0, 2, 3] for chain in chains]
        self._links = np.array([[chain[0], *chain][-4:] for chain in chains])[:, 1:]
        self._weights = np.zeros((len(chains), 3, 6))
        for weights, chain in zip(self._weights, chains, strict=True):
            weights[:, :3] = [[_JOINT_WEIGHT * (len(chain) == 4)], [_JOINT_WEIGHT], [_TIP_WEIGHT]]
        self.tips = self._links[:, 2]
        kinematics = robot.kinematics
        self.limbs = kinematics.moves[self.tips] & ~kinematics.moves[self._palm]
        if not self.limbs.any(1).all():
            raise PoseError(
                "A finger has no joint between the palm and its last link. Check hand in the map."
            )

        kinematics.move(robot.coordinates(robot_map.t_pose, "t_pose"))
        flat = [kinematics.positions[chain] - kinematics.positions[self._palm] for chain in chains]
        flat = [points @ kinematics.orientations(self._palm)[0] for points in flat]
        index, middle = (flat[self._fingers.index(finger)] for finger in ("Index", "Middle"))
        along = unit(middle[-1] - middle[0])
        back = unit(np.cross(along, index[0] - middle[0]))
        self._axes = np.array([np.cross(back, along), along, back if robot_map.side == "right" else -back])
        self._knuckles = np.array([points[0] for points in flat]) @ self._axes.T
        self._lengths = [_length(points) for points in flat]

    def seen(self, pose: Pose) -> Flags:
        return np.array([is_seen(pose, _bones(self._side, finger)) for finger in self._fingers])

    def anchor(self, pose: Pose) -> None:
        kinematics = self._robot.kinematics
        self._palm_at = kinematics.positions[self._palm], kinematics.orientations(self._palm)[0]

    def targets(self, pose: Pose, seen: Flags) -> Targets:
        fingers = [finger_points(pose, self._side, finger) for finger in self._fingers]
        places = np.zeros((len(fingers), 3, 3))
        for row, points in enumerate(fingers):
            if points is not None:
                scale = self._lengths[row] / _length(points[self._points[row]])
                places[row] = self._knuckles[row] + scale * (points[1:] - points[0])
        if self._fingers[0] == "Thumb" and (thumb := fingers[0]) is not None:
            _close_pinches(places[:, 2], thumb, fingers)
        positions = self._palm_at[0] + places.reshape(-1, 3) @ self._axes @ self._palm_at[1].T
        weights = (self._weights * seen[:, None, None]).reshape(-1, 6)
        return Targets(self._links.ravel(), positions, np.zeros((len(weights), 3, 3)), weights)


def _length(points: Floats) -> float:
    return max(float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum()), 1e-6)


def _close_pinches(tips: Floats, thumb: Floats, fingers: list[Floats | None]) -> None:
    """Other proportions would make tips miss each other, so those that pinch move to the person's gap."""
    shares, misses = np.zeros((len(tips), 1)), np.zeros((len(tips), 3))
    for row, finger in enumerate(fingers):
        if row and finger is not None:
            shares[row], misses[row] = pinch(thumb, finger), (tips[row] - tips[0]) - (finger[3] - thumb[3])
    thumb_shift = (shares * misses).sum(0) / max(shares.sum(), 1) / 2
    tips -= shares * (misses - thumb_shift)
    tips[0] += thumb_shift

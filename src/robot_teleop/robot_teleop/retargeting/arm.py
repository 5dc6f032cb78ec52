"""Relative Cartesian mapping: an arm's tip moves and turns as a hand has done since it was enabled."""

import numpy as np

from pose_core.arrays import Flags
from pose_core.errors import PoseError
from pose_core.geometry import quaternions
from pose_core.pose import Pose
from robot_teleop.description.maps import RobotMap
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.ik import Targets
from robot_teleop.retargeting.task import MIRROR, Task, chest_of, is_seen
from robot_teleop.settings import RobotSettings

TURN_WEIGHT = 0.02
"""An error of 4 degrees counts as much as one of 10 mm."""


class ArmTask(Task):
    is_relative = True
    damping = 5e-4  # without it, joints turn fast for almost no gain near a singularity

    def __init__(self, robot: RobotModel, robot_map: RobotMap, settings: RobotSettings) -> None:
        self._robot, self._settings = robot, settings
        self._hand = settings.side_or(robot_map.side) + "Hand"
        self.tips = robot.link_indices([robot_map.tip])
        self.limbs = robot.kinematics.moves[self.tips] & ~np.isin(robot.names, list(robot_map.gripper))
        if not self.limbs.any():
            raise PoseError(f"No joint moves the tip {robot_map.tip}. Name the link at the arm's far end.")
        self._weights = np.repeat([[1.0, TURN_WEIGHT * robot_map.turn_weight]], 3, 1)

    def seen(self, pose: Pose) -> Flags:
        return np.array([is_seen(pose, [self._hand])])

    def anchor(self, pose: Pose) -> None:
        """The way that the operator faces becomes the robot's X, wherever the cameras stand."""
        self._axes = quaternions.to_matrix(quaternions.about_z(-pose.heading(chest_of(pose))))
        if self._settings.mirror_motion:
            self._axes = MIRROR @ self._axes
        self._hand_start = pose.world_from_bone[pose.bones.index(self._hand)]
        kinematics = self._robot.kinematics
        self._tip_start = kinematics.positions[self.tips], kinematics.orientations(self.tips)

    def targets(self, pose: Pose, seen: Flags) -> Targets:
        hand, start = pose.world_from_bone[pose.bones.index(self._hand)], self._hand_start
        shift = self._settings.scale * self._axes @ (hand[:3, 3] - start[:3, 3])
        turn = self._axes @ hand[:3, :3] @ start[:3, :3].T @ self._axes.T
        return Targets(self.tips, self._tip_start[0] + shift, turn @ self._tip_start[1], self._weights)

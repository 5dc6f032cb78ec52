"""Relative Cartesian mapping: an arm's tip moves and turns as a hand has done since it was enabled."""

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.errors import PoseError
from pose_core.geometry import quaternions
from pose_core.pose import Pose
from robot_teleop.description.maps import RobotMap
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.driving_hand import DrivingHand
from robot_teleop.retargeting.ik import Targets
from robot_teleop.retargeting.task import MIRROR, Task, chest_of, is_seen
from robot_teleop.settings import RobotSettings

TURN_WEIGHT = 0.02
"""An error of 4 degrees counts as much as one of 10 mm."""
FEW_JOINTS = 0.05
"""The default `turn_weight` with fewer than six joints: the tip turns as far as that costs it no position."""


class ArmTask(Task):
    is_relative = True
    damping = 5e-4  # without it, joints turn fast for almost no gain near a singularity
    tolerance = 0.02

    def __init__(
        self, robot: RobotModel, robot_map: RobotMap, settings: RobotSettings, driver: DrivingHand
    ) -> None:
        self._robot, self._settings, self.driver = robot, settings, driver
        tip, moves = driver.part.tip, robot.kinematics.moves
        self.tips, self.names = robot.link_indices([tip]), [f"tip {tip}"]
        others = [part.tip for part in robot_map.manipulators if part.tip and part is not driver.part]
        shared = moves[robot.link_indices(others)].any(0)  # such as a torso's joints, which stay as they are
        self.limbs = moves[self.tips] & ~(shared | driver.jaws | robot.fingers)
        if not self.limbs.any():
            raise PoseError(f"No joint moves the tip {tip} alone. Name the link at the arm's far end.")
        usual = 1.0 if self.limbs.sum() >= 6 else FEW_JOINTS
        turn_weight = usual if robot_map.turn_weight is None else robot_map.turn_weight
        self._weights = np.repeat([[1.0, TURN_WEIGHT * turn_weight]], 3, 1)

    @property
    def follows(self) -> str:
        return f"your {self.driver.side} hand"

    @property
    def _hand(self) -> str:
        return f"{self.driver.side}Hand"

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

    def targets(self, pose: Pose, seen: Flags, x: Floats) -> Targets:
        hand, start = pose.world_from_bone[pose.bones.index(self._hand)], self._hand_start
        shift = self._settings.scale * self._axes @ (hand[:3, 3] - start[:3, 3])
        turn = self._axes @ hand[:3, :3] @ start[:3, :3].T @ self._axes.T
        return Targets(self.tips, self._tip_start[0] + shift, turn @ self._tip_start[1], self._weights)

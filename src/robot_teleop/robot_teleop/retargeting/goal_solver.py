"""Solves a pose for a robot's goal: IK for its limbs, a pinch for its gripper, and a blend at the start."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.geometry.easing import smoothstep
from pose_core.pose import Pose
from robot_teleop.description.clearance import Clearance
from robot_teleop.description.maps import RobotMap
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.arm import ArmTask
from robot_teleop.retargeting.body import BodyTask
from robot_teleop.retargeting.hand import HandTask, finger_points, pinch
from robot_teleop.retargeting.ik import Ik
from robot_teleop.retargeting.ik_restart import IkRestart
from robot_teleop.retargeting.task import Task
from robot_teleop.settings import RobotSettings

BLEND = 1.0
"""Seconds in which a limb goes over from where it stood to the person's posture."""
WORKSPACE = 0.3
"""Where an arm's map gives no workspace, the metres each way from where its tip is at home."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Goal:
    position: Floats
    velocity: Floats
    free: Flags
    """False for coordinates that must hold."""


class GoalSolver:
    def __init__(self, robot: RobotModel, robot_map: RobotMap, settings: RobotSettings) -> None:
        kind = ArmTask if robot_map.tip else BodyTask if robot_map.body else HandTask
        self.task: Task = kind(robot, robot_map, settings)
        self._robot = robot
        self._side = settings.side_or(robot_map.side)
        self._needs_fingers = bool(robot_map.gripper or robot_map.hand)
        self._jaws = np.isin(robot.names, list(robot_map.gripper))
        self._open, self._closed = (
            robot.coordinates({joint: ends[end] for joint, ends in robot_map.gripper.items()}, "gripper")
            for end in (0, 1)
        )
        self.grasps = self._jaws | (self.task.limbs.any(0) & bool(robot_map.hand))
        """The coordinates that an object may keep from their goal."""
        if robot_map.tip:
            robot.kinematics.move(robot.home)
            home = robot.kinematics.positions[self.task.tips[0]]
            around = {axis: [at - WORKSPACE, at + WORKSPACE] for axis, at in zip("xyz", home, strict=True)}
            robot_map = replace(robot_map, workspace=around | robot_map.workspace)
        self.clearance = Clearance(robot, robot_map, self.task.tips, self._jaws)
        self._ik = Ik(robot, self.clearance, self.task.damping)
        self._restart = IkRestart(robot, self.clearance, self.task.limbs)

    def start(self, pose: Pose, position: Floats) -> None:
        """Takes this pose and this robot position as the start. The person's motion counts from here."""
        if self._needs_fingers and f"{self._side}IndexProximal" not in pose.bones:
            log.warning("These poses have no fingers, so the robot's stay still. Track with hands on.")
        self._robot.kinematics.move(position)
        self.clearance.start()
        self._posture = position if self.task.is_relative else self._robot.home
        self._solution = self._origin = self._goal = position
        self._age, self._free = np.zeros(len(position)), np.zeros(len(position), bool)
        self._engage(pose, position)

    def __call__(self, pose: Pose, rest: Floats, top_speed: Floats, seconds: float) -> Goal:
        """`rest` is where the robot would stop, and `seconds` have passed since the last pose."""
        seen, closing = self._engage(pose, rest)
        if seen.any():
            targets = self.task.targets(pose, seen)
            self._ik.confine(self._solution, top_speed * seconds * (self._free & ~self._jaws))
            solution = self._ik(targets, self._solution, self._posture)
            if not self.task.is_relative:  # an arm must never swing round by itself
                anew, other = self._restart(targets, solution, self._free, seconds)
                solution = np.where(anew, other, solution)
                self._origin = np.where(anew, self._goal, self._origin)
                self._age = np.where(anew, 0, self._age)
            self._solution = solution.clip(self._robot.lower, self._robot.upper)
        if closing is not None:
            jaws = self._open + closing * (self._closed - self._open)
            self._solution = np.where(self._jaws, jaws, self._solution)
        self._age = self._age + seconds
        share = np.minimum(self._age / BLEND, 1)
        share = np.where(self._jaws | (not self.task.is_relative), smoothstep(share), 1)
        before, self._goal = self._goal, self._origin + share * (self._solution - self._origin)
        return Goal(self._goal, (self._goal - before) / seconds, self._free)

    def _engage(self, pose: Pose, rest: Floats) -> tuple[Flags, float | None]:
        """Limbs that were holding start afresh. Returns which are seen, and the pinch if that is."""
        seen, closing = self.task.seen(pose), self._pinch(pose)
        free = (seen @ self.task.limbs) | (self._jaws & (closing is not None))
        if (afresh := ~(free & self._free)).any():
            self._solution, self._origin, self._goal = (
                np.where(afresh, rest, x) for x in (self._solution, self._origin, self._goal)
            )
            self._age = np.where(afresh, 0, self._age)
            if (afresh & free & ~self._jaws).any():
                self._robot.kinematics.move(self._solution)
                self.task.anchor(pose)
        self._free = free
        return seen, closing

    def _pinch(self, pose: Pose) -> float | None:
        if not self._jaws.any():
            return None
        thumb, index = (finger_points(pose, self._side, finger) for finger in ("Thumb", "Index"))
        return None if thumb is None or index is None else pinch(thumb, index)

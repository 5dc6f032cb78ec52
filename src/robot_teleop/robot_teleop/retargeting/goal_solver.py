"""Solves a pose for a robot's goal: IK for its limbs, a pinch for its gripper, and a blend at the start."""

import logging
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.geometry.easing import smoothstep
from pose_core.model.finger_bones import has_fingers
from pose_core.pose import Pose
from robot_teleop.description.clearance import Clearance, Workspace
from robot_teleop.description.maps import RobotMap
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.arm import ArmTask
from robot_teleop.retargeting.blocking import BlockingMonitor
from robot_teleop.retargeting.body import BodyTask
from robot_teleop.retargeting.driving_hand import DrivingHand
from robot_teleop.retargeting.hand import HandTask
from robot_teleop.retargeting.ik import Ik, Targets
from robot_teleop.retargeting.ik_restart import IkRestart
from robot_teleop.retargeting.task import Task
from robot_teleop.retargeting.unhooking import Unhooking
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
    """Solves one task after another, each with its own joints. A hand comes after the arm that carries it."""

    def __init__(self, robot: RobotModel, robot_map: RobotMap, settings: RobotSettings) -> None:
        self._robot = robot
        self.drivers = [DrivingHand(robot, robot_map, settings, part) for part in robot_map.manipulators]
        arms = [ArmTask(robot, robot_map, settings, driver) for driver in self.drivers if driver.part.tip]
        carriers: list[Task] = [BodyTask(robot, robot_map, settings)] if robot_map.body else [*arms]
        with_hands = (driver for driver in self.drivers if driver.part.hand)
        self.tasks = carriers + [HandTask(robot, *each) for each in zip(robot.hands, with_hands, strict=True)]
        self.tips = np.concatenate([task.tips for task in carriers or self.tasks])
        """The links whose speed and workspace are limited."""
        self.workspaces: dict[int, Workspace] = dict.fromkeys(self.tips.tolist(), robot_map.workspace)
        robot.kinematics.move(robot.home)
        self._is_relative = np.zeros(len(robot.names), bool)
        for arm in arms:
            home = robot.kinematics.positions[tip := int(arm.tips[0])]
            around = {axis: [at - WORKSPACE, at + WORKSPACE] for axis, at in zip("xyz", home, strict=True)}
            self.workspaces[tip] = around | robot_map.workspace | arm.driver.part.workspace
            self._is_relative |= arm.limbs[0]
        jaws = np.array([driver.jaws for driver in self.drivers], bool).reshape(-1, len(robot.names))
        self.grasps = jaws.any(0) | robot.fingers
        """The coordinates that an object may keep from their goal."""
        self.clearance = clearance = Clearance(robot, robot_map, self.workspaces, jaws)
        self.monitor = BlockingMonitor(robot, clearance)
        self._iks = {task: Ik(robot, clearance, task.damping) for task in self.tasks}
        self._restarts = {  # an arm must never swing round by itself
            task: IkRestart(robot, clearance, task.limbs) for task in self.tasks if not task.is_relative
        }
        self._warned_of_fingers = False

    def start(self, pose: Pose, position: Floats) -> None:
        """Takes this pose and this robot position as the start. The person's motion counts from here."""
        if self.grasps.any() and not has_fingers(pose) and not self._warned_of_fingers:
            self._warned_of_fingers = True
            log.warning("These poses have no fingers, so the robot's stay still. Track with hands on.")
        self._robot.kinematics.move(position)
        self.clearance.start()
        self.monitor.start(position)
        hands = (task for task in self.tasks if isinstance(task, HandTask))
        self._unhookings: dict[Task, Unhooking] = {
            task: Unhooking(self._robot, self.clearance, task.limbs) for task in hands
        }
        self._posture = np.where(self._is_relative, position, self._robot.home)
        self._solution = self._origin = self._goal = position
        self._age, self._free = np.zeros(len(position)), np.zeros(len(position), bool)
        self._engage(pose, position)

    def __call__(self, pose: Pose, rest: Floats, top_speed: Floats, seconds: float) -> Goal:
        """`rest` is where the robot would stop, and `seconds` have passed since the last pose."""
        solved = [
            (task, self._solve(task, pose, seen, top_speed, seconds) if seen.any() else None)
            for task, seen in zip(self.tasks, self._engage(pose, rest), strict=True)
        ]
        self.monitor.update(solved, rest, seconds)
        self._age = self._age + seconds
        share = np.where(self._is_relative, 1, smoothstep(np.minimum(self._age / BLEND, 1)))
        before, self._goal = self._goal, self._origin + share * (self._solution - self._origin)
        position = self._goal
        for task, targets in solved:
            if targets and task in self._unhookings:
                position = self._unhookings[task](targets, position, rest, seconds)
        return Goal(position, (position == self._goal) * (self._goal - before) / seconds, self._free)

    def _solve(self, task: Task, pose: Pose, seen: Flags, top_speed: Floats, seconds: float) -> Targets:
        own, ik = seen @ task.limbs, self._iks[task]
        targets = task.targets(pose, seen, self._solution)
        ik.confine(self._solution, top_speed * seconds * own)
        solution = ik(targets, self._solution, self._posture)
        if restart := self._restarts.get(task):
            anew, other = restart(targets, solution, own, seconds)
            solution = np.where(anew, other, solution)
            anew &= ~self._robot.fingers  # a blend would make them miss a pinch
            self._origin = np.where(anew, self._goal, self._origin)
            self._age = np.where(anew, 0, self._age)
        self._solution = np.where(own, solution.clip(self._robot.lower, self._robot.upper), self._solution)
        return targets

    def _engage(self, pose: Pose, rest: Floats) -> list[Flags]:
        """Limbs that were holding start afresh, and grippers get their goals. Returns which are seen."""
        changed = [driver.choose(pose) for driver in self.drivers]
        grips = [(each.jaws, grip) for each in self.drivers if (grip := each.grip(pose)) is not None]
        seen = [task.seen(pose) for task in self.tasks]
        own = [flags @ task.limbs for flags, task in zip(seen, self.tasks, strict=True)]
        free = np.any(own + [jaws for jaws, _ in grips], 0)
        if (afresh := ~(free & self._free) | any(changed)).any():
            self._solution, self._origin, self._goal = (
                np.where(afresh, rest, x) for x in (self._solution, self._origin, self._goal)
            )
            self._age = np.where(afresh, 0, self._age)
            for task, coordinates in zip(self.tasks, own, strict=True):
                if (afresh & coordinates).any():
                    self._robot.kinematics.move(self._solution)
                    task.anchor(pose)
        for jaws, grip in grips:
            self._solution = np.where(jaws, grip, self._solution)
        self._free = free
        return seen

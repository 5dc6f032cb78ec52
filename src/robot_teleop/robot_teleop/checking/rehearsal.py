"""Shows a simulated robot one posture after another, each until the robot has come to rest."""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_core.pose import Pose, Poses
from robot_teleop.retargeting.blocking import PERIOD
from robot_teleop.retargeting.goal_solver import BLEND
from robot_teleop.robot import Robot

STEP, LONGEST = 0.1, 6.0
"""Seconds between poses, and the most for one posture."""
AT_REST = 0.01
"""Radians by which no joint may have moved since the last look, for a robot to count as at rest."""


@dataclass(frozen=True, eq=False)
class Outcome:
    coordinates: Floats
    places: Floats
    """(links, 3)."""
    blocked: dict[str, str]
    """What holds each limb that cannot follow, by the limb's name."""


class Rehearsal:
    def __init__(self, robot: Robot, first: Pose) -> None:
        self.robot, self._now, self._first = robot, 0.0, first
        robot.update(Poses(0, (first,)), 0)
        robot.enable(0)
        self._x = robot.model.home
        self._play(first, BLEND)
        self.start = self._settle(first)

    def __call__(self, pose: Pose) -> Outcome:
        """From the first posture to this one, and back."""
        outcome = self._settle(pose)
        self._settle(self._first)
        return outcome

    def _settle(self, pose: Pose) -> Outcome:
        for _ in range(round(LONGEST / PERIOD)):
            before = self._x
            self._play(pose, PERIOD)
            if np.abs(self._x - before).max() < AT_REST:
                break
        kinematics = self.robot.model.kinematics
        kinematics.move(self._x)
        return Outcome(self._x, kinematics.positions, dict(self.robot.solver.monitor.blocked))

    def _play(self, pose: Pose, seconds: float) -> None:
        for _ in range(round(seconds / STEP)):
            self._now += STEP
            if command := self.robot.update(Poses(self._now, (pose,)), self._now):
                self._x = self.robot.model.leading(command.position)

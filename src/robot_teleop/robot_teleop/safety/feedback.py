"""What a robot reports of its own joints, and whether that is good enough to command it."""

from collections.abc import Mapping

import numpy as np

from pose_core.arrays import Floats
from robot_teleop.description.model import RobotModel

SILENCE = 0.5
"""Seconds for which a measured position counts."""
LAG = 0.25
"""Seconds at top speed by which a joint may trail its command."""
_STRAY, _OVERSTEP = 0.1, 0.02
"""Radians, or tenths of a metre: how far a joint may be from its command besides, and past its limit."""


class Feedback:
    def __init__(self, robot: RobotModel) -> None:
        self._robot = robot
        self._index = {name: index for index, name in enumerate(robot.names)}
        self._times = np.full(len(robot.names), -np.inf)
        self._unit = np.where(robot.slides, 0.1, 1.0)
        self.position = robot.home.copy()
        self.is_heard = False

    def add(self, positions: Mapping[str, float], now: float) -> None:
        """Any joints: an arm and its gripper often report apart, and other robots on the same topic."""
        for name, position in positions.items():
            if (index := self._index.get(name)) is not None:
                self.is_heard = True
                if np.isfinite(position):
                    self.position[index], self._times[index] = position, now

    def silence(self, now: float) -> str:
        """Each of these gives what is wrong, or nothing."""
        return self._fault(now - self._times > SILENCE, "joint_states has no fresh position for {}")

    def overstep(self) -> str:
        beyond = np.abs(self.position - self.position.clip(self._robot.lower, self._robot.upper))
        return self._fault(beyond > _OVERSTEP * self._unit, "the robot is outside the URDF's limits at {}")

    def straying(self, commanded: Floats, top_speed: Floats) -> str:
        """A robot that is blocked or switched off would later leap to where its commands had gone."""
        error = self.position - commanded
        endless = np.isinf(self._robot.upper) & ~self._robot.slides
        error = np.where(endless, (error + np.pi) % (2 * np.pi) - np.pi, error)
        strays = np.abs(error) > _STRAY * self._unit + LAG * top_speed
        return self._fault(strays, "the robot does not follow its commands at {}")

    def _fault(self, joints: Floats, words: str) -> str:
        names = [self._robot.names[index] for index in np.flatnonzero(joints)]
        return words.format(", ".join(names[:4]) + (" and more" if names[4:] else "")) if names else ""

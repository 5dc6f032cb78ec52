"""Compares the joint positions that a robot reports with those that it was sent."""

import math
from collections.abc import Mapping

import numpy as np

from pose_core.arrays import Flags, Floats
from robot_teleop.description.model import RobotModel
from robot_teleop.safety.trajectory_limiter import MotionState

TIMEOUT = 0.5
"""Seconds for which a measured position counts: five periods of joint_state_publisher's default."""
MAX_LAG = 0.25
"""Seconds by which a joint may trail its command. Chosen to leave room above a slow servo's 0.15."""
SETTLING_TIME = 2 * MAX_LAG
"""Seconds after its last command for which a robot is still watched."""
LEAD_TIME = 0.1
"""A command leads the measured position by at most the tolerance, plus so many seconds at top speed."""
_TOLERANCE, _LIMIT_MARGIN = 0.1, 0.02
"""Radians, or tenths of a metre: how far a joint may sag from its command, and stand past its limit."""


class Feedback:
    """Arrays have one value for each coordinate. A method that gives text gives a fault, or nothing."""

    def __init__(self, robot: RobotModel, top_speed: Floats, grasps: Flags) -> None:
        """`grasps` are the coordinates that an object may keep from their commands."""
        self._robot, self._grasps = robot, grasps
        self._index = {name: index for index, name in enumerate(robot.names)}
        self._times = np.full(len(robot.names), -np.inf)
        self._unit = np.where(robot.slides, 0.1, 1.0)
        self._is_continuous = np.isinf(robot.upper) & ~robot.slides
        self._lead = np.where(grasps, np.inf, _TOLERANCE * self._unit + LEAD_TIME * top_speed)
        self._sent: list[tuple[float, MotionState]] = []
        self.position = robot.home.copy()
        self._settled = np.full(len(robot.names), np.nan)  # where the last commands left the robot
        self.has_messages = False

    def add(self, positions: Mapping[str, float], now: float) -> None:
        """Takes any joints: an arm and its gripper often report apart, and other robots on the same topic."""
        for name, position in positions.items():
            if (index := self._index.get(name)) is not None:
                self.has_messages = True
                if math.isfinite(position):
                    self.position[index], self._times[index] = position, now
        if self.is_settling(now):
            self._settled = self.position.copy()

    def expect(self, state: MotionState, time: float) -> None:
        """Records that the robot was told to reach this state at this time, and then to brake."""
        measured = max(self._times.min(), time - TIMEOUT)
        recent = [sent for sent in self._sent[:-1] if sent[0] > measured - MAX_LAG]
        self._sent = [*recent, *self._sent[-1:], (time, state)]

    def forget(self) -> None:
        self._sent = []

    def is_settling(self, now: float) -> bool:
        """Whether the robot may still be on its way to where it was last sent, or be found blocked."""
        return bool(self._sent) and now < self._arrival() + SETTLING_TIME

    def reach(self, commanded: Floats) -> tuple[Floats, Floats]:
        """The lowest and the highest positions that may be commanded."""
        measured = self._unwrapped(commanded)
        return measured - self._lead, measured + self._lead

    def hold_position(self, commanded: Floats) -> Floats:
        """Where the robot is. Grasping joints keep their commands, so that nothing is dropped."""
        position = np.where(self._grasps, commanded, self._unwrapped(commanded))
        return position.clip(self._robot.lower, self._robot.upper)

    def start_position(self, commanded: Floats) -> Floats:
        """Where the robot is. A grasp that has not moved keeps its command, or the clutch would loosen it."""
        is_gripping = self._grasps & (np.abs(self.position - self._settled) < _LIMIT_MARGIN * self._unit)
        return np.where(is_gripping, commanded, self.position).clip(self._robot.lower, self._robot.upper)

    def staleness(self, now: float) -> str:
        return self._fault(now - self._times > TIMEOUT, "joint_states has no fresh position for {}")

    def limit_violation(self) -> str:
        beyond = np.abs(self.position - self.position.clip(self._robot.lower, self._robot.upper))
        return self._fault(
            beyond > _LIMIT_MARGIN * self._unit, "the robot is outside the URDF's limits at {}"
        )

    def following_error(self) -> str:
        """A joint has strayed if it is far from every position that was commanded within `MAX_LAG`."""
        recent = self._sent[-1:] if self._times.min() > self._arrival() + MAX_LAG else self._sent
        rest = recent[-1][1].rest
        path = np.array([rest, *(state.position for _, state in recent)])
        measured = self._unwrapped(rest)
        error = np.abs(measured - measured.clip(path.min(0), path.max(0)))
        strays = (error > _TOLERANCE * self._unit) & ~self._grasps
        return self._fault(strays, "the robot does not follow its commands at {}")

    def _arrival(self) -> float:
        time, state = self._sent[-1]
        return time + float(state.stop_times.max())

    def _unwrapped(self, commanded: Floats) -> Floats:
        """The measured positions, with each continuous joint in the turn that is nearest to its command."""
        turns = np.round((commanded - self.position) / math.tau)
        return self.position + math.tau * turns * self._is_continuous

    def _fault(self, joints: Flags, words: str) -> str:
        names = [self._robot.names[index] for index in np.flatnonzero(joints)]
        return words.format(", ".join(names[:4]) + (" and more" if names[4:] else "")) if names else ""

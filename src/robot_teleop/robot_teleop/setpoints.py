"""Plays commands as setpoints, for a controller that does not interpolate."""

import math

import numpy as np

from pose_core.arrays import Floats
from robot_teleop.command import Command
from robot_teleop.safety.feedback import SETTLING_TIME


class SetpointStream:
    """Samples the newest command through a slew-rate limiter.

    A host that is on time gets the trajectory itself. After a stall, the setpoint goes on from where it was
    and within the speed limit, where sampling alone would make it leap.
    """

    def __init__(self, period: float, speed: float = 1.0) -> None:
        """The host asks every `period` seconds. Setpoints use the share `speed` of each joint's top speed."""
        self.period, self._speed = period, speed
        self._command: Command | None = None
        self._start = self._asked = self.end = -math.inf
        """When the newest command's trajectory comes to rest."""
        self._position = np.zeros(0)

    def is_playing(self, now: float) -> bool:
        """The last setpoint is repeated while the robot settles, in case some are lost."""
        return now < self.end + SETTLING_TIME

    def follow(self, command: Command, now: float) -> None:
        """Takes a command whose trajectory began at `now`."""
        if self._command and self.is_playing(now):
            # The two differ only if the stage has started anew, from where the robot was measured.
            self._position = self._position + command.sample(0) - self._command.sample(now - self._start)
        else:
            self._position, self._asked = command.sample(0), now
        self._command, self._start, self.end = command, now, now + command.times[-1]

    def next(self, now: float) -> Floats | None:
        """The position of every joint, or None while there is nothing to send."""
        if not (self._command and self.is_playing(now)):
            return None
        step = self._command.sample(now - self._start) - self._position
        # A step may make up for one period that was missed, and no more.
        allowed = self._speed * self._command.top_speed * min(now - self._asked, 2 * self.period)
        self._position, self._asked = self._position + step.clip(-allowed, allowed), now
        return self._position

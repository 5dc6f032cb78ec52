"""A dead-man switch: a held button enables a robot, or a request does where there is no such button."""

import logging
from collections.abc import Sequence
from typing import Protocol

from pose_core.errors import PoseError

log = logging.getLogger(__name__)


class Stoppable(Protocol):
    def enable(self, now: float) -> None: ...

    def stop(self, reason: str) -> None: ...


class DeadMan:
    """Each press enables the robot afresh, which makes the button a clutch too."""

    def __init__(self, robot: Stoppable, button: int, timeout: float) -> None:
        """A `button` below zero is none. `timeout` is the seconds for which the joystick may be silent."""
        self._robot, self.button, self._timeout = robot, button, timeout
        self._was_up = False  # a button that is down from the start, or taped down, enables nothing
        self._received: float | None = None

    def on_joy(self, buttons: Sequence[int], now: float) -> None:
        if self.button < 0:
            return
        self.check(now)
        exists = self.button < len(buttons)
        down = exists and bool(buttons[self.button])
        if not down:
            self._robot.stop("the dead-man button is up" if exists else f"Joy has no button {self.button}")
        elif self._was_up:
            try:
                self._robot.enable(now)
            except PoseError as error:
                log.warning("%s", error)
        self._was_up, self._received = exists and not down, now

    def check(self, now: float) -> None:
        if self._received is not None and now - self._received > self._timeout:
            self._robot.stop("the joystick fell silent")

    def request(self, enable: bool, now: float) -> None:
        """A request can always stop the robot. It enables it only if no joystick has sent a message."""
        if not enable:
            self._robot.stop("it was disabled")
        elif self._received is None:
            self._robot.enable(now)
        else:
            raise PoseError(f"Not enabled: there is a joystick. Hold its button {self.button}.")

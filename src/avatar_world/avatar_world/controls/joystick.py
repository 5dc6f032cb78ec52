"""The stage that makes one person a joystick for robots and games, which lets go when they are lost."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace

from avatar_world.controls.controller import Controller
from avatar_world.controls.controls import PersonControls
from pose_core.errors import PoseError
from pose_core.pose import Poses
from robot_teleop.safety.watchdog import REPEATS, Watchdog
from robot_teleop.settings import WatchdogSettings

_NEUTRAL = PersonControls(-1)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Signal:
    axes: tuple[float, float]
    """Left and forward, from -1 to 1, as a gamepad's left stick."""
    buttons: tuple[bool, ...]
    gestures: tuple[str, ...]
    velocity: tuple[float, float] | None
    """Metres a second forward, and radians a second to the left. None when nothing may be sent."""


class Joystick:
    """Every `now` is in seconds of one clock that never stops or jumps. It need not be the stamps' clock."""

    def __init__(self, controller: Controller, watchdog: WatchdogSettings, person: int = -1) -> None:
        self._controller = controller
        self._watchdog = Watchdog(watchdog, person, self._on_loss)
        self._controls = _NEUTRAL
        self._neutrals_due = self._zeros_due = 0
        self.is_enabled = False
        """Whether it gives a velocity. Axes, buttons and gestures need no enabling."""

    def enable(self, now: float) -> None:
        """Raises PoseError with what stands in the way."""
        self._watchdog.check(now)
        if not self.is_enabled:
            if self._watchdog.operator is None:
                self._watchdog.start(now)
            self.is_enabled = True
            log.info("cmd_vel follows person %d.", self._watchdog.operator)

    def stop(self, reason: str) -> None:
        """The next `tick` or `update` gives a velocity of zero."""
        if self.is_enabled:
            self.is_enabled, self._zeros_due = False, REPEATS
            log.warning("cmd_vel is zero until it is enabled again, since %s.", reason)

    def release(self, reason: str) -> None:
        """Stop, and let go of the axes and buttons too."""
        self._watchdog.stop(reason)

    def update(self, poses: Poses, now: float, delay: float = 0.0) -> Signal:
        """Take poses that were captured `delay` seconds ago. A person who is only guessed is lost."""
        in_view = replace(poses, people=tuple(pose for pose in poses.people if pose.seen[0]))
        if pose := self._watchdog.update(in_view, now, delay):
            self._controls = self._controller(Poses(poses.stamp, (pose,))).of(pose.person)
        elif self._watchdog.operator is None:
            with suppress(PoseError):
                self._watchdog.start(now)
        return self._signal(tuple(gesture.label for gesture in self._controls.gestures if pose))

    def tick(self, now: float) -> Signal | None:
        """A signal for a while after a loss or a stop, when poses may not come. Otherwise nothing."""
        self._watchdog.check(now)
        return self._signal(()) if self._neutrals_due or self._zeros_due else None

    def _on_loss(self, reason: str) -> None:
        self._controls, self._neutrals_due = _NEUTRAL, REPEATS
        self.stop(reason)

    def _signal(self, gestures: tuple[str, ...]) -> Signal:
        controls, bindings = self._controls, self._controller.bindings
        velocity = (0.0, 0.0) if self._zeros_due else None
        if self.is_enabled:
            velocity = controls.walk * bindings.speed, controls.turn * bindings.turn_speed
        self._neutrals_due, self._zeros_due = max(self._neutrals_due - 1, 0), max(self._zeros_due - 1, 0)
        buttons = tuple(button in controls.held for button in bindings.buttons)
        return Signal((controls.turn, controls.walk), buttons, gestures, velocity)

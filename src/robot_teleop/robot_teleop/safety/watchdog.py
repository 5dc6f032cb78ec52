"""Who is in command of a robot, for as long as fresh poses of them keep coming."""

import math
from collections.abc import Callable

import numpy as np

from pose_core.errors import PoseError
from pose_core.pose import Pose, Poses
from robot_teleop.settings import WatchdogSettings

TICK = 0.02
"""The most seconds that a host may leave between checks."""


class Watchdog:
    """Every `now` is in seconds of one clock that never stops or jumps. It need not be the stamps' clock."""

    def __init__(self, settings: WatchdogSettings, wanted: int, on_stop: Callable[[str], None]) -> None:
        """`wanted` is a person's id, or -1 for anybody. `on_stop` is told why a turn has ended."""
        self._settings, self._wanted, self._on_stop = settings, wanted, on_stop
        self._poses, self._received, self._delay = Poses(-math.inf, ()), -math.inf, 0.0
        self.operator: int | None = None
        """The person in command, if anybody is."""
        self.interval = math.inf
        """Seconds between the last two stamps."""

    def start(self, now: float, fault: str = "") -> Pose:
        """Put the wanted person in command. Raises PoseError with what stands in the way, such as `fault`."""
        pose, fault = _find(self._poses, self._wanted), self._staleness(now) or fault
        if fault or pose is None:
            absent = "nobody is tracked" if self._wanted < 0 else f"person {self._wanted} is not tracked"
            raise PoseError(f"Not enabled: {fault or absent}. Mend that, and enable again.")
        self.operator = pose.person
        return pose

    def stop(self, reason: str) -> None:
        if self.operator is not None:
            self.operator = None
            self._on_stop(reason)

    def check(self, now: float) -> None:
        if fault := self._staleness(now):
            self.stop(fault)

    def see(self, poses: Poses, now: float, delay: float) -> Pose | None:
        """Take poses that were captured `delay` seconds ago, and give the operator's if it is fresh."""
        self.check(now)  # before these count as fresh: after a gap, only `start` goes on
        self._delay, interval = delay, poses.stamp - self._poses.stamp
        pose = None if self.operator is None else _find(poses, self.operator)
        if pose is None:
            self.stop("the person changed" if poses.people else "tracking is lost")
        elif (last := _find(self._poses, pose.person)) and has_leapt(last, pose, interval):
            self.stop("the person leapt, so it is somebody else or the cameras' world has changed")
            pose = None
        # A pose that is late, or says nothing new, does not put the watchdog off.
        if not abs(delay) <= self._settings.max_delay or interval == 0 or (pose and interval < 0):
            return None
        self._poses, self._received, self.interval = poses, now, interval
        return pose

    def _staleness(self, now: float) -> str:
        if now - self._received <= self._settings.stale_after:
            return ""
        if abs(self._delay) > self._settings.max_delay:
            return f"poses arrive {self._delay:.3g} s after their stamps, which max_delay does not allow"
        return f"no new pose came for {self._settings.stale_after:g} s"


def has_leapt(before: Pose, after: Pose, seconds: float) -> bool:
    """Whether the hips have gone further than a sprint and the worst jitter could take them."""
    return bool(np.linalg.norm(after.translations[0] - before.translations[0]) > 0.25 + 6 * abs(seconds))


def _find(poses: Poses, person: int) -> Pose | None:
    """That person, or for -1 anybody, if all their numbers are finite."""
    pose = next((pose for pose in poses.people if person in (-1, pose.person)), None)
    return pose if pose and np.isfinite(pose.translations.sum() + pose.rotations.sum()) else None

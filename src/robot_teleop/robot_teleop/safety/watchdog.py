"""A watchdog on the poses: one operator is in command for as long as their poses are fresh and continuous."""

import math
from collections.abc import Callable

import numpy as np

from pose_core.errors import PoseError
from pose_core.pose import Pose, Poses
from robot_teleop.settings import WatchdogSettings

TICK = 0.02
"""The most seconds that a host may leave between checks."""
REPEATS = 10
"""How many messages tell of a stop that must arrive, in case some are lost."""


class Watchdog:
    """Every `now` is in seconds of one clock that never stops or jumps. It need not be the stamps' clock."""

    def __init__(self, settings: WatchdogSettings, wanted: int, on_stop: Callable[[str], None]) -> None:
        """`wanted` is a person's id, or -1 for anybody. `on_stop` is told why the operator lost command."""
        self._settings, self._wanted, self._on_stop = settings, wanted, on_stop
        self._poses, self._received, self._delay = Poses(-math.inf, ()), -math.inf, 0.0
        self._seen = -math.inf  # when any bone of the operator was last seen, and not only guessed
        self.operator: int | None = None
        """The id of the person in command, if anybody is."""
        self.interval = math.inf
        """Seconds between the last two stamps, and at most `stale_after`."""

    def start(self, now: float, fault: str = "") -> Pose:
        """Puts the wanted person in command. Raises PoseError with what prevents that, such as `fault`."""
        pose, fault = _find(self._poses, self._wanted), self._staleness(now) or fault
        if fault or pose is None or not pose.seen.any():
            absent = "nobody is tracked" if self._wanted < 0 else f"person {self._wanted} is not tracked"
            raise PoseError(f"Not enabled: {fault or absent}. Mend that, and enable again.")
        self.operator, self._seen = pose.person, self._received
        return pose

    def stop(self, reason: str) -> None:
        if self.operator is not None:
            self.operator = None
            self._on_stop(reason)

    def check(self, now: float) -> None:
        if fault := self._staleness(now):
            self.stop(fault)
        elif now - self._seen > self._settings.stale_after:
            self.stop("tracking is lost")

    def update(self, poses: Poses, now: float, delay: float) -> Pose | None:
        """Takes poses that were captured `delay` seconds ago. Gives the operator's, if it may be followed."""
        self.check(now)  # before these count as fresh: after a gap, only `start` goes on
        self._delay, interval = delay, poses.stamp - self._poses.stamp
        pose = None if self.operator is None else _find(poses, self.operator)
        if pose is None:
            self.stop("the person changed" if poses.people else "tracking is lost")
        elif (last := _find(self._poses, pose.person)) and (fault := discontinuity(last, pose, interval)):
            self.stop(fault)
        if not abs(delay) <= self._settings.max_delay or interval == 0:  # late and repeated poses are no news
            return None
        if interval < 0:
            self.stop("the poses' clock ran back")
        self._poses, self._received = poses, now
        if pose and pose.seen.any():
            self._seen = now
        self.interval = min(interval, self._settings.stale_after)
        return None if self.operator is None else pose

    def _staleness(self, now: float) -> str:
        if now - self._received <= self._settings.stale_after:
            return ""
        if abs(self._delay) > self._settings.max_delay:
            return f"poses arrive {self._delay:.3g} s after their stamps, which max_delay does not allow"
        return f"no new pose came for {self._settings.stale_after:g} s"


def discontinuity(before: Pose, after: Pose, seconds: float) -> str:
    """Says why the change between two poses of one person is no motion. Gives nothing if it may be one."""
    if after.epoch != before.epoch:
        return "the fit started again"
    moves = [after.translations[0] - before.translations[0]]
    if not after.seen[0]:  # a lone hand moves while the hips of its stand-in body stay put
        hands = (bone for bone in ("leftHand", "rightHand") if _sees(before, bone) and _sees(after, bone))
        moves += [after.position(bone) - before.position(bone) for bone in hands]
    # The limit is the worst jitter of the hips in metres, plus a sprint in metres a second.
    if np.linalg.norm(moves, axis=1).max() > 0.25 + 6 * abs(seconds):
        return "the person leapt, so it is somebody else or the cameras' world has changed"
    return ""


def _sees(pose: Pose, bone: str) -> bool:
    return bone in pose.bones and bool(pose.seen[pose.bones.index(bone)])


def _find(poses: Poses, person: int) -> Pose | None:
    """That person, or for -1 anybody, if all their numbers are finite."""
    pose = next((pose for pose in poses.people if person in (-1, pose.person)), None)
    return pose if pose and np.isfinite(pose.translations.sum() + pose.rotations.sum()) else None

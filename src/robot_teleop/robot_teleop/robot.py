"""The robot stage: poses in, commands out, but only while it is enabled and all is well."""

import logging
import math
from collections.abc import Mapping

import numpy as np

from pose_core.pose import Poses
from robot_teleop.command import Command, command
from robot_teleop.description.maps import RobotMap
from robot_teleop.description.model import RobotModel
from robot_teleop.description.urdf import Urdf
from robot_teleop.retargeting.goal_solver import GoalSolver
from robot_teleop.safety.feedback import Feedback
from robot_teleop.safety.trajectory_limiter import MotionState, TrajectoryLimiter
from robot_teleop.safety.watchdog import Watchdog
from robot_teleop.settings import RobotSettings, WatchdogSettings

LEAD = 0.05
"""Seconds by which poses that come in a burst may put the robot ahead of real time."""

log = logging.getLogger(__name__)


class Robot:
    """Every `now` is in seconds of one clock that never stops or jumps. It need not be the stamps' clock."""

    def __init__(
        self,
        urdf: Urdf,
        robot_map: RobotMap,
        settings: RobotSettings,
        watchdog: WatchdogSettings,
        imagined: bool = False,
    ) -> None:
        """An `imagined` robot is where it was last sent, until it hears of a real one."""
        self.model = model = RobotModel(urdf, robot_map)
        self._watchdog = Watchdog(watchdog, settings.person, self._on_stop)
        self._longest_step, self._imagined = watchdog.stale_after, imagined
        self._goal_solver = GoalSolver(model, robot_map, settings)
        self._limiter = TrajectoryLimiter(
            model,
            self._goal_solver.clearance,
            self._goal_solver.task.tips,
            settings.speed,
            settings.acceleration or robot_map.acceleration,
            settings.tip_speed or robot_map.tip_speed,
        )
        self._feedback = Feedback(model)
        self._motion, self._clock = MotionState.at_rest(model.home), -math.inf
        self._is_stopping = False

    @property
    def operator(self) -> int | None:
        """The person whom it follows, or None while it is not enabled."""
        return self._watchdog.operator

    def measure(self, positions: Mapping[str, float], now: float) -> None:
        self._feedback.add(positions, now)

    def enable(self, now: float) -> None:
        """Start to follow, from the measured state. Raises PoseError with what stands in the way."""
        if self.operator is not None:
            return
        fault = "the robot is still stopping" if self._is_stopping else ""
        if self._is_real:
            fault = fault or self._feedback.silence(now) or self._feedback.overstep()
        pose = self._watchdog.start(now, fault)
        position = self._feedback.position if self._is_real else self._motion.position
        self._motion, self._clock = (
            MotionState.at_rest(position.clip(self.model.lower, self.model.upper)),
            now,
        )
        self._goal_solver.start(pose, self._motion.position)
        log.info("The robot follows person %d.", pose.person)

    def stop(self, reason: str) -> None:
        """The next `tick` or `see` gives the hold."""
        self._watchdog.stop(reason)

    def see(self, poses: Poses, now: float, delay: float = 0.0) -> Command | None:
        """Take poses that were captured `delay` seconds ago."""
        self._watch(now)
        pose, interval = self._watchdog.see(poses, now, delay), self._watchdog.interval
        if pose is None:
            return self._hold(now)
        goal = self._goal_solver(pose, self._motion.rest, self._limiter.top_speed, interval)
        seconds = max(min(interval, self._longest_step, now + LEAD - self._clock), 1e-6)
        self._clock = max(self._clock + seconds, now)
        self._motion = self._limiter.step(self._motion, goal.position, goal.velocity, goal.free, seconds)
        return command(self.model, self._motion, seconds if goal.free.any() else None)

    def tick(self, now: float) -> Command | None:
        """A hold, from when the robot is stopped until it is at rest. Otherwise nothing."""
        self._watch(now)
        return self._hold(now)

    @property
    def _is_real(self) -> bool:
        return self._feedback.is_heard or not self._imagined

    def _on_stop(self, reason: str) -> None:
        self._is_stopping = True
        log.warning("The robot holds, since %s.", reason)

    def _watch(self, now: float) -> None:
        self._watchdog.check(now)
        if self.operator is not None and self._is_real:
            top_speed = np.where(self._goal_solver.grasps, np.inf, self._limiter.top_speed)
            fault = self._feedback.silence(now) or self._feedback.straying(self._motion.position, top_speed)
            if fault:
                self.stop(fault)

    def _hold(self, now: float) -> Command | None:
        if not self._is_stopping:
            return None
        self._motion = self._motion.braked(max(now - self._clock, 0))
        self._clock, self._is_stopping = max(now, self._clock), bool(self._motion.stop_times.any())
        return command(self.model, self._motion, None)

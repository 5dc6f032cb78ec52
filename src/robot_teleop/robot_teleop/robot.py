"""The robot stage: poses in, commands out, but only while it is enabled and no fault is found."""

import logging
import math
from collections.abc import Mapping

from pose_core.arrays import Floats
from pose_core.pose import Poses
from robot_teleop.command import MIN_STEP, Command, CommandStream
from robot_teleop.description.maps import RobotMap
from robot_teleop.description.model import RobotModel
from robot_teleop.description.urdf import Urdf
from robot_teleop.retargeting.goal_solver import GoalSolver
from robot_teleop.safety.feedback import Feedback
from robot_teleop.safety.trajectory_limiter import TrajectoryLimiter
from robot_teleop.safety.watchdog import REPEATS, TICK, Watchdog
from robot_teleop.settings import RobotSettings, WatchdogSettings

LONGEST_STEP = WatchdogSettings().stale_after
"""Seconds. A hold first lets a step run out, so a real robot gets no longer one, however rare poses are."""

log = logging.getLogger(__name__)


class Robot:
    """A pose passes the watchdog, the goal solver, the limiter and the command stream, in this order.

    Every `now` is in seconds of one clock that never stops or jumps. It need not be the stamps' clock.
    """

    def __init__(
        self,
        urdf: Urdf,
        robot_map: RobotMap,
        settings: RobotSettings,
        watchdog: WatchdogSettings,
        simulated: bool = False,
    ) -> None:
        """A `simulated` robot is where it was last sent, until a real one reports its joints."""
        self.model = model = RobotModel(urdf, robot_map)
        self._simulated = simulated
        self._watchdog = Watchdog(watchdog, settings.person, self._on_stop)
        self.solver = solver = GoalSolver(model, robot_map, settings)
        self._limiter = TrajectoryLimiter(
            model,
            solver.clearance,
            solver.tips,
            settings.speed or model.speed_share,
            settings.acceleration or model.acceleration,
            settings.tip_speed or model.tip_speed,
        )
        self._feedback = Feedback(model, self._limiter.top_speed, solver.grasps)
        self._start_stream(model.home, -math.inf)
        self._is_stopping = False

    @property
    def operator(self) -> int | None:
        """The id of the person whom the robot follows, or None while it is not enabled."""
        return self._watchdog.operator

    @property
    def blocked(self) -> str:
        """While the robot follows: which of its parts cannot, and what holds them. Otherwise nothing."""
        return "" if self.operator is None else " ".join(self.solver.monitor.sentences)

    def measure(self, positions: Mapping[str, float], now: float) -> None:
        self._feedback.add(positions, now)

    def enable(self, now: float) -> None:
        """Starts to follow, from where the robot is. Raises PoseError with what prevents that."""
        if self.operator is not None:
            return
        feedback, position = self._feedback, self._stream.end.position
        fault = "the robot is still stopping" if self._is_stopping else ""
        if self._is_real:
            fault = fault or feedback.staleness(now) or feedback.limit_violation()
            if (
                not feedback.is_settling(now) or feedback.following_error()
            ):  # else the last command still stands
                position = feedback.start_position(position)
        pose = self._watchdog.start(now, fault)
        self._start_stream(position, now)
        feedback.expect(self._stream.end, now)
        self.solver.start(pose, position)
        log.info("The robot follows person %d.", pose.person)

    def stop(self, reason: str) -> None:
        """The next `tick` or `update` gives the hold."""
        self._watchdog.stop(reason)

    def update(self, poses: Poses, now: float, delay: float = 0.0) -> Command | None:
        """Takes poses that were captured `delay` seconds ago."""
        self._check(now)
        pose = self._watchdog.update(poses, now, delay)
        if pose is None:
            return self._hold(now)
        stream, interval = self._stream, self._watchdog.interval
        goal = self.solver(pose, stream.end.rest, self._limiter.top_speed, interval)
        # A real robot begins this step now. A simulated one has made it since the last pose.
        start, step = (now, min(interval, LONGEST_STEP)) if self._is_real else (now - interval, interval)
        stream.advance(start)
        # Early poses get shorter steps. So a burst neither speeds the robot up nor leaves it behind.
        seconds = max(step - stream.backlog / 2, MIN_STEP)
        reach = self._feedback.reach(stream.end.position) if self._is_real else (-math.inf, math.inf)
        stream.append(self._limiter.step(stream.end, goal, reach, seconds), seconds)
        self._feedback.expect(stream.end, start + stream.backlog)
        return stream.command(not goal.free.any(), interval)

    def tick(self, now: float) -> Command | None:
        """Gives a hold from when the robot is stopped until it is at rest, and otherwise nothing."""
        self._check(now)
        return self._hold(now)

    @property
    def _is_real(self) -> bool:
        return self._feedback.has_messages or not self._simulated

    def _start_stream(self, position: Floats, now: float) -> None:
        self._stream = CommandStream(self.model, self._limiter.top_speed, position, now)

    def _on_stop(self, reason: str) -> None:
        self._is_stopping = True
        log.warning("The robot holds, since %s.", reason)

    def _check(self, now: float) -> None:
        """A robot is watched until it has settled, since a blocked one would leap when it comes free."""
        self._watchdog.check(now)
        if not self._is_real or (self.operator is None and not self._feedback.is_settling(now)):
            return
        if fault := self._feedback.staleness(now):
            self.stop(fault)
        elif fault := self._feedback.following_error():
            self.stop(fault)
            self._start_stream(self._feedback.hold_position(self._stream.end.rest), now)
            self._stream.append(self._stream.end, REPEATS * TICK)
            self._feedback.forget()  # or a robot that sags would be sent lower again and again
            if not self._is_stopping:
                self._on_stop(fault)

    def _hold(self, now: float) -> Command | None:
        if not self._is_stopping:
            return None
        stream = self._stream
        stream.advance(now)
        if self._feedback.is_settling(now):
            self._feedback.expect(stream.end, now + stream.backlog)
        self._is_stopping = bool(stream.backlog or stream.end.stop_times.any())
        return stream.command(is_hold=True)

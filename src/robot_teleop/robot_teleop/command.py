"""Commands for a trajectory controller, each of which continues the one before."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from robot_teleop.description.model import RobotModel
from robot_teleop.safety.trajectory_limiter import MotionState

MIN_DURATION = 0.02
"""Seconds that a trajectory lasts even at rest: two cycles at ros2_control's default of 100 Hz."""
MIN_STEP = 1e-6
"""Seconds. Points stay this far apart, because a controller refuses two with the same time."""


@dataclass(frozen=True, eq=False)
class Command:
    """A target, and a short trajectory through it to rest. Columns are the URDF's moving joints."""

    position: Floats
    velocity: Floats
    times: Floats
    """(points,) seconds from now. The first is zero."""
    path_positions: Floats
    path_velocities: Floats
    """(points, joints). The last row is zero."""
    is_hold: bool
    """Whether the trajectory only brings the robot to rest."""
    top_speed: Floats

    def sample(self, time: float) -> Floats:
        """The positions `time` seconds into the trajectory, as a trajectory controller would play it."""
        end = int(np.searchsorted(self.times, time, "right"))
        if end == len(self.times):
            return self.path_positions[-1]
        points, start = slice(end - 1, end + 1), self.times[end - 1]
        path = self.path_positions[points], self.path_velocities[points]
        return _interpolate(*path, self.times[end] - start, time - start)[0]


class CommandStream:
    """Splices steps into the trajectory that the controller is playing.

    By default, joint_trajectory_controller goes from the measured state to a trajectory's first point, so
    a robot that lags is told to catch up at any speed. Each trajectory therefore begins at time zero, with
    the state that the previous one has reached by then. The controller's own start state is never used.
    """

    def __init__(self, robot: RobotModel, top_speed: Floats, position: Floats, now: float) -> None:
        """Begins at rest. `top_speed` and `position` have one value for each coordinate."""
        self._robot, self._top_speed, self._target = robot, top_speed, position
        self._points = [(now, MotionState.at_rest(position))]

    @property
    def end(self) -> MotionState:
        """The state after the last step. From there the robot brakes."""
        return self._points[-1][1]

    @property
    def backlog(self) -> float:
        """The seconds of steps that are still to be played."""
        return self._points[-1][0] - self._points[0][0]

    def advance(self, now: float) -> None:
        """Drops what the controller has played by now. If the steps have run out, it has begun to brake."""
        while self._points[1:] and self._points[1][0] < now + MIN_STEP:
            del self._points[0]
        start, state = self._points[0]
        if now > start and self._points[1:]:
            time, following = self._points[1]
            path = (state.position, following.position), (state.velocity, following.velocity)
            reached = _interpolate(*path, time - start, now - start)
            self._points[0] = now, MotionState(*reached, state.stop_times)
        elif now > start:
            self._points[0] = now, state.braked(now - start)

    def append(self, state: MotionState, seconds: float) -> None:
        self._points.append((self._points[-1][0] + seconds, state))

    def command(self, is_hold: bool, interval: float = math.inf) -> Command:
        """The steps and then the braking. `interval` is the seconds between this target and the last one."""
        # The target makes up for a late step gradually, so that it keeps the speed limit by its stamps too.
        change = self.end.position - self._target
        excess = (np.abs(change) / self._top_speed).max() / interval
        self._target = self._target + change / excess if excess > 1 else self.end.position
        # A point stands wherever a joint comes to rest, or the controller's spline would overshoot there.
        stops = np.unique(np.ceil(self.end.stop_times * 1000) / 1000)
        stops = stops[stops > 0] if stops.any() or self.backlog else np.array([MIN_DURATION])
        times = [time - self._points[0][0] for time, _ in self._points]
        path = [state for _, state in self._points] + [self.end.braked(time + 1e-9) for time in stops]
        return Command(
            self._robot.positions(self._target),
            self._robot.coupling @ self.end.velocity,
            np.concatenate([times, self.backlog + stops]),
            self._robot.positions(np.array([state.position for state in path])),
            np.array([state.velocity for state in path]) @ self._robot.coupling.T,
            is_hold,
            np.abs(self._robot.coupling) @ self._top_speed,
        )


def _interpolate(
    positions: Iterable[Floats], velocities: Iterable[Floats], duration: float, time: float
) -> tuple[Floats, Floats]:
    """Cubic Hermite interpolation, as the controller does it between two points `duration` seconds apart."""
    (start, end), (first, last) = positions, velocities
    share, slope = time / duration, (end - start) / duration
    square, cube = 3 * slope - 2 * first - last, first + last - 2 * slope
    position = start + time * (first + share * (square + share * cube))
    return position, first + share * (2 * square + 3 * share * cube)

"""A model of ros2_controllers' joint_trajectory_controller, and of a robot that lags behind it.

It follows `JointTrajectoryController::update`, `validate_trajectory_msg` and `Trajectory::sample`, for
position commands and messages with a zero stamp. Those are alike in Jazzy (ed360c97d) and Rolling
(94e74de35), except that Rolling can blend a new trajectory into the running one.
"""

from collections import deque

import numpy as np

from pose_core.pose import Poses
from pose_ros.codecs.joints import encode_trajectory
from tests.support.robot.robots import RATE, t_pose
from tests.support.ros.probe import TYPES


def hermite(start, end, time):
    """Each point is (time, positions, velocities)."""
    (t0, p0, v0), (t1, p1, v1) = start, end
    t, span = time - t0, t1 - t0
    c2 = (3 * (p1 - p0) - (2 * v0 + v1) * span) / span**2
    c3 = (2 * (p0 - p1) + (v0 + v1) * span) / span**3
    return p0 + v0 * t + c2 * t**2 + c3 * t**3, v0 + 2 * c2 * t + 3 * c3 * t**2


class TrajectoryController:
    def __init__(self, position, period, from_desired_state=False, blends=False, splines=True):
        """The flags: interpolate_from_desired_state, allow_trajectory_replacement, interpolation_method."""
        self.period = period
        self._from_desired_state, self._blends, self._splines = from_desired_state, blends, splines
        self._commanded = 0.0, position, np.zeros_like(position)
        self._message, self._points = None, []

    def receive(self, message):
        """Takes a JointTrajectory. Only the newest one before an update counts."""
        points = [
            (p.time_from_start.sec + p.time_from_start.nanosec / 1e9, p.positions, p.velocities)
            for p in message.points
        ]
        assert not (message.header.stamp.sec or message.header.stamp.nanosec)
        assert (np.diff([point[0] for point in points]) > 0).all(), "refused: times do not increase"
        assert np.abs(points[-1][2]).max() <= np.finfo(np.float32).eps, "refused: it does not end at rest"
        self._message = points

    def update(self, time, position, velocity):
        """Takes the measured state. Gives the position and velocity to command for the next cycle."""
        if self._message:
            points = [(time + offset, *state) for offset, *state in self._message]
            if self._blends and self._points and points[0][0] > time:
                points.insert(0, (time, *self._sample(self._commanded[0])))
            before = self._commanded if self._from_desired_state else (time, position, velocity)
            self._message, self._points = None, [before, *points]
        state = self._sample(time + self.period) if self._points else self._commanded[1:]
        self._commanded = time, *state
        return state

    def _sample(self, time):
        for index, (start, end) in enumerate(zip(self._points, self._points[1:], strict=False)):
            if time < end[0]:
                return hermite(start, end, time) if self._splines else (end if index else start)[1:]
        return self._points[-1][1:]


class LaggingRobot:
    """Its joints reach each command `lag` seconds later, unless it is blocked."""

    def __init__(self, position, period, lag):
        count = round(lag / period) + 1
        self._commands, self._period = deque([position] * count, count), period
        self.position, self.velocity, self.is_blocked = position, np.zeros_like(position), False

    def write(self, command):
        self._commands.append(command)
        position = self.position if self.is_blocked else self._commands[0]
        self.position, self.velocity = position, (position - self.position) / self._period


class ControlLoop:
    """The robot stage, the controller and a robot, in simulated time. Every cycle is recorded."""

    def __init__(self, robot, lag=0.0, rate=500, jitter=0.0, **settings):
        """Poses come at 30 Hz and up to `jitter` seconds late. Ticks and joint states come at 50 Hz."""
        home = robot.model.positions(robot.model.home)
        self.robot, self.plant = robot, LaggingRobot(home, 1 / rate, lag)
        self.controller = TrajectoryController(home, 1 / rate, **settings)
        self.now, self._rate, self._cycle, self._frame = 0.0, rate, 0, 0
        self._jitter, self._late, self._random = jitter, 0.0, np.random.default_rng(0)
        self.sent, self.targets, self.commanded, self.speeds, self.measured = [], [], [], [], []
        self.run(t_pose(), 0.1)
        robot.enable(self.now)

    def run(self, pose_at, seconds):
        """`pose_at` takes the time, or is one pose."""
        for _ in range(round(seconds * self._rate)):
            self._cycle += 1
            self.now = self._cycle / self._rate
            while (arrival := (stamp := self._frame / RATE) + self._late) <= self.now:
                pose = pose_at(stamp) if callable(pose_at) else pose_at
                if command := self._send(self.robot.update(Poses(stamp, (pose,)), arrival, self._late)):
                    self.targets.append(command.position)
                self._frame += 1
                self._late = max(self._random.uniform(0, self._jitter), self._late - 1 / RATE)
            if self._cycle % (self._rate // 50) == 0:
                self.robot.measure(
                    dict(zip(self.robot.model.joints, self.plant.position, strict=True)), self.now
                )
                self._send(self.robot.tick(self.now))
            position, velocity = self.controller.update(self.now, self.plant.position, self.plant.velocity)
            self.commanded.append(position)
            self.speeds.append(np.abs(velocity))
            self.measured.append(self.plant.position)
            self.plant.write(position)

    def _send(self, command):
        if command:
            self.sent.append(command)
            path = command.times, command.path_positions, command.path_velocities
            self.controller.receive(encode_trajectory(TYPES, self.robot.model.joints, *path))
        return command

"""Moves a robot towards a goal, and never into a state from which it could not stop within every limit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from pose_core.solver import BoundedSolver, NormalEquations
from robot_teleop.description.clearance import Clearance
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.ik import PINNED

LONGEST_STOP = 0.25
"""Seconds. No joint goes so fast that it would need longer."""
_HEADROOM = 0.97
"""The share of the tip speed to aim for, since a tip's lever changes during a step."""


@dataclass(frozen=True, eq=False)
class MotionState:
    """A robot's state, and how it comes to rest from there if it hears no more."""

    position: Floats
    velocity: Floats
    stop_times: Floats
    """The seconds in which each coordinate slows evenly to rest."""

    @classmethod
    def at_rest(cls, position: Floats) -> "MotionState":
        return cls(position, np.zeros(len(position)), np.zeros(len(position)))

    @cached_property
    def rest(self) -> Floats:
        return self.position + self.velocity * self.stop_times / 2

    def braked(self, seconds: float) -> "MotionState":
        left = np.maximum(self.stop_times - seconds, 0)
        velocity = self.velocity * left / np.maximum(self.stop_times, 1e-12)
        return MotionState(self.rest - velocity * left / 2, velocity, left)


class TrajectoryLimiter:
    """Within a step, each coordinate's velocity changes evenly."""

    def __init__(
        self,
        robot: RobotModel,
        clearance: Clearance,
        tips: Ints,
        speed: float,
        acceleration: float,
        tip_speed: float,
    ) -> None:
        self._robot, self._clearance, self._tips, self._tip_speed = robot, clearance, tips, tip_speed
        self._acceleration = acceleration / np.abs(robot.coupling).max(0)
        self.top_speed = np.minimum(speed * robot.speed, self._acceleration * LONGEST_STOP)
        self._solver = BoundedSolver(robot.kinematics, robot.lower, robot.upper)

    def step(
        self, now: MotionState, goal: Floats, goal_velocity: Floats, free: Flags, seconds: float
    ) -> MotionState:
        """The state `seconds` later. Coordinates that are not `free` brake."""
        self._robot.kinematics.move(now.position)
        self._clearance.tighten()
        braking = now.braked(seconds)
        coasted = now.position + now.velocity * seconds / 2
        error = goal - coasted - goal_velocity * seconds / 2
        closing = np.minimum(np.abs(error) / seconds, self._stoppable(np.abs(error), seconds))
        wanted = self._slowed(np.where(free, goal_velocity + np.sign(error) * closing, 0))
        velocity = self._steered(now, braking, wanted, free, seconds)
        for share in (1.0, 0.5, 0.2):
            ahead = self._with_stop(
                braking.position + share * free * (coasted + velocity * seconds / 2 - braking.position),
                braking.velocity + share * free * (velocity - braking.velocity),
                braking.stop_times,
                free,
            )
            if self._is_safe(now, ahead, seconds):
                return ahead
        return braking  # which was found safe a step ago

    def _stoppable(self, room: Floats, seconds: float) -> Floats:
        """The fastest that a step may end, if its second half and a stop must fit in `room`."""
        half = self._acceleration * seconds / 2
        braking = np.sqrt(half**2 + 2 * self._acceleration * np.maximum(room, 0)) - half
        return np.minimum(braking, 2 * room / seconds)

    def _slowed(self, velocity: Floats) -> Floats:
        """Each limb slows as a whole for its joints' and its tip's speed, and so keeps to its path."""
        kinematics = self._robot.kinematics
        limbs = kinematics.moves[self._tips]
        tips = np.linalg.norm(kinematics.jacobian(self._tips) @ velocity, axis=1)
        joints = (limbs * np.abs(velocity) / self.top_speed).max(1)
        excess = np.maximum(tips / (_HEADROOM * self._tip_speed), joints)
        return velocity / (limbs * excess[:, None]).max(0, initial=1)

    def _steered(
        self, now: MotionState, braking: MotionState, wanted: Floats, free: Flags, seconds: float
    ) -> Floats:
        """The velocity nearest to `wanted` that the joints allow, and that slides along what is near."""
        robot, change = self._robot, self._acceleration * seconds
        coasted = now.position + now.velocity * seconds / 2
        lower = np.maximum(now.velocity - change, -self._stoppable(coasted - robot.lower, seconds))
        upper = np.minimum(now.velocity + change, self._stoppable(robot.upper - coasted, seconds))
        lower, upper = (
            np.where(free, bound.clip(-self.top_speed, self.top_speed), braking.velocity)
            for bound in (lower, upper)
        )
        # The unknown is the travel from the middle of this step until rest, which the inequalities bound.
        time = seconds + now.stop_times.max() / 2
        equations = NormalEquations(np.eye(len(wanted)), wanted * time)
        if inequalities := self._clearance.inequalities():
            rows, least = inequalities
            equations.inequalities = rows, least - rows @ (coasted - now.position)
        travel = self._solver.step(equations, np.minimum(lower, upper) * time - PINNED, upper * time + PINNED)
        return (travel / time).clip(lower, upper)

    def _with_stop(self, position: Floats, velocity: Floats, held_times: Floats, free: Flags) -> MotionState:
        """Joints stop together, in a straight line, except for those that a limit stops sooner."""
        position = position.clip(self._robot.lower, self._robot.upper)
        speeds = np.abs(velocity)
        room = np.where(velocity > 0, self._robot.upper - position, position - self._robot.lower)
        times = np.minimum((free * speeds / self._acceleration).max(), 2 * room / np.maximum(speeds, 1e-12))
        return MotionState(position, velocity, np.where(free, times * (speeds > 0), held_times))

    def _is_safe(self, now: MotionState, ahead: MotionState, seconds: float) -> bool:
        """Whether no tip is too fast, and the whole way to rest is clear."""
        kinematics = self._robot.kinematics
        kinematics.move(now.position)
        before = kinematics.positions
        kinematics.move(ahead.position)
        mean = (kinematics.positions - before)[self._tips] / seconds
        final = kinematics.jacobian(self._tips) @ ahead.velocity
        if np.linalg.norm([mean, final], axis=2).max() > self._tip_speed or not self._clearance.is_clear():
            return False
        # Postures in between are looked at so closely that no link can pass through another unseen.
        travel = np.linalg.norm(kinematics.positions - before, axis=1).max() / self._clearance.sight
        stop_time = ahead.stop_times.max()
        steps = np.linspace(0, 1, int(travel) + 2)[1:-1]
        times = np.linspace(0, stop_time, int(2 * travel * stop_time / seconds) + 2)[1:]
        for x in (
            *(now.position + share * (ahead.position - now.position) for share in steps),
            *(ahead.braked(time).position for time in times),
        ):
            kinematics.move(x)
            if not self._clearance.is_clear():
                return False
        return True

"""Online trajectory generation: a step is taken only if the robot can brake from it within every limit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from pose_core.solver import BoundedSolver, NormalEquations
from robot_teleop.description.clearance import Clearance
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.goal_solver import Goal
from robot_teleop.retargeting.ik import PINNED

LONGEST_STOP = 0.25
"""Seconds. No joint goes so fast that it would need longer to stop."""
_HEADROOM = 0.97
"""The share of the tip speed to aim for, since a tip's lever changes during a step."""

Bounds = tuple[Floats | float, Floats | float]
"""The lowest and the highest value of each coordinate."""


@dataclass(frozen=True, eq=False)
class MotionState:
    """Each coordinate's position and velocity, and how it brakes if no further step comes."""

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
    """Limits position, speed, acceleration, tip speed and clearance. Acceleration is constant in a step."""

    def __init__(
        self,
        robot: RobotModel,
        clearance: Clearance,
        tips: Ints,
        speed: Floats | float,
        acceleration: Floats | float,
        tip_speed: float,
    ) -> None:
        self._robot, self._clearance, self._tips, self._tip_speed = robot, clearance, tips, tip_speed
        self._acceleration = acceleration / np.abs(robot.coupling).max(0)
        self.top_speed = np.minimum(speed * robot.speed, self._acceleration * LONGEST_STOP)
        self._solver = BoundedSolver(robot.kinematics, robot.lower, robot.upper)

    def step(self, state: MotionState, goal: Goal, reach: Bounds, seconds: float) -> MotionState:
        """The state `seconds` later. It comes to rest within `reach`, or no further outside than before."""
        self._robot.kinematics.move(state.position)
        self._clearance.tighten()
        braking, free = state.braked(seconds), goal.free
        low = np.minimum(reach[0], np.minimum(state.position, state.rest))
        high = np.maximum(reach[1], np.maximum(state.position, state.rest))
        bounds = np.maximum(low, self._robot.lower), np.minimum(high, self._robot.upper)

        coasted = state.position + state.velocity * seconds / 2
        error = goal.position - coasted - goal.velocity * seconds / 2
        closing = np.minimum(np.abs(error) / seconds, self._stoppable(np.abs(error), seconds))
        wanted = np.where(free, goal.velocity + np.sign(error) * closing, 0)
        within_reach = self._stoppable(np.where(wanted > 0, high - coasted, coasted - low), seconds)
        wanted = self._scaled(wanted, within_reach.clip(1e-12, self.top_speed))
        velocity = self._constrained(state, wanted, bounds, free, seconds)
        for share in (1.0, 0.5, 0.2):
            ahead = self._with_stop(
                braking.position + share * free * (coasted + velocity * seconds / 2 - braking.position),
                braking.velocity + share * free * (velocity - braking.velocity),
                bounds,
                braking.stop_times,
                free,
            )
            if self._is_safe(state, ahead, seconds):
                return ahead
        return braking  # which was found safe a step ago

    def _stoppable(self, room: Floats, seconds: float) -> Floats:
        """The highest speed at the end of a step, if its second half and a stop must fit in `room`."""
        half = self._acceleration * seconds / 2
        braking = np.sqrt(half**2 + 2 * self._acceleration * np.maximum(room, 0)) - half
        return np.minimum(braking, 2 * room / seconds)

    def _scaled(self, velocity: Floats, top_speed: Floats) -> Floats:
        """Slows each limb as a whole for its joints' and its tip's speed, so that it keeps to its path."""
        kinematics = self._robot.kinematics
        limbs = kinematics.moves[self._tips]
        tips = np.linalg.norm(kinematics.jacobian(self._tips) @ velocity, axis=1)
        joints = (limbs * np.abs(velocity) / top_speed).max(1)
        excess = np.maximum(tips / (_HEADROOM * self._tip_speed), joints)
        return velocity / (limbs * excess[:, None]).max(0, initial=1)

    def _constrained(
        self, state: MotionState, wanted: Floats, bounds: Bounds, free: Flags, seconds: float
    ) -> Floats:
        """A quadratic program: the velocity nearest to `wanted` within the limits and the clearance."""
        change, coasted = self._acceleration * seconds, state.position + state.velocity * seconds / 2
        lower = np.maximum(state.velocity - change, -self._stoppable(coasted - bounds[0], seconds))
        upper = np.minimum(state.velocity + change, self._stoppable(bounds[1] - coasted, seconds))
        lower, upper = np.where(
            free, np.clip([lower, upper], -self.top_speed, self.top_speed), state.braked(seconds).velocity
        )
        # The unknown is the travel from the middle of this step until rest, which the inequalities bound.
        time = seconds + state.stop_times.max() / 2
        equations = NormalEquations(np.eye(len(wanted)), wanted * time)
        if inequalities := self._clearance.inequalities():
            rows, least = inequalities
            equations.inequalities = rows, least - rows @ (coasted - state.position)
        travel = self._solver.step(equations, np.minimum(lower, upper) * time - PINNED, upper * time + PINNED)
        return (travel / time).clip(lower, upper)

    def _with_stop(
        self, position: Floats, velocity: Floats, bounds: Bounds, held_times: Floats, free: Flags
    ) -> MotionState:
        """Joints stop together, in a straight line, except for those that a bound stops sooner."""
        position, speeds = position.clip(*bounds), np.abs(velocity)
        room = np.where(velocity > 0, bounds[1] - position, position - bounds[0])
        times = np.minimum((free * speeds / self._acceleration).max(), 2 * room / np.maximum(speeds, 1e-12))
        return MotionState(position, velocity, np.where(free, times * (speeds > 0), held_times))

    def _is_safe(self, state: MotionState, ahead: MotionState, seconds: float) -> bool:
        """Whether no tip is too fast, and the whole way to rest is clear."""
        kinematics = self._robot.kinematics
        kinematics.move(state.position)
        before = kinematics.positions
        kinematics.move(ahead.position)
        mean = (kinematics.positions - before)[self._tips] / seconds
        final = kinematics.jacobian(self._tips) @ ahead.velocity
        if np.linalg.norm([mean, final], axis=2).max() > self._tip_speed or not self._clearance.is_clear():
            return False
        # Postures in between are checked so closely that no link can pass through another unseen.
        travel = np.linalg.norm(kinematics.positions - before, axis=1).max() / self._clearance.horizon
        stop_time = ahead.stop_times.max()
        steps = np.linspace(0, 1, int(travel) + 2)[1:-1]
        times = np.linspace(0, stop_time, int(2 * travel * stop_time / seconds) + 2)[1:]
        for x in (
            *(state.position + share * (ahead.position - state.position) for share in steps),
            *(ahead.braked(time).position for time in times),
        ):
            kinematics.move(x)
            if not self._clearance.is_clear():
                return False
        return True

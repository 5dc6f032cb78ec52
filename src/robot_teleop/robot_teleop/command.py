"""What the robot stage tells a robot."""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from robot_teleop.description.model import RobotModel
from robot_teleop.safety.trajectory_limiter import MotionState

SETTLE = 0.02
"""Seconds that a hold allows on top of its braking, since a controller needs some time for any point."""


@dataclass(frozen=True, eq=False)
class Command:
    """A target, and a short path through it that ends at rest. Columns are the URDF's moving joints."""

    position: Floats
    velocity: Floats
    times: Floats
    """(points,) seconds from now."""
    path_positions: Floats
    path_velocities: Floats
    """(points, joints); the last row is zero."""
    is_hold: bool
    """A hold's path is only the way to rest."""


def command(robot: RobotModel, motion: MotionState, seconds: float | None) -> Command:
    """To be in this state `seconds` from now, and then stop. With None, a hold."""
    # A point wherever a joint comes to rest, or a controller's spline would swing that joint on past it.
    stops = np.unique(np.ceil(motion.stop_times * 1000) / 1000)
    times = np.union1d(stops, [0]) if seconds else stops[stops >= min(stops[-1], 0.001)]
    path = [motion.braked(time + 1e-9 * (time > 0)) for time in times]
    return Command(
        robot.positions(motion.position),
        robot.coupling @ motion.velocity,
        times + (seconds or SETTLE),
        robot.positions(np.array([point.position for point in path])),
        np.array([point.velocity for point in path]) @ robot.coupling.T,
        not seconds,
    )

"""Lets the check of a robot's feedback judge an arm by its tip, where another solver chooses the joints."""

from collections.abc import Mapping

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from robot_teleop.description.model import RobotModel

_POSE_FREEDOMS = 6
_STEPS = 2
"""Gauss-Newton steps. The following error is small, or else the robot is held in any case."""


def without_self_motion(
    robot: RobotModel, tip: str, measured: Mapping[str, float], commanded: Floats
) -> Mapping[str, float]:
    """The posture nearest to the `commanded` joints that has the tip where it is measured.

    An arm of more than six joints reaches one pose in many postures, and MoveIt Servo picks its own.
    """
    kinematics, row = robot.kinematics, robot.link_indices([tip])
    arm = np.flatnonzero(kinematics.moves[row[0]])
    names = [robot.names[index] for index in arm]
    reported = np.array([measured.get(name, np.nan) for name in names])
    if len(arm) <= _POSE_FREEDOMS or not np.isfinite(reported).all():
        return measured
    nearest = robot.leading(commanded)
    actual = nearest.copy()
    actual[arm] = reported
    kinematics.move(actual)
    position, orientation = kinematics.positions[row[0]], kinematics.orientations(row)[0]
    for _ in range(_STEPS):
        kinematics.move(nearest)
        turn = quaternions.from_matrix(orientation @ kinematics.orientations(row)[0].T)
        error = np.concatenate([position - kinematics.positions[row[0]], quaternions.to_vector(turn)])
        nearest[arm] += np.linalg.lstsq(kinematics.frame_jacobian(row)[:, arm], error, rcond=1e-3)[0]
    return {**measured, **dict(zip(names, nearest[arm].tolist(), strict=True))}

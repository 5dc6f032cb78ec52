"""Named joints as JointState, and their way ahead as JointTrajectory."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_ros.codecs.messages import BadMessage, Message, Types, header

JOINT_STATE = "sensor_msgs/msg/JointState"
TRAJECTORY = "trajectory_msgs/msg/JointTrajectory"
_NONE = np.zeros(0)


def encode_joints(
    types: Types,
    names: Sequence[str],
    position: Floats,
    velocity: Floats,
    header: Message,
    effort: Floats = _NONE,
) -> Message:
    return types[JOINT_STATE](
        header=header, name=list(names), position=position, velocity=velocity, effort=effort
    )


def decode_joints(message: Message) -> dict[str, float]:
    if len(message.name) != len(message.position):
        raise BadMessage(f"It has {len(message.name)} names but {len(message.position)} positions.")
    return dict(zip(message.name, map(float, message.position), strict=True))


def encode_trajectory(
    types: Types, names: Sequence[str], times: Floats, positions: Floats, velocities: Floats
) -> Message:
    """Rows are points. Its stamp is zero, which means "from now on" whatever the controller's clock says."""
    points = []
    for time, position, velocity in zip(times, positions, velocities, strict=True):
        sec, nanosec = divmod(round(time * 1e9), 10**9)
        points.append(
            types["trajectory_msgs/msg/JointTrajectoryPoint"](
                positions=position.copy(),
                velocities=velocity.copy(),
                accelerations=_NONE,
                effort=_NONE,
                time_from_start=types["builtin_interfaces/msg/Duration"](sec=sec, nanosec=nanosec),
            )
        )
    return types[TRAJECTORY](header=header(types, 0, ""), joint_names=list(names), points=points)

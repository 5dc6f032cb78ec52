"""How far a `WorldGlide` has carried a message's poses, as its first `twist`, so that a take can undo it."""

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import rigid
from pose_ros.codecs.messages import BadMessage, Message, Types


def add_glide(types: Types, message: Message, glided_from_provisional: Floats) -> None:
    twist, vector = types["geometry_msgs/msg/Twist"], types["geometry_msgs/msg/Vector3"]
    turn = quaternions.to_vector(quaternions.from_matrix(glided_from_provisional[:3, :3]))
    rows = np.array([glided_from_provisional[:3, 3], turn, np.zeros(3)])
    linear, angular, zero = (vector(x=x, y=y, z=z) for x, y, z in rows.tolist())
    others = [twist(linear=zero, angular=zero)] * (len(message.joint_names) - 1)
    message.twist = [twist(linear=linear, angular=angular), *others]


def decode_glide(message: Message) -> Floats | None:
    """(4, 4) `glided_from_provisional`. Only provisional poses have one; others' twists are velocities."""
    if not (message.twist and message.wrench and message.wrench[0].torque.y == 1):
        return None
    shift, turn = rows = np.array(
        [(v.x, v.y, v.z) for v in (message.twist[0].linear, message.twist[0].angular)]
    )
    if not (np.abs(rows) < 1e9).all():
        raise BadMessage("A twist holds numbers that are not finite, or absurdly large.")
    return rigid(quaternions.to_matrix(quaternions.from_vector(turn)), shift)

"""A joystick's state as Joy, and a velocity as Twist or TwistStamped."""

from collections.abc import Sequence

import numpy as np

from pose_ros.codecs.messages import Message, Types

JOY = "sensor_msgs/msg/Joy"
GESTURES = "gestures"
"""The `frame_id` of a Joy that comes from a body, by which a dead-man knows to pass it over."""
TWIST, TWIST_STAMPED = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"


def encode_joy(types: Types, axes: Sequence[float], buttons: Sequence[bool], header: Message) -> Message:
    return types[JOY](header=header, axes=np.array(axes, np.float32), buttons=np.array(buttons, np.int32))


def encode_twist(types: Types, forward: float, left: float, header: Message = None) -> Message:
    """Metres a second forward, and radians a second to the left. With a `header` it is a TwistStamped."""
    vector = types["geometry_msgs/msg/Vector3"]
    twist = types[TWIST](linear=vector(x=forward, y=0.0, z=0.0), angular=vector(x=0.0, y=0.0, z=left))
    return types[TWIST_STAMPED](header=header, twist=twist) if header else twist

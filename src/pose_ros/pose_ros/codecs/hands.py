"""One hand's values as a JointState, whose names are those of `FREEDOMS` after the side: `left_x`."""

from collections.abc import Mapping

import numpy as np

from pose_core.hand import FREEDOMS
from pose_ros.codecs.joints import decode_joints, encode_joints
from pose_ros.codecs.messages import BadMessage, Message, Types


def hand_topic(side: str) -> str:
    return f"hand/{side}/joint_states"


def encode_hand(types: Types, side: str, values: Mapping[str, float], header: Message) -> Message:
    """`values` are any of the 27, in metres and radians."""
    names, positions = [f"{side}_{name}" for name in values], np.array(list(values.values()), float)
    return encode_joints(types, names, positions, np.zeros(0), header)


def decode_hand(message: Message, side: str) -> dict[str, float]:
    """The values that the message names, with or without the side. Other joints are passed over."""
    named = ((name.removeprefix(f"{side}_"), value) for name, value in decode_joints(message).items())
    values = {name: value for name, value in named if name in FREEDOMS}
    if len(message.name) and not values:
        raise BadMessage(f"It names no joint of the {side} hand, such as {side}_index_mcp_flexion.")
    if not np.isfinite(list(values.values())).all():
        raise BadMessage("A position is not a finite number.")
    return values

"""Messages to and from the bytes in a bag, through `rosbags`."""

import re
import struct
from contextlib import suppress

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

from pose_ros.codecs.messages import BadMessage, Message, Types
from pose_ros.workspace import installed

_STORE = get_typestore(Stores.ROS2_JAZZY)
TYPES: Types = _STORE.types


def serialize(message: Message) -> bytes:
    return bytes(_STORE.serialize_cdr(message, message.__msgtype__))


def deserialize(data: bytes, kind: str) -> Message:
    try:
        return _STORE.deserialize_cdr(data, kind)
    except (SerdeError, struct.error, ValueError, IndexError, AssertionError):
        raise BadMessage(f"Its bytes are no {kind}.") from None


def definition(kind: str) -> str:
    """The type's .msg text and that of all it holds, which lets Foxglove read it; or nothing, if unknown."""
    with suppress(TypesysError):
        _learn(kind)
        return _STORE.generate_msgdef(kind, ros_version=2)[0]
    return ""


def _learn(kind: str) -> None:
    """Reads a type that is not standard, and those that it holds, from the sourced workspaces."""
    if kind in _STORE.fielddefs or not (files := installed(f"share/{kind}.msg")):
        return
    _STORE.register(get_types_from_msg(files[0].read_text(encoding="utf-8"), kind))
    for held in re.findall(r"\w+/msg/\w+", str(_STORE.fielddefs[kind])):
        _learn(held)


def nanoseconds(header: Message) -> int:
    return header.stamp.sec * 10**9 + header.stamp.nanosec

"""All that crosses the network: one topic of sealed messages, in a namespace for each room."""

import struct

ROOMS = "/pose_rooms/"
TOPIC, KIND = "sealed", "std_msgs/msg/UInt8MultiArray"
MAX_BYTES = 6000
"""Of one message."""
_NO_LAYOUT = struct.pack("<4sII", b"\0\1\0\0", 0, 0)
"""How that message starts in little-endian CDR, with no dimensions and no offset."""
_LENGTH = struct.Struct("<I")


def wrap(data: bytes) -> bytes:
    """The serialised message that holds `data`."""
    return _NO_LAYOUT + _LENGTH.pack(len(data)) + data


def unwrap(message: bytes) -> bytes:
    """Its data, with no parser: nothing reads a stranger's bytes before the seal has been checked."""
    start = len(_NO_LAYOUT) + _LENGTH.size
    return message[start : start + int.from_bytes(message[len(_NO_LAYOUT) : start], "little")]

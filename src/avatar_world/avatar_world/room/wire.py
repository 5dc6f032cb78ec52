"""Packets as the bytes of standard ROS messages.

Strangers' bytes are read here, in Python, and never by ROS's own deserializer, which is native code.
"""

import json
import re
from typing import Any, TypeAlias

from avatar_world.room import clouds
from avatar_world.room.packets import (
    MAX_HOSTS,
    MAX_LINES,
    MAX_PEOPLE_OF_HOST,
    Hello,
    ObjectStates,
    Packet,
    People,
)
from avatar_world.room.text import MAX_LINE, MAX_NAME, plain
from avatar_world.room.topics import CHAT, MAX_BYTES, OBJECTS, POSES, TOPICS
from pose_ros.bags.cdr import TYPES, deserialize, serialize
from pose_ros.codecs.messages import BadMessage, header, seconds

Datagram: TypeAlias = tuple[str, bytes]
"""A topic, and a message on it."""


def encode(packet: Hello | People | ObjectStates) -> Datagram:
    if isinstance(packet, Hello):
        fields = {name: value for name, value in vars(packet).items() if value or name in ("stamp", "seat")}
        fields |= {"host": f"{packet.host:x}", "stamp": round(packet.stamp, 3)}
        fields["heard"] = {f"{host:x}": number for host, number in packet.heard.items()}
        text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
        return CHAT, serialize(TYPES[TOPICS[CHAT]](data=text))
    sender = header(TYPES, packet.stamp, f"{packet.host:x}")
    if isinstance(packet, People):
        return POSES, serialize(clouds.encode_postures(TYPES, packet.postures, sender))
    return OBJECTS, serialize(clouds.encode_objects(TYPES, packet.objects, sender))


def decode(topic: str, data: bytes) -> Packet:
    """Raises `BadMessage` unless all of it is sound."""
    if len(data) > MAX_BYTES:
        raise BadMessage(f"It is larger than {MAX_BYTES} bytes.")
    message = deserialize(data, TOPICS[topic])
    if topic == CHAT:
        try:
            return _hello(json.loads(message.data))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise BadMessage("It is not what a room sends. To chat, publish on room/say.") from None
    sender = _host(message.header.frame_id), seconds(message.header)
    if topic == OBJECTS:
        return ObjectStates(*sender, clouds.decode_objects(message))
    if len(postures := clouds.decode_postures(message)) > MAX_PEOPLE_OF_HOST:
        raise BadMessage(f"It has more than {MAX_PEOPLE_OF_HOST} people.")
    return People(*sender, postures)


def _hello(fields: dict[str, Any]) -> Hello:
    heard, lines = fields.get("heard", {}), fields.get("lines", {})
    if len(heard) > MAX_HOSTS or len(lines) > MAX_LINES or not 0 <= fields["stamp"] < 2**31:
        raise ValueError
    return Hello(
        host=_host(fields["host"]),
        stamp=float(fields["stamp"]),
        name=_text(fields["name"], MAX_NAME),
        seat=_number(fields["seat"], MAX_HOSTS),
        leaving=bool(fields.get("leaving")),
        heard={_host(host): _number(number) for host, number in heard.items()},
        oldest=_number(fields.get("oldest", 0)),
        lines={_number(int(number)): _text(line, MAX_LINE) for number, line in lines.items()},
    )


def _host(text: str) -> int:
    if not re.fullmatch("[0-9a-f]{1,16}", text):
        raise BadMessage("It does not say which host sent it.")
    return int(text, 16)


def _number(value: object, below: int = 2**31) -> int:
    if type(value) is not int or not 0 <= value < below:
        raise ValueError
    return value


def _text(value: str, longest: int) -> str:
    """Cleaned here again, since its sender may not have. What was only control characters becomes `?`."""
    if not 0 < len(value) <= longest:
        raise ValueError
    return plain(value)[:longest] or "?"

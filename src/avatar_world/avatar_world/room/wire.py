"""Packets as bytes: the kind, the sender and its stamp, and then JSON, the points of a cloud, or speech."""

import json
import struct
from typing import Any

from avatar_world.room import clouds
from avatar_world.room.packets import (
    MAX_COUNT,
    MAX_HOSTS,
    MAX_LINES,
    MAX_PEOPLE_OF_HOST,
    Hello,
    ObjectStates,
    Packet,
    People,
    Speech,
)
from avatar_world.room.text import MAX_LINE, MAX_NAME, plain
from avatar_world.room.topics import MAX_BYTES
from pose_ros.codecs.messages import BadMessage

HEADER = struct.Struct("<cQd")
HELLO, PEOPLE, OBJECTS, SPEECH = b"H", b"P", b"O", b"S"
_SPEECH = struct.Struct("<IB")
"""The first frame's number, and how many frames follow. They are all of one size."""


def encode(packet: Hello | People | ObjectStates | Speech) -> bytes:
    match packet:
        case Hello():
            fields = {name: value for name, value in vars(packet).items() if name not in ("host", "stamp")}
            kind, body = HELLO, json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()
        case People():
            kind, body = PEOPLE, clouds.pack_postures(packet.postures)
        case ObjectStates():
            kind, body = OBJECTS, clouds.pack_objects(packet.objects)
        case Speech():
            kind, body = SPEECH, _SPEECH.pack(packet.first, len(packet.frames)) + b"".join(packet.frames)
    return HEADER.pack(kind, packet.host, packet.stamp) + body


def decode(data: bytes) -> Packet:
    """Raises `BadMessage` unless all of it is sound."""
    if len(data) > MAX_BYTES:
        raise BadMessage(f"It is larger than {MAX_BYTES} bytes.")
    try:
        kind, host, stamp = HEADER.unpack_from(data)
        if not 0 <= stamp < MAX_COUNT:
            raise ValueError
        return _DECODERS[kind](host, stamp, data[HEADER.size :])
    except BadMessage:
        raise
    except (struct.error, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise BadMessage("It is not what a room sends. Every host needs the same release.") from None


def _hello(host: int, stamp: float, body: bytes) -> Hello:
    fields: dict[str, Any] = json.loads(body)
    heard, lines = fields.get("heard", {}), fields.get("lines", {})
    if len(heard) > MAX_HOSTS or len(lines) > MAX_LINES:
        raise ValueError
    return Hello(
        host,
        stamp,
        name=_text(fields["name"], MAX_NAME),
        seat=_number(fields["seat"], MAX_HOSTS),
        leaving=bool(fields.get("leaving")),
        heard={int(other): _number(number) for other, number in heard.items()},
        oldest=_number(fields.get("oldest", 0)),
        lines={_number(int(number)): _text(line, MAX_LINE) for number, line in lines.items()},
    )


def _people(host: int, stamp: float, body: bytes) -> People:
    if len(postures := clouds.unpack_postures(body)) > MAX_PEOPLE_OF_HOST:
        raise BadMessage(f"It has more than {MAX_PEOPLE_OF_HOST} people.")
    return People(host, stamp, postures)


def _objects(host: int, stamp: float, body: bytes) -> ObjectStates:
    return ObjectStates(host, stamp, clouds.unpack_objects(body))


def _speech(host: int, stamp: float, body: bytes) -> Speech:
    (first, count), frames = _SPEECH.unpack_from(body), body[_SPEECH.size :]
    if not 0 < count <= len(frames):
        raise ValueError
    return Speech(host, stamp, first, struct.unpack(f"{len(frames) // count}s" * count, frames))


_DECODERS = {HELLO: _hello, PEOPLE: _people, OBJECTS: _objects, SPEECH: _speech}


def _number(value: object, below: int = MAX_COUNT) -> int:
    if type(value) is not int or not 0 <= value < below:
        raise ValueError
    return value


def _text(value: str, longest: int) -> str:
    """Cleaned here again, since its sender may not have. What was only control characters becomes `?`."""
    if not 0 < len(value) <= longest:
        raise ValueError
    return plain(value)[:longest] or "?"

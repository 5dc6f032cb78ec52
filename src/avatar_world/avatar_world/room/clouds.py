"""People and objects as `sensor_msgs/PointCloud2`: one point each, at its place in the world.

A person's `x`, `y` and `z` are the hips, with z = 1 when standing on any avatar. `turns` holds each bone's
rotation vector in 0.1 mrad, in the order of `pose_core.humanoid.PARENTS`. `face` is 0 for none, 1 for a
guessed one and 2 for a seen one, and `shapes` holds `pose_core.face.SHAPES` from 0 to 255. `name` is UTF-8,
and is only in `room/poses`.

An `object` is numbered by its place in `avatar_world.props.NAMES`. `motion` holds its rotation (xyzw),
velocity and spin, and `goals` counts those scored with it. `claim` counts how often it has been moved, and
`author` says whether the sender did so last. The highest claim decides.

The ears are two points, the left and then the right, between which this host listens.

Between hosts the points are packed, with no list of their fields.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avatar_world.room.packets import MAX_OBJECTS, MAX_PEOPLE, REACH, ObjectState
from avatar_world.room.postures import BONES, posture
from avatar_world.room.visit import Guest
from pose_core.arrays import Floats
from pose_core.face import SHAPES, Face
from pose_core.geometry import quaternions
from pose_core.pose import Pose
from pose_ros.bags.cdr import TYPES
from pose_ros.codecs.clouds import decode_cloud, encode_cloud
from pose_ros.codecs.messages import BadMessage, Message, Types

_RADIAN, _FULL_SHAPE = 10_000, 255
_NO_FACE, _GUESSED, _SEEN = range(3)
_NAME_BYTES = 128
_PLACE = [("x", "<f4"), ("y", "<f4"), ("z", "<f4")]
_FACE = [("face", "u1"), ("shapes", "u1", len(SHAPES))]
_POSTURE = np.dtype([*_PLACE, ("person", "<u4"), ("turns", "<i2", 3 * len(BONES)), *_FACE])
_GUEST = np.dtype([*_POSTURE.descr, ("name", "u1", _NAME_BYTES)])
_OBJECT = np.dtype(
    [*_PLACE, ("motion", "<f4", 10), ("claim", "<u4"), ("goals", "<u4"), ("object", "u1"), ("author", "u1")]
)


def encode_postures(types: Types, postures: Sequence[Pose], header: Message) -> Message:
    return encode_cloud(types, _posture_points(postures), header)


def decode_postures(message: Message) -> tuple[Pose, ...]:
    _check_size(message, MAX_PEOPLE)
    names = "x", "y", "z", "person", "face"
    columns = decode_cloud(message, names, turns=3 * len(BONES), shapes=len(SHAPES))
    hips, people = np.column_stack([columns[axis] for axis in "xyz"]), list(map(int, columns["person"]))
    if (np.abs(hips) > REACH).any() or (np.abs(columns["turns"]) > 2**15).any():
        raise BadMessage(f"A pose is more than {REACH:g} m away, or has a turn that is no int16.")
    if len(set(people)) < len(people):
        raise BadMessage("A person is in it twice.")
    rotations = quaternions.from_vector(columns["turns"].reshape(-1, len(BONES), 3) / _RADIAN)
    faces = (
        None if face == _NO_FACE else Face(shapes, bool(face == _SEEN))
        for face, shapes in zip(columns["face"], np.clip(columns["shapes"] / _FULL_SHAPE, 0, 1), strict=True)
    )
    return tuple(map(posture, people, hips, rotations, faces))


def pack_postures(postures: Sequence[Pose]) -> bytes:
    return _posture_points(postures).tobytes()


def unpack_postures(data: bytes) -> tuple[Pose, ...]:
    return decode_postures(encode_cloud(TYPES, np.frombuffer(data, _POSTURE), None))


def encode_guests(types: Types, guests: Sequence[Guest], header: Message) -> Message:
    """Postures, with a name each."""
    points = [(*_point(guest.pose), list(guest.name.encode().ljust(_NAME_BYTES, b"\0"))) for guest in guests]
    return encode_cloud(types, np.array(points, _GUEST), header)


def decode_guests(message: Message) -> tuple[Guest, ...]:
    postures, rows = decode_postures(message), decode_cloud(message, (), name=_NAME_BYTES)["name"]
    names = (row.tobytes().rstrip(b"\0").decode(errors="replace") for row in rows.astype(np.uint8))
    return tuple(map(Guest, names, postures))


def encode_objects(types: Types, objects: Sequence[ObjectState], header: Message) -> Message:
    return encode_cloud(types, _object_points(objects), header)


def decode_objects(message: Message) -> tuple[ObjectState, ...]:
    _check_size(message, MAX_OBJECTS)
    columns = decode_cloud(message, ("x", "y", "z", "claim", "goals", "object", "author"), motion=10)
    states = np.column_stack([columns[name] for name in ("x", "y", "z", "motion")])
    numbers, claims, goals = (map(int, columns[name]) for name in ("object", "claim", "goals"))
    objects = tuple(map(ObjectState, numbers, claims, states, map(bool, columns["author"]), goals))
    if not all(item.is_valid for item in objects):
        raise BadMessage("An object is too far away or too fast, or its rotation is no unit quaternion.")
    return objects


def pack_objects(objects: Sequence[ObjectState]) -> bytes:
    return _object_points(objects).tobytes()


def unpack_objects(data: bytes) -> tuple[ObjectState, ...]:
    return decode_objects(encode_cloud(TYPES, np.frombuffer(data, _OBJECT), None))


def encode_ears(types: Types, ears: Floats, header: Message) -> Message:
    """From their places (2, 2) on the floor."""
    return encode_cloud(types, np.array([(*ear, 0) for ear in ears], _PLACE), header)


def decode_ears(message: Message) -> Floats:
    ears = np.column_stack(list(decode_cloud(message, ("x", "y")).values()))
    if len(ears) != 2 or (ears[0] == ears[1]).all():
        raise BadMessage("It does not have two points that are apart.")
    return ears


def _posture_points(postures: Sequence[Pose]) -> NDArray[Any]:
    return np.array([_point(pose) for pose in postures], _POSTURE)


def _object_points(objects: Sequence[ObjectState]) -> NDArray[Any]:
    points = [(*t.state[:3], t.state[3:], t.claim, t.goals, t.number, t.author) for t in objects]
    return np.array(points, _OBJECT)


def _point(pose: Pose) -> tuple[object, ...]:
    turns, face = np.rint(quaternions.to_vector(pose.rotations) * _RADIAN), pose.face
    shapes = np.rint(face.shapes * _FULL_SHAPE) if face else 0
    kind = _NO_FACE if face is None else _SEEN if face.seen else _GUESSED
    return *pose.translations[0], pose.person % 2**32, turns.ravel(), kind, shapes


def _check_size(message: Message, most: int) -> None:
    if message.height * message.width > most:
        raise BadMessage(f"It has more than {most} points.")

"""Everybody's pose as one `sensor_msgs/MultiDOFJointState`.

Joints are named `<person>/<bone>`. The marks travel in `wrench`, so that they can never be parted from
their pose: `force.x` is 1 for a guessed bone and `force.z` is 1 for a foot that the floor holds up.
The hips' `torque.x` is the pose's epoch. Every message has it, so a lost message hides no restart of the fit.
Their `torque.y` is 1 while the world is provisional, because the cameras are not calibrated.
Their `torque.z` is the pose's `Doubt`.

A face follows its bones as sliding joints named `<person>/<shape>`, whose `translation.x` is the weight. So
it reaches every reader of poses, in the same message as its head. Their `force.z` is 1 if it has no body.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pose_core.doubt import Doubt
from pose_core.face import SHAPE_INDEX, SHAPES, Face
from pose_core.geometry import quaternions
from pose_core.humanoid import PARENTS
from pose_core.pose import PROVISIONAL_WORLD, Pose, Poses
from pose_ros.codecs.messages import BadMessage, Message, Types, seconds
from pose_ros.codecs.transforms import decode_transforms, encode_transforms

_UNTURNED = np.tile(quaternions.IDENTITY, (len(SHAPES), 1))


class _Rows(NamedTuple):
    """Where one person is in a message."""

    person: int
    bones: tuple[str, ...]
    of_bones: list[int]
    shapes: tuple[str, ...]
    of_shapes: list[int]


def encode_poses(types: Types, poses: Poses, header: Message) -> Message:
    vector, wrench = types["geometry_msgs/msg/Vector3"], types["geometry_msgs/msg/Wrench"]
    zero = vector(x=0.0, y=0.0, z=0.0)
    marks = {
        (seen, planted): wrench(force=vector(x=float(not seen), y=0.0, z=float(planted)), torque=zero)
        for seen in (False, True)
        for planted in (False, True)
    }
    names, transforms, wrenches = [], [], []
    provisional = float(poses.world == PROVISIONAL_WORLD)
    for pose in poses.people:
        names += [f"{pose.person}/{bone}" for bone in pose.bones]
        transforms += encode_transforms(types, pose.translations, pose.rotations)
        hips, *others = (marks[pair] for pair in zip(pose.seen.tolist(), pose.planted.tolist(), strict=True))
        torque = vector(x=float(pose.epoch), y=provisional, z=float(pose.doubt))
        wrenches += [wrench(force=hips.force, torque=torque), *others]
        if pose.face:
            names += [f"{pose.person}/{shape}" for shape in SHAPES]
            transforms += encode_transforms(types, np.outer(pose.face.shapes, (1, 0, 0)), _UNTURNED)
            wrenches += [marks[pose.face.seen, pose.face.alone]] * len(SHAPES)
    return types["sensor_msgs/msg/MultiDOFJointState"](
        header=header, joint_names=names, transforms=transforms, twist=[], wrench=wrenches
    )


def decode_poses(message: Message, required: tuple[str, ...] = ("hips",)) -> Poses:
    """Everybody must have the `required` bones. With no `wrench`, all are seen and none is planted."""
    count = len(message.joint_names)
    if len(message.transforms) != count or len(message.wrench) not in (0, count):
        raise BadMessage(
            f"{count} names have {len(message.transforms)} transforms and {len(message.wrench)} marks."
        )
    translations, rotations = decode_transforms(message.transforms)
    forces = [(wrench.force.x, wrench.force.z) for wrench in message.wrench]
    guessed, planted = (np.array(forces) if forces else np.zeros((count, 2))).T > 0.5
    people = []
    for person, bones, rows, shapes, of_shapes in _skeletons(tuple(message.joint_names), required):
        epoch = float(message.wrench[rows[0]].torque.x) if forces else 0.0
        if not epoch.is_integer():
            raise BadMessage(f"Person {person} has the epoch {epoch}. Give a whole number in torque.x.")
        marks = ~guessed[rows], planted[rows], int(epoch)
        doubt = _doubt(message.wrench[rows[0]].torque.z if forces else 0.0)
        face = None
        if shapes:
            weights = dict(zip(shapes, translations[of_shapes, 0].clip(0, 1), strict=True))
            face = Face(Face.of(weights).shapes, not guessed[of_shapes].any(), bool(planted[of_shapes].any()))
        people.append(Pose(person, bones, translations[rows], rotations[rows], *marks, face, doubt))
    if any(len(pose.bones) > 1 and not pose.translations[1:].any() for pose in people):
        raise BadMessage("The bones have no length. Give each its offset from its parent.")
    provisional = any(wrench.torque.y == 1 for wrench in message.wrench[:1])
    return Poses(seconds(message.header), tuple(people), world=PROVISIONAL_WORLD if provisional else 0)


def _doubt(number: float) -> Doubt:
    """Causes that this version does not know are left out."""
    if not (number >= 0 and float(number).is_integer()):
        raise BadMessage(f"{number} is no set of doubts. Give 0, or a sum of their numbers, in torque.z.")
    return Doubt(int(number) & sum(Doubt))


@lru_cache(maxsize=8)
def _skeletons(names: tuple[str, ...], required: tuple[str, ...]) -> list[_Rows]:
    """The names rarely change from one message to the next."""
    people: dict[int, dict[str, int]] = {}
    for row, name in enumerate(names):
        person, _, bone = name.partition("/")
        if not (person.isdecimal() and len(person) <= 10 and (bone in PARENTS or bone in SHAPE_INDEX)):
            raise BadMessage(f"{name[:60]!r} is not <person>/<bone>, such as 0/leftUpperArm.")
        if people.setdefault(int(person), {}).setdefault(bone, row) != row:
            raise BadMessage(f"{name} is named twice.")
    skeletons = []
    for number, rows in people.items():
        shapes = {name: rows.pop(name) for name in SHAPES if name in rows}
        if missing := [bone for bone in required if bone not in rows]:
            raise BadMessage(f"Person {number} lacks the bones {', '.join(missing)}.")
        bones = tuple(rows) if _parents_first(rows) else tuple(bone for bone in PARENTS if bone in rows)
        skeletons.append(
            _Rows(number, bones, [rows[bone] for bone in bones], tuple(shapes), [*shapes.values()])
        )
    return skeletons


def _parents_first(rows: dict[str, int]) -> bool:
    for bone, row in rows.items():
        ancestor = PARENTS[bone]
        while ancestor is not None:
            if rows.get(ancestor, -1) > row:
                return False
            ancestor = PARENTS[ancestor]
    return True

"""A tracked person as the kinematic model of REP 155, whose zero pose stands with its arms hanging.

That model's trunk is rigid and only leans forward, so a person's is fitted to it. The links still lie at the
person's own joints, which shifts the shoulders and hips a little from where the URDF has them.
"""

from dataclasses import dataclass
from math import atan2, copysign

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import unit
from pose_core.landmarks import JOINTS
from pose_core.person import keypoints
from pose_core.pose import Pose

X, Y, Z = np.eye(3)
SIDES = {"l": ("left", 1), "r": ("right", -1)}
ROOT = "body"


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    parent: str
    link: str
    axis: Floats | None
    """None if it is fixed."""


def _chain(parent: str, *steps: tuple[str, Floats | None], side: str = "") -> list[Joint]:
    """A link has its joint's name, but the last of a limb's three hinges leads to the limb itself."""
    joints = []
    for name, axis in steps:
        link = side + name.removeprefix("r_") if side else name
        joints.append(Joint(side + name, parent, link, axis))
        parent = link
    return joints


def _limbs(side: str, sign: int) -> list[Joint]:
    shoulder = ("y_shoulder", -sign * Z), ("p_shoulder", sign * X), ("r_shoulder", sign * Z)
    hip = ("y_hip", -Z), ("p_hip", sign * X), ("r_hip", -Y)
    return [
        *_chain("torso", *shoulder, ("elbow", -Y), ("wrist", None), side=f"{side}_"),
        *_chain(ROOT, *hip, ("knee", -Y), ("ankle", None), side=f"{side}_"),
    ]


MODEL = (
    *_chain(
        ROOT, ("waist", Y), ("torso", None), ("r_head", X), ("y_head", Z), ("p_head", -Y), ("head", None)
    ),
    *(joint for side, (_, sign) in SIDES.items() for joint in _limbs(side, sign)),
)
"""Parents come first. Names lack the body's id."""
MOVING = [row for row, joint in enumerate(MODEL) if joint.axis is not None]

_LINKS = (ROOT, *(joint.link for joint in MODEL))
_PARENTS = [_LINKS.index(joint.parent) for joint in MODEL]
_AXES = np.array([np.zeros(3) if joint.axis is None else joint.axis for joint in MODEL])
_ROWS = {joint.name: row for row, joint in enumerate(MODEL)}
_EYES = [JOINTS.index("left_eye"), JOINTS.index("right_eye")]


@dataclass(frozen=True, eq=False)
class Human:
    angles: Floats
    """(joints,) radians, in the order of `MODEL`."""
    translations: Floats
    """(1 + joints, 3) the root in the world, then each joint's link from its parent."""
    rotations: Floats
    """(1 + joints, 4) xyzw, likewise."""

    @classmethod
    def of(cls, pose: Pose) -> "Human":
        frames = dict(zip(pose.bones, pose.world_from_bone, strict=True))
        places = _link_origins(pose)
        up = unit(places["torso"] - places[ROOT])
        across = places["l_shoulder"] - places["r_shoulder"] + places["l_hip"] - places["r_hip"]
        left = unit(across - up * (across @ up))
        torso = np.column_stack([quaternions.cross(left, up), left, up])

        angles = np.zeros(len(MODEL))
        angles[0] = _signed_angle(left, frames["hips"][:3, 2], up)
        body = torso @ _rotation(Y, -angles[0])

        def set_ball_joint(first: str, rotation: Floats) -> None:
            rows = slice(_ROWS[first], _ROWS[first] + 3)
            angles[rows] = _euler_angles(rotation, *_AXES[rows])

        set_ball_joint("r_head", torso.T @ frames["head"][:3, :3])
        for side, (name, sign) in SIDES.items():
            arm = frames[f"{name}UpperArm"][:3, :3] @ _rotation(X, sign * np.pi / 2)
            thigh = frames[f"{name}UpperLeg"][:3, :3]
            set_ball_joint(f"{side}_y_shoulder", torso.T @ arm)
            set_ball_joint(f"{side}_y_hip", body.T @ thigh)
            for hinge, end, upper in (("elbow", "wrist", arm), ("knee", "ankle", thigh)):
                lower = places[f"{side}_{end}"] - places[f"{side}_{hinge}"]
                angles[_ROWS[f"{side}_{hinge}"]] = _signed_angle(-Y, -Z, lower @ upper)

        turns = quaternions.from_vector(_AXES * angles[:, None])
        world_from_link = [body]
        for parent, turn in zip(_PARENTS, quaternions.to_matrix(turns), strict=True):
            world_from_link.append(world_from_link[parent] @ turn)
        origins = np.array([places[link] for link in _LINKS])
        offsets = (origins[1:] - origins[_PARENTS])[:, None] @ np.array(world_from_link)[_PARENTS]
        return cls(
            angles, np.vstack([origins[0], offsets[:, 0]]), np.vstack([quaternions.from_matrix(body), turns])
        )


def _link_origins(pose: Pose) -> dict[str, Floats]:
    """Each link's origin in the world."""
    places = dict.fromkeys(("r_head", "y_head", "p_head"), pose.position("head"))
    places["head"] = keypoints(pose)[0][_EYES].mean(0)
    for side, (name, _) in SIDES.items():
        for bone, links in {
            "UpperArm": ("y_shoulder", "p_shoulder", "shoulder"),
            "LowerArm": ("elbow",),
            "Hand": ("wrist",),
            "UpperLeg": ("y_hip", "p_hip", "hip"),
            "LowerLeg": ("knee",),
            "Foot": ("ankle",),
        }.items():
            places |= dict.fromkeys((f"{side}_{link}" for link in links), pose.position(name + bone))
    places[ROOT] = places["waist"] = (places["l_hip"] + places["r_hip"]) / 2
    places["torso"] = (places["l_shoulder"] + places["r_shoulder"]) / 2
    return places


def _euler_angles(rotation: Floats, a: Floats, b: Floats, c: Floats) -> tuple[float, float, float]:
    """Euler angles of a (3, 3) rotation: radians about the unit axes `a`, then `b`, then `c`."""
    aimed, normal = rotation @ c, quaternions.cross(a, b)
    branch = copysign(1, (c + quaternions.cross(b, c)) @ normal)
    first = atan2(-branch * (b @ aimed), branch * (normal @ aimed) + 1e-9)
    rest = _rotation(a, -first) @ rotation
    second = _signed_angle(b, c, rest @ c)
    return first, second, _signed_angle(c, b, _rotation(b, -second) @ rest @ b)


def _signed_angle(axis: Floats, start: Floats, end: Floats) -> float:
    """The angle about `axis` between two directions, of which at least one is perpendicular to it."""
    return atan2(axis @ quaternions.cross(start, end), start @ end)


def _rotation(axis: Floats, angle: float) -> Floats:
    return quaternions.to_matrix(np.array([*axis * np.sin(angle / 2), np.cos(angle / 2)]))

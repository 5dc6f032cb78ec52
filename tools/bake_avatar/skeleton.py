"""The VRM humanoid skeleton: where its joints lie in the mesh, and the turns that make a T-pose."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from pose_core.geometry.vectors import unit
from pose_core.humanoid import SIDES, SIGNS

from .arrays import Floats, X, Y, Z

FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")


@dataclass(frozen=True)
class Bone:
    """A VRM bone, the MakeHuman marker at its joint, and the Mixamo bone whose weights it takes."""

    name: str
    parent: str | None
    marker: str
    mixamo: str | None


def finger_joints(side: str, finger: str) -> list[str]:
    """The names of a finger's three bones and of its tip."""
    parts = ("Metacarpal", "Proximal") if finger == "Thumb" else ("Proximal", "Intermediate")
    return [f"{side}{finger}{part}" for part in (*parts, "Distal", "Tip")]


def _bones() -> list[Bone]:
    bones = [
        Bone("hips", None, "pelvis", "Hips"),
        Bone("spine", "hips", "spine-4", "Spine"),
        Bone("chest", "spine", "spine-2", "Spine1"),
        Bone("upperChest", "chest", "spine-1", "Spine2"),
        Bone("neck", "upperChest", "neck", "Neck"),
        Bone("head", "neck", "head", "Head"),
    ]
    arm = [("Shoulder", "clavicle", "Shoulder"), ("UpperArm", "shoulder", "Arm")]
    arm += [("LowerArm", "elbow", "ForeArm"), ("Hand", "hand", "Hand")]
    leg = [("UpperLeg", "upper-leg", "UpLeg"), ("LowerLeg", "knee", "Leg")]
    leg += [("Foot", "ankle", "Foot"), ("Toes", "foot-1", "ToeBase")]
    for side in SIDES:
        for parent, limb in (("upperChest", arm), ("hips", leg)):
            for index, (name, marker, mixamo) in enumerate(limb):
                above = bones[-1].name if index else parent
                bones.append(Bone(side + name, above, f"{side[0]}-{marker}", side.title() + mixamo))
        for number, finger in enumerate(FINGERS, 1):
            for index, name in enumerate(finger_joints(side, finger), 1):
                above = bones[-1].name if index > 1 else f"{side}Hand"
                weights = f"{side.title()}Hand{finger.replace('Little', 'Pinky')}{index}"
                marker = f"{side[0]}-finger-{number}-{index}"
                bones.append(Bone(name, above, marker, weights if index < 4 else None))
    return bones


BONES = _bones()
"""Every node, parents first."""
SKINNED = [bone.name for bone in BONES if bone.mixamo]
"""The skin's joints, in the order of a mesh's weight columns."""


@dataclass(frozen=True)
class Skeleton:
    """Joint positions in the mesh's own A-pose (`bind`) and in the T-pose (`rest`)."""

    bind: dict[str, Floats]
    rest: dict[str, Floats]
    rest_from_bind: dict[str, Floats]
    """Each bone's rotation matrix between the two."""

    def inverse_bind(self, name: str) -> Floats:
        """The 4x4 matrix from the mesh to a joint's frame, whose axes in the T-pose are the world's."""
        matrix = np.eye(4)
        matrix[:3, :3] = self.rest_from_bind[name]
        matrix[:3, 3] = -self.rest_from_bind[name] @ self.bind[name]
        return matrix


def make_skeleton(markers: Mapping[str, Floats]) -> Skeleton:
    """Straightens the limbs between MakeHuman's joint markers into a T-pose; the feet keep their height."""
    bind = {bone.name: markers[bone.marker] for bone in BONES}
    turns: dict[str, Floats] = {bone.name: np.eye(3) for bone in BONES}
    for side in SIDES:
        turns |= _arm_turns(bind, side) | _leg_turns(bind, side)
    rest = {"hips": bind["hips"]}
    for bone in BONES:
        if bone.parent:
            rest[bone.name] = rest[bone.parent] + turns[bone.parent] @ (bind[bone.name] - bind[bone.parent])
    lift = (bind["leftFoot"] - rest["leftFoot"])[1] * Y
    return Skeleton(bind, {name: point + lift for name, point in rest.items()}, turns)


def _arm_turns(bind: Mapping[str, Floats], side: str) -> dict[str, Floats]:
    out = SIGNS[side] * X
    shoulder, elbow, wrist = (bind[side + name] for name in ("UpperArm", "LowerArm", "Hand"))
    hinge = np.cross(elbow - shoulder, wrist - elbow)
    knuckles = bind[f"{side}IndexProximal"] - bind[f"{side}LittleProximal"]
    hand = _turn([bind[f"{side}MiddleProximal"] - wrist, knuckles], [out, Z])
    turns = {
        f"{side}UpperArm": _turn([elbow - shoulder, hinge], [out, np.cross(out, Z)]),
        f"{side}LowerArm": _turn([wrist - elbow, hinge], [out, np.cross(out, Z)]),
        f"{side}Hand": hand,
    }
    for finger in FINGERS:
        joints, turn = finger_joints(side, finger), hand
        for name, child in pairwise(joints):
            direction = out + Z if finger == "Thumb" else out
            turns[name] = turn = _turn([turn @ (bind[child] - bind[name])], [direction]) @ turn
    return turns


def _leg_turns(bind: Mapping[str, Floats], side: str) -> dict[str, Floats]:
    hip, knee, ankle, toes = (bind[side + name] for name in ("UpperLeg", "LowerLeg", "Foot", "Toes"))
    foot = _turn([Y, toes - ankle], [Y, Z])
    return {
        f"{side}UpperLeg": _turn([knee - hip], [-Y]),
        f"{side}LowerLeg": _turn([ankle - knee], [-Y]),
        f"{side}Foot": foot,
        f"{side}Toes": foot,
    }


def _turn(vectors: list[Floats], goals: list[Floats]) -> Floats:
    """The rotation that takes the first vector exactly to its goal, and a second as near as it can."""
    weights = [np.inf, 1.0][: len(vectors)]
    rotation = Rotation.align_vectors(unit(np.array(goals)), unit(np.array(vectors)), weights)[0]
    return np.asarray(rotation.as_matrix())

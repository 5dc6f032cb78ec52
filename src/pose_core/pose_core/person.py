"""A typical adult: the proportions that a fit starts from, and where MediaPipe's landmarks lie on them."""

from dataclasses import replace
from math import hypot

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.body import bone_link
from pose_core.humanoid import PARENTS, SIDES, parent_indices
from pose_core.landmarks import JOINTS
from pose_core.model.skeleton import Link, Vector
from pose_core.pose import Pose

HEIGHT = 1.72
ANKLE_HEIGHT = 0.085

# Each bone's offset from its parent in metres, and the measurement that stretches it besides "size".
_TRUNK: dict[str, tuple[Vector, str]] = {
    "hips": ((0, 0, 0), ""),
    "spine": ((0, 0, 0.10), "trunk"),
    "chest": ((0, 0, 0.17), "trunk"),
    "neck": ((0, 0, 0.27), "trunk"),
    "head": ((0.02, 0, 0.11), "neck"),
}
_LEFT: dict[str, tuple[Vector, str]] = {
    "Shoulder": ((0, 0.02, 0.23), "trunk"),
    "UpperArm": ((0, 0.15, 0), "shoulders"),
    "LowerArm": ((0, 0.275, 0), "upper_arm"),
    "Hand": ((0, 0.245, 0), "forearm"),
    "UpperLeg": ((0, 0.10, 0), "pelvis"),
    "LowerLeg": ((0, 0, -0.41), "thigh"),
    "Foot": ((0, 0, -0.40), "shank"),
    "Toes": ((0.12, 0, -0.06), ""),
}
# Each landmark's bone, and its offset from where that bone starts.
_LEFT_LANDMARKS: dict[str, tuple[str, Vector]] = {
    "{}_eye_inner": ("head", (0.092, 0.018, 0.05)),
    "{}_eye": ("head", (0.09, 0.032, 0.05)),
    "{}_eye_outer": ("head", (0.083, 0.045, 0.05)),
    "{}_ear": ("head", (0.005, 0.075, 0.03)),
    "mouth_{}": ("head", (0.092, 0.025, -0.02)),
    "{}_shoulder": ("{}UpperArm", (0, 0, 0)),
    "{}_elbow": ("{}LowerArm", (0, 0, 0)),
    "{}_wrist": ("{}Hand", (0, 0, 0)),
    "{}_pinky": ("{}Hand", (-0.025, 0.08, 0)),
    "{}_index": ("{}Hand", (0.02, 0.09, 0)),
    "{}_thumb": ("{}Hand", (0.03, 0.055, -0.015)),
    "{}_hip": ("{}UpperLeg", (0, 0, 0)),
    "{}_knee": ("{}LowerLeg", (0, 0, 0)),
    "{}_ankle": ("{}Foot", (0, 0, 0)),
    "{}_heel": ("{}Foot", (-0.04, 0, -0.055)),
    "{}_foot_index": ("{}Foot", (0.145, 0, -0.06)),
}


def _on_side(side: str, offset: Vector) -> Vector:
    return offset[0], offset[1] if side == "left" else -offset[1], offset[2]


_PROPORTIONS = _TRUNK | {
    side + part: (_on_side(side, offset), size) for side in SIDES for part, (offset, size) in _LEFT.items()
}
_LANDMARKS: dict[str, tuple[str, Vector]] = {"nose": ("head", (0.115, 0, 0.015))} | {
    name.format(side): (bone.format(side), _on_side(side, offset))
    for side in SIDES
    for name, (bone, offset) in _LEFT_LANDMARKS.items()
}
_LANDMARK_OFFSETS = np.array([_LANDMARKS[joint][1] for joint in JOINTS])

BONES = tuple(bone for bone in PARENTS if bone in _PROPORTIONS)
"""The bones of a tracked person."""


def person_links() -> list[Link]:
    """Links for `BONES`, then one for each of `JOINTS`."""
    links = []
    for bone, parent in zip(BONES, parent_indices(BONES), strict=True):
        offset, size = _PROPORTIONS[bone]
        link = bone_link(bone, BONES[parent] if parent >= 0 else None, offset, BONES)
        links.append(replace(link, sizes=("size", size) if size else ("size",)))
    return links + [Link(joint, *_LANDMARKS[joint], sizes=("size",)) for joint in JOINTS]


def size_of(pose: Pose) -> float:
    """A figure's size, where `HEIGHT` is 1, told by its foot: the one bone that nothing else stretches."""
    foot = pose.translations[pose.bones.index("leftToes")]
    return hypot(*foot.tolist()) / hypot(*_LEFT["Toes"][0])


def keypoints(pose: Pose) -> tuple[Floats, Flags]:
    """Where `JOINTS` lie on a tracked person, (33, 3) in the world, and (33,) whether each was seen."""
    bones = [pose.bones.index(_LANDMARKS[joint][0]) for joint in JOINTS]
    frames = pose.world_from_bone[bones]
    offsets = _LANDMARK_OFFSETS * size_of(pose)
    return frames[:, :3, 3] + (frames[:, :3, :3] @ offsets[..., None])[..., 0], pose.seen[bones]

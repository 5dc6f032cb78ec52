"""Picks a person's bones out of a BVH file's joints, and estimates those that it lacks."""

from typing import NamedTuple

import numpy as np

from avatar_retarget.loading.t_pose import SourceSkeleton
from avatar_retarget.motion_files.animation_clip import forward_kinematics
from avatar_retarget.motion_files.bvh_parser import Bvh
from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import unit
from pose_core.humanoid import FINGERS, PARENTS, SIDES
from pose_core.person import BONES

_FINGER_BONES = [bone for bone in PARENTS if any(finger in bone for finger in FINGERS)]
_LAST = [bone for bone in PARENTS if bone.endswith(("Hand", "Toes", "Distal"))]
# A bone that the file lacks lies halfway between two others, and turns with the first.
_BETWEEN = {"spine": ("hips", "head"), "chest": ("spine", "head"), "neck": ("chest", "head")} | {
    f"{side}Shoulder": ("chest", f"{side}UpperArm") for side in SIDES
}
REQUIRED = [bone for bone in BONES if bone not in ("head", *_BETWEEN, *_LAST)]


class _Bone(NamedTuple):
    rest: Floats
    positions: Floats
    rotations: Floats


def skeleton_of(bvh: Bvh, joints: dict[str, int]) -> SourceSkeleton:
    """`BONES`, then the fingers of each hand that has all five. `joints` has at least the `REQUIRED`."""
    parents = [joint.parent for joint in bvh.joints]
    positions, rotations = forward_kinematics(parents, bvh.translations, bvh.rotations)
    offsets = np.array([[joint.offset for joint in bvh.joints]])
    rest = forward_kinematics(parents, offsets, np.tile(quaternions.IDENTITY, (1, len(parents), 1)))[0][0]

    # A person has no upper chest, and their chest is what carries the arms.
    joints = joints | ({"chest": joints["upperChest"]} if "upperChest" in joints else {})
    for bone in _LAST:
        if bone not in joints and (parent := joints.get(PARENTS[bone] or "")) in parents:
            joints[bone] = parents.index(parent)  # its End Site
    found = {bone: _Bone(rest[j], positions[:, j], rotations[:, j]) for bone, j in joints.items()}
    if "head" not in found:
        found["head"] = _usual_head(found)
    for side in SIDES:
        hand, elbow = f"{side}Hand", found[f"{side}LowerArm"]
        if hand not in found or np.allclose(found[hand].rest, elbow.rest):
            found[hand] = _fixed_to(elbow, 0.9 * (elbow.rest - found[f"{side}UpperArm"].rest))
    for bone, (first, second) in _BETWEEN.items():
        if bone not in found:
            a, b = found[first], found[second]
            found[bone] = _Bone((a.rest + b.rest) / 2, (a.positions + b.positions) / 2, a.rotations)

    bones = list(BONES)
    for side in SIDES:
        toes = f"{side}Toes"
        if toes not in found or np.allclose(found[toes].rest, found[f"{side}Foot"].rest):
            found[toes] = _usual_toes(found, side)
        fingers = [bone for bone in _FINGER_BONES if bone.startswith(side)]
        bones += fingers if found.keys() >= set(fingers) else []
    columns = zip(*(found[bone] for bone in bones), strict=True)
    return SourceSkeleton(*(dict(zip(bones, column, strict=True)) for column in columns))


def _usual_toes(found: dict[str, _Bone], side: str) -> _Bone:
    """For a skeleton that ends at the ankle."""
    foot = found[f"{side}Foot"]
    shank = foot.rest - found[f"{side}LowerLeg"].rest
    left = unit(found["leftUpperLeg"].rest - found["rightUpperLeg"].rest)
    return _fixed_to(foot, 0.15 * shank + 0.3 * np.cross(shank, left))


def _usual_head(found: dict[str, _Bone]) -> _Bone:
    """For a skeleton that ends at the neck or at the shoulders. The shares are a typical adult's."""
    shoulders, hips = (
        (found[f"left{part}"].rest + found[f"right{part}"].rest) / 2 for part in ("UpperArm", "UpperLeg")
    )
    if "neck" in found:
        return _fixed_to(found["neck"], 0.22 * (shoulders - hips))
    top = next(found[bone] for bone in ("chest", "spine", "hips") if bone in found)
    return _fixed_to(top, shoulders + 0.3 * (shoulders - hips) - top.rest)


def _fixed_to(bone: _Bone, offset: Floats) -> _Bone:
    """A made-up bone that moves rigidly with `bone`, at `offset` (3,) from it at rest."""
    positions = bone.positions + quaternions.rotate(bone.rotations, offset)
    return _Bone(bone.rest + offset, positions, bone.rotations)

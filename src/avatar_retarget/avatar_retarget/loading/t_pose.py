"""T-pose alignment: finds the rotation of each bone of a foreign skeleton that makes zero POSE's T-pose.

Most files rest in some human stance: a T, an A, arms down or legs apart. There each limb is swung into place,
and the other bones keep their orientation. In other files the rest pose is collapsed: every bone lies along
the same axis, so only the motion tells which way a bone faces.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import unit
from pose_core.humanoid import FINGERS, SIDES, parent_indices

FORWARD, LEFT, UP = np.eye(3)
SQUARE = np.cos(np.radians(15))
"""A trunk that leans less than this from one of the file's axes is meant to stand along it."""

_BACK = ("spine", "chest", "neck")
# Each bone's next joint, and the direction in which that lies on the left side of a T-pose.
_LIMBS = {
    "UpperArm": ("LowerArm", LEFT),
    "LowerArm": ("Hand", LEFT),
    "Hand": ("MiddleProximal", LEFT),
    "UpperLeg": ("LowerLeg", -UP),
    "LowerLeg": ("Foot", -UP),
} | {
    finger + part: (finger + following, FORWARD + LEFT if finger == "Thumb" else LEFT)
    for finger, parts in FINGERS.items()
    for part, following in pairwise(parts)
}
_IF_COLLAPSED = {"Shoulder": ("UpperArm", LEFT), "Foot": ("Toes", 2 * FORWARD - UP)}
_HINGES = {"UpperArm": ("LowerArm", "Hand", -UP), "UpperLeg": ("LowerLeg", "Foot", LEFT)}


@dataclass(frozen=True, eq=False)
class SourceSkeleton:
    """Humanoid bones as a file has them, by name."""

    rest: dict[str, Floats]
    """(3,) positions with every rotation zero."""
    positions: dict[str, Floats]
    """(frames, 3)."""
    rotations: dict[str, Floats]
    """(frames, 4) in the file's world."""

    def in_frame_of(self, bone: str, vectors: Floats) -> Floats:
        """Returns the mean (3,) of `vectors` (frames, 3) in the bone's own axes."""
        return quaternions.rotate(quaternions.inverse(self.rotations[bone]), vectors).mean(0)

    def span(self, start: str, end: str) -> Floats:
        return self.positions[end] - self.positions[start]

    def rest_up(self) -> Floats | None:
        """Returns the direction (3,) from the hips to the head at rest, or None if that is collapsed."""
        rest = self.rest
        up = unit(rest["head"] - (rest["leftUpperLeg"] + rest["rightUpperLeg"]) / 2)
        left = unit(rest["leftUpperLeg"] - rest["rightUpperLeg"])
        legs = [unit(rest[f"{side}LowerLeg"] - rest[f"{side}UpperLeg"]) @ up for side in SIDES]
        arms = unit(rest["leftUpperArm"] - rest["rightUpperArm"]) @ left
        return up if max(legs) < 0.5 and arms > 0.7 and abs(up @ left) < 0.5 else None


def nearest_axis(direction: Floats) -> Floats:
    index = np.abs(direction).argmax()
    return np.eye(3)[index] * np.sign(direction[index])


def corrections(skeleton: SourceSkeleton) -> dict[str, Floats]:
    """Returns for each bone the rotation (4,) from POSE's axes for it to the file's."""
    bones, collapsed = tuple(skeleton.rest), skeleton.rest_up() is None
    turns = {"hips": _hips(skeleton)}
    for bone, parent in list(zip(bones, parent_indices(bones), strict=True))[1:]:
        turn = turns[bones[parent]]
        if aim := _aim(skeleton, bone, collapsed):
            direction, wanted = aim
            turn = quaternions.multiply(_swing(quaternions.rotate(turn, wanted), direction), turn)
            if collapsed:
                found, across = _twist_reference(skeleton, bone, bones[parent], turns[bones[parent]], wanted)
                turn = _twisted(turn, wanted, nearest_axis(found - direction * (found @ direction)), across)
        turns[bone] = turn
    # Elbows bend every way in files. This comes last, so that forearm and hand keep their bearing.
    for arm in (f"{side}UpperArm" for side in SIDES):
        if hinge := _hinge(skeleton, arm):
            turns[arm] = _twisted(turns[arm], LEFT, *hinge)
    return turns


def _hips(skeleton: SourceSkeleton) -> Floats:
    left = unit(skeleton.in_frame_of("hips", skeleton.span("rightUpperLeg", "leftUpperLeg")))
    up = skeleton.rest_up()
    if up is None:
        up = nearest_axis(skeleton.in_frame_of("hips", skeleton.span("hips", "head")))
    up, left = (axis if (axis := nearest_axis(v)) @ v > SQUARE else v for v in (up, left))
    forward = unit(np.cross(left, up))
    return quaternions.from_matrix(np.column_stack([forward, np.cross(up, forward), up]))


def _sided(bone: str) -> tuple[str, str, Floats]:
    """Its side, the rest of its name, and the factors (3,) that mirror a left direction for it."""
    side = next((side for side in SIDES if bone.startswith(side)), "")
    return side, bone.removeprefix(side), np.array([1, -1 if side == "right" else 1, 1])


def _aim(skeleton: SourceSkeleton, bone: str, collapsed: bool) -> tuple[Floats, Floats] | None:
    """Where the bone points in its own axes, and where in a T-pose; None if it just follows its parent."""
    side, part, mirror = _sided(bone)
    if collapsed and bone in (*_BACK, "head"):
        start = bone if bone in _BACK else "neck"
        return nearest_axis(skeleton.in_frame_of(bone, skeleton.span(start, "head"))), UP
    following, wanted = ((_LIMBS | _IF_COLLAPSED) if collapsed else _LIMBS).get(part, ("", UP))
    if side + following not in skeleton.rest:
        return None
    direction = skeleton.in_frame_of(bone, skeleton.span(bone, side + following))
    return (unit(direction), unit(wanted * mirror)) if np.linalg.norm(direction) > 1e-6 else None


def _hinge(skeleton: SourceSkeleton, bone: str) -> tuple[Floats, Floats] | None:
    """The axis of the elbow or knee at its end, in its own axes and in a T-pose; None if it never bends."""
    side, part, mirror = _sided(bone)
    if part not in _HINGES:
        return None
    middle, end, wanted = _HINGES[part]
    bends = np.cross(unit(skeleton.span(bone, side + middle)), unit(skeleton.span(side + middle, side + end)))
    sines = np.linalg.norm(bends, axis=1, keepdims=True)
    if sines.max() < 0.4:
        return None
    # A mirror reverses the sense of a turn, as well as its axis's Y.
    return skeleton.in_frame_of(bone, bends * sines**2), wanted * mirror * mirror[1]


def _twist_reference(
    skeleton: SourceSkeleton, bone: str, parent: str, parents_turn: Floats, along: Floats
) -> tuple[Floats, Floats]:
    """Returns a direction across a bone of a collapsed skeleton, in its own axes and in a T-pose."""
    side, part, _ = _sided(bone)
    if hinge := _hinge(skeleton, bone):
        return hinge
    if part == "Hand":  # which has an aim only if it has fingers
        return skeleton.in_frame_of(
            bone, skeleton.span(f"{side}LittleProximal", f"{side}IndexProximal")
        ), FORWARD
    # Otherwise it twists little against its parent, and least about the axis on which it bends.
    across = LEFT if along[1] == 0 else UP if part.startswith(("LowerArm", "Thumb")) else FORWARD
    parents = quaternions.multiply(skeleton.rotations[parent], parents_turn)
    return skeleton.in_frame_of(bone, quaternions.rotate(parents, across)), across


def _swing(start: Floats, end: Floats) -> Floats:
    """Returns the shortest rotation (4,) from one unit vector to another."""
    if start @ end < -0.999:  # any half turn would do; one about an axis keeps the axes square
        return np.append(unit(np.cross(start, np.eye(3)[np.abs(start).argmin()])), 0)
    return quaternions.between(start, end)


def _twisted(turn: Floats, along: Floats, found: Floats, wanted: Floats) -> Floats:
    """Twist about `along` until `wanted` points towards `found`."""
    found = quaternions.rotate(quaternions.inverse(turn), found)
    wanted = wanted - along * (wanted @ along)
    angle = np.arctan2(np.cross(wanted, found) @ along, wanted @ found)
    return quaternions.multiply(turn, quaternions.from_vector(along * angle))

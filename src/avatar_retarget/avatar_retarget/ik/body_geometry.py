"""Collision geometry, measured on an avatar's skin: soles, hands, and convex hulls of torso and head."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from pose_core.humanoid import FINGERS
from pose_core.pose import Pose

TRUNK = ("hips", "spine", "chest", "upperChest", "neck", "head")
TRIM = 0.05
"""Metres of hair, tail or backpack that count as body. Hands may pass through the rest."""

_STEPS = np.array([step for step in product(range(-2, 3), repeat=3) if np.gcd.reduce(step) == 1])
DIRECTIONS = _STEPS / np.linalg.norm(_STEPS, axis=1, keepdims=True)
"""The face normals (98, 3) of every hull, which is a discrete oriented polytope (k-DOP)."""


class Skin(NamedTuple):
    """One mesh in the T-pose."""

    points: Floats
    """(v, 3)."""
    bones: Ints
    """(v,) the bone that moves each most."""
    loose: Flags
    """(v,) true where it hangs on a chain of joints of its own, as hair does."""
    triangles: Ints
    joints: Ints
    """(v, 4) the bones that move each."""
    levers: Floats
    """(v, 4, 4) each vertex in those bones' frames, in homogeneous coordinates and times its weight."""


@dataclass(frozen=True, eq=False)
class BodyGeometry:
    heel: float
    """Metres by which the sole reaches behind the ankle."""
    tip: float
    """Metres by which it reaches ahead of it."""
    half_width: float
    """Metres by which it reaches to either side."""
    hand: float
    """Metres from the wrist to the fingertips."""
    thumb: Floats
    """(3,) from the left wrist to the front of that hand."""
    hulls: dict[str, Floats]
    """For each bone of the trunk that has flesh, how far (98,) that reaches along each of `DIRECTIONS`."""
    extremes: dict[str, Floats]
    """For each bone, its joint and its vertices that lie farthest along `DIRECTIONS`.

    They are given for linear blend skinning, as `Skin.levers` (p, bones, 4) on all the bones.
    """


def bounding_boxes(hulls: Floats) -> tuple[Floats, Floats]:
    """Returns the middle (..., 3) and the half sizes (..., 3) of the box around each hull (..., 98)."""
    high, low = (hulls[..., (DIRECTIONS * sign).argmax(0)] for sign in (1, -1))
    return (high - low) / 2, (high + low) / 2


def sole_level(bones: tuple[str, ...], places: Floats, skins: Sequence[Skin], files_floor: float) -> float:
    """Returns the height of the soles. A figure with no skin on its legs keeps its file's floor, if near."""
    legs = _vertices(bones, skins, "Foot", "Toes", "LowerLeg")
    ankle = places[bones.index("leftFoot"), 2]
    if len(legs) and legs[:, 2].min() < ankle:
        return float(legs[:, 2].min())
    return float(files_floor if 1.25 * ankle < files_floor < ankle else 1.1 * ankle)


def measure_geometry(rest: Pose, skins: Sequence[Skin] = ()) -> BodyGeometry:
    """Measures the skins. Missing feet and hands are estimated from the bones, but a missing trunk is not."""
    ankle, wrist = rest.position("leftFoot"), rest.position("leftHand")
    leg = float(rest.position("leftUpperLeg")[2] - ankle[2])
    heel, tip, half_width = 0.07 * leg, 0.24 * leg, 0.05 * leg
    foot = _vertices(rest.bones, skins, "leftFoot", "leftToes") - ankle
    if len(sole := foot[foot[:, 2] < 0]) and np.ptp(sole[:, 0]) > 0.05 * leg:
        heel, tip, half_width = -sole[:, 0].min(), sole[:, 0].max(), np.abs(sole[:, 1]).max()
    fingers = [bone for bone in rest.bones if bone.startswith(tuple(f"left{name}" for name in FINGERS))]
    hand = _vertices(rest.bones, skins, "leftHand", *fingers) - wrist
    if hand[:, 1].max(initial=0) < 0.02 * leg:
        hand = np.array([(0, 0.75, 0), (0.3, 0.4, 0)]) * (wrist - rest.position("leftLowerArm"))[1]
    length, thumb = hand[:, 1].max(), 0.9 * hand[hand[:, 0].argmax()]
    hulls = {bone: hull for bone in TRUNK if (hull := _hull(rest, skins, bone)) is not None}
    extremes = {bone: _extremes(rest, skins, bone) for bone in rest.bones}
    return BodyGeometry(float(heel), float(tip), float(half_width), float(length), thumb, hulls, extremes)


def _vertices(bones: tuple[str, ...], skins: Sequence[Skin], *endings: str) -> Floats:
    """Returns the vertices (v, 3) of the bones whose names end in one of `endings`."""
    chosen = np.array([bone.endswith(endings) for bone in bones])
    return np.concatenate([np.zeros((0, 3)), *(skin.points[chosen[skin.bones]] for skin in skins)])


def _extremes(rest: Pose, skins: Sequence[Skin], bone: str) -> Floats:
    """Finds a bone's support points. Hair and tails are left out, so that nobody lies on top of them."""
    index, count = rest.bones.index(bone), len(rest.bones)
    own = [(skin, (skin.bones == index) & ~skin.loose) for skin in skins]
    points = np.vstack([rest.position(bone), *(skin.points[chosen] for skin, chosen in own)])
    joints = np.vstack([[index] * 4, *(skin.joints[chosen] for skin, chosen in own)])
    levers = np.concatenate([np.diag([0, 0, 0, 1.0])[None], *(skin.levers[chosen] for skin, chosen in own)])
    kept = np.unique((points @ DIRECTIONS.T).argmax(0))
    return np.eye(count)[joints[kept]].swapaxes(1, 2) @ levers[kept]


def _hull(rest: Pose, skins: Sequence[Skin], bone: str) -> Floats | None:
    """Returns the distances (98,) of a bone's k-DOP faces from its joint, or None if it has no skin."""
    if bone not in rest.bones:
        return None
    in_trunk = np.isin(rest.bones, TRUNK)
    whole, firm = np.full((2, len(DIRECTIONS)), -np.inf)
    for skin in skins:
        # Triangles that span two bones of the trunk count for both, or there would be gaps between hulls.
        corners = np.unique(skin.triangles[(skin.bones[skin.triangles] == rest.bones.index(bone)).any(1)])
        corners = corners[in_trunk[skin.bones[corners]]]
        reaches = (skin.points[corners] - rest.position(bone)) @ DIRECTIONS.T
        whole = np.maximum(whole, reaches.max(0, initial=-np.inf))
        firm = np.maximum(firm, reaches[~skin.loose[corners]].max(0, initial=-np.inf))
    if np.isfinite(firm[0]):
        return np.minimum(whole, firm + TRIM)
    return whole if np.isfinite(whole[0]) else None

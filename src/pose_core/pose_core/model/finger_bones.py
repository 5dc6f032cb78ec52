"""Hands from finger bones alone, as a take has them."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.geometry.vectors import lengths
from pose_core.hand import FINGER_ANGLES, KEYPOINTS, finger_links
from pose_core.humanoid import FINGERS, SIDES
from pose_core.model.skeleton import ROOT_POSITION, Skeleton
from pose_core.pose import Pose, TrackedHand

_LINKS = {side: finger_links(side, coupled=False) for side in SIDES}
_OFFSETS = {link.name: np.array(link.offset) for links in _LINKS.values() for link in links}


class _Layout(NamedTuple):
    """The whole hands among a figure's bones."""

    sides: tuple[str, ...]
    rows: Ints
    """(hands, 21) each keypoint's bone."""
    tips: Floats
    """(hands, 21, 4, 1) its direction from that bone, scaled as a share of the bone's own offset."""


def tip_offset(distal: str, offset: Floats) -> Floats:
    """(3,) a fingertip from its last joint, in the hand model's proportion to that joint's own offset."""
    return (
        _OFFSETS[distal.replace("Distal", "Tip")]
        * np.sqrt(offset @ offset)
        / np.linalg.norm(_OFFSETS[distal])
    )


def has_fingers(pose: Pose) -> bool:
    return bool(_layout(pose.bones).sides)


def hand_keypoints(pose: Pose) -> dict[str, Floats]:
    """(21, 3) in the world, for each side that has all its finger bones."""
    layout = _layout(pose.bones)
    frames, sizes = pose.world_from_bone.take(layout.rows, 0), lengths(pose.translations.take(layout.rows, 0))
    points = frames[..., :3, 3] + (frames @ layout.tips)[..., :3, 0] * sizes
    return dict(zip(layout.sides, points, strict=True))


def hands_of(pose: Pose) -> Iterator[TrackedHand]:
    if (layout := _layout(pose.bones)).sides:
        x = _skeleton(layout.sides).measure(pose.rotations.take(layout.rows[:, 1:].ravel(), 0))
        values = iter(x[len(ROOT_POSITION) :].tolist())
        for (side, points), wrist in zip(hand_keypoints(pose).items(), layout.rows[:, 0], strict=True):
            angles = dict(zip(FINGER_ANGLES, values, strict=False))
            yield TrackedHand(pose.person, side, points, angles, bool(pose.seen[wrist]), False)


@cache
def _skeleton(sides: tuple[str, ...]) -> Skeleton:
    """One for both hands, since measuring them together costs no more than measuring one."""
    return Skeleton([link for side in sides for link in _LINKS[side]])


@cache
def _layout(bones: tuple[str, ...]) -> _Layout:
    hands = {}
    for side in SIDES:
        names = [f"{side}Hand"]
        names += [side + finger + part for finger, parts in FINGERS.items() for part in (*parts, parts[-1])]
        if set(names) <= set(bones):
            hands[side] = names
    rows, tips = np.zeros((len(hands), len(KEYPOINTS)), int), np.zeros((len(hands), len(KEYPOINTS), 4, 1))
    for hand, names in enumerate(hands.values()):
        rows[hand] = [bones.index(name) for name in names]
        tips[hand, 4::4, :3, 0] = [tip_offset(name, np.array([1.0, 0, 0])) for name in names[4::4]]
    return _Layout(tuple(hands), rows, tips)

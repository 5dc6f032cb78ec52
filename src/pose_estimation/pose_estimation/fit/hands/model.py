"""The hand that is fitted, where the network's landmarks lie on it, and what is usual for its coordinates.

Noises and spreads were tuned on renders and on the five real clips of `bench/hands.py`.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.vectors import lengths
from pose_core.hand import DIP_SHARE, FINGER_ANGLES, KEYPOINT_BONES, KEYPOINTS, RELAXED, free_hand_links
from pose_core.model.kinematics import Kinematics
from pose_core.model.skeleton import Link, Skeleton
from pose_estimation.fit.model import by_name
from pose_estimation.fit.residuals.directions import differences

PALM = np.array([0, 5, 9, 13, 17])

_THUMB = [(6.9, 0.9, -13.4), (2.4, 2.1, -3.5), (-7.3, -2.4, -1.9), (-4.6, -1.1, 0.6)]
_FINGER = [(0, 0.7, -7.2), (0, -2.9, -3.9), (0, -1.4, -4.3), (0, -4, -0.5)]
DISPLACED = np.array([(-2.4, 14, -1.8), *_THUMB, *_FINGER * 4]) * 0.5 / 1000
"""(21, 3) metres from each joint of a left hand to its landmark, in the axes of the bone before.

The numbers are millimetres, from renders with known joints. Part of that is the rendered hand's own, so they
are halved.
"""


def skeleton(side: str) -> Skeleton:
    """A link for each of `KEYPOINTS`, then one for each landmark. Both sides order coordinates alike."""
    joints = free_hand_links(side, coupled=False)
    for point in range(6, len(joints)):  # short fingers are short together, which tells them from bent ones
        if point not in PALM:
            joints[point] = replace(joints[point], sizes=(*joints[point].sizes, f"{side}_hand_fingers"))
    shifts = DISPLACED * (1, 1 if side == "left" else -1, 1)
    landmarks = [
        Link(name, joint.parent or joint.name, tuple(shift + joint.offset), sizes=joint.sizes)
        for name, joint, shift in zip(KEYPOINTS, joints, shifts, strict=True)
    ]
    return Skeleton(joints + landmarks)


NAMES = tuple(name.removeprefix("left_") for name in skeleton("left").names)
LINKS = np.arange(len(KEYPOINTS)) + len(KEYPOINTS)
TURN = slice(3, 6)
FINGERS = slice(6, 6 + len(FINGER_ANGLES))
SIZES = slice(FINGERS.stop, None)


def _row(**values: float) -> Floats:
    return np.array([values.get(name, 0.0) for name in NAMES])


def _open_hand() -> Floats:
    kinematics = Kinematics(skeleton("left"))
    kinematics.move(_row())
    return kinematics.positions[LINKS]


REST = _row(**RELAXED)
NOISE = np.array([6, 4.2, 3, 2.5, 1.8, *[3.5, 2.5, 2.5, 1.8] * 4]) / 1000
"""Metres by which each landmark usually misses its place."""
SEGMENTS = differences(np.array([*KEYPOINT_BONES, (5, 17)]), len(KEYPOINTS))
SLOPE_NOISE = 0.25 + 0.003 / lengths(SEGMENTS @ _open_hand())[:, 0]
"""How far off the network's slope in depth is along each segment: a quarter of its length, and 3 mm."""

PROCESS_NOISE = by_name(NAMES, {**dict.fromkeys("xyz", 1.5), "hand_": 3.0}, 0)
PROCESS_NOISE[FINGERS] = [1.0 if "abduction" in name else 4.5 for name in FINGER_ANGLES]
PROCESS_NOISE[SIZES] = 0
"""How much each coordinate's speed changes in a second of calm motion, in its own units a second."""

SIZE_SPREAD = np.array([0.3 if name.startswith("hand") else 0.1 for name in NAMES[SIZES]])
"""How far the logarithm of each size usually strays from zero."""


def _couplings() -> list[tuple[Floats, float]]:
    """Sums of angles that stay near their values at rest, each with the degrees by which it strays."""
    fingers = ("index", "middle", "ring", "little")
    couplings: list[tuple[Floats, float]] = [
        (_row(thumb_cmc_flexion=1), 30),
        (_row(thumb_cmc_abduction=1), 30),
        (_row(thumb_mcp_flexion=1), 30),
        (_row(thumb_mcp_abduction=1), 5),
        (_row(thumb_ip_flexion=1), 40),
        (_row(thumb_ip_flexion=1, thumb_mcp_flexion=-1), 20),
    ]
    for finger in fingers:
        mcp, spread, pip, dip = (_row(**{name: 1}) for name in FINGER_ANGLES if name.startswith(finger))
        couplings += [
            (mcp, 55),
            (spread, 15 if finger == "little" else 10),
            (pip, 60),
            (dip - DIP_SHARE * pip, 10),
            (pip - mcp, 50),
        ]
    for one, other in pairwise(fingers):
        for joint, degrees in (("mcp_flexion", 40), ("pip_flexion", 50), ("mcp_abduction", 11)):
            couplings.append((_row(**{f"{one}_{joint}": 1, f"{other}_{joint}": -1}), degrees))
    return couplings


POSTURE_PRIOR = np.sum([np.outer(row, row) / np.radians(spread) ** 2 for row, spread in _couplings()], axis=0)
"""(coordinates, coordinates) the information with which they pull towards `REST`."""

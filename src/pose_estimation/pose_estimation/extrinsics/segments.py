"""The body as self-calibration sees it: the prior's points, and segments of constant length between them."""

from functools import cache

import numpy as np

from pose_core.arrays import Floats
from pose_core.landmarks import JOINTS
from pose_core.model.kinematics import Kinematics
from pose_core.person import HEIGHT
from pose_estimation.detection.keypoint_model import KeypointModel, mirror_order, unsided
from pose_estimation.fit.model import SKELETON
from pose_estimation.prior.body_points import POINTS, SEGMENTS, points

ROWS = np.array([JOINTS.index(point) for point in POINTS])
TRUNK = points("shoulder", "hip")
OTHER_SIDE = mirror_order(POINTS)
_IS_LEG = np.isin(np.arange(len(POINTS)), points("hip", "knee", "ankle", "heel", "foot_index"))
LABELLINGS = np.where(
    [_IS_LEG & False, _IS_LEG, ~_IS_LEG, _IS_LEG | True], OTHER_SIDE, np.arange(len(POINTS))
)
"""(4, points) as the network has them, and with left and right exchanged in the legs, above them, or both."""

_NAMES = [f"{unsided(POINTS[start])} {unsided(POINTS[end])}" for start, end in SEGMENTS]
KINDS = tuple(dict.fromkeys(_NAMES))
KIND = np.array([KINDS.index(name) for name in _NAMES])
"""(segments,) a left segment and its right fellow are of one kind, and have one length."""
_STRETCH = {"hip shoulder": 0.03, "shoulder shoulder": 0.03, "shoulder ear": 0.06}
STRETCH = np.array([_STRETCH.get(name, 0.015) for name in _NAMES])
"""(segments,) metres by which each one's length varies. The spine, the collar bones and the neck bend."""
INFLATION = 1.015
"""Noise lengthens triangulated segments: by this much beside the skeleton fit, on renders and on pose2sim."""
_STATURE = [KINDS.index(name) for name in ("hip shoulder", "hip knee", "knee ankle")]


def vectors(positions: Floats) -> Floats:
    """(..., segments, 3) from points (..., points, 3)."""
    return positions[..., SEGMENTS[:, 1], :] - positions[..., SEGMENTS[:, 0], :]


def weakest_end(values: Floats) -> Floats:
    """(..., segments) the smaller of each segment's two values, from (..., points)."""
    return values[..., SEGMENTS].min(-1)


@cache
def typical_lengths(model: KeypointModel) -> Floats:
    """(kinds,) in metres, between that network's keypoints on a person of `HEIGHT`."""
    kinematics = Kinematics(SKELETON)
    kinematics.move(SKELETON.coordinates({}))
    positions = kinematics.positions[[SKELETON.link_index[point] for point in POINTS]]
    lengths = np.linalg.norm(vectors(positions + model.displacements[ROWS]), axis=1)
    return np.bincount(KIND, lengths) / np.bincount(KIND)


def stature(lengths: Floats, model: KeypointModel) -> float:
    """The height in metres of a person whose segments have these lengths (kinds,)."""
    return HEIGHT / INFLATION * float(lengths[_STATURE].sum() / typical_lengths(model)[_STATURE].sum())

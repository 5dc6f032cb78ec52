"""Time-delay estimation: a grid search for the shift with the least epipolar error on a moving person."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_estimation.association.epipolar import gaps
from pose_estimation.fit.model import OTHER_SIDE, points
from pose_estimation.fit.view import View

LONGEST = 0.5
"""The largest delay that is looked for, in seconds."""
STEP = 0.02
"""Seconds between the delays that are tried. It is under one frame, and a parabola refines the best."""
SAMPLES = 40
"""The most moments that are compared. It bounds the search's cost at that of about six fits."""
MIN_OVERLAP = 0.6
"""Seconds that both cameras must have seen, which is about one step or swing of an arm."""
MAX_COST_RATIO = 0.8
"""A delay is believed if it leaves at most this share of the epipolar error. The value is empirical."""

_JOINTS = points("shoulder", "elbow", "wrist", "knee", "ankle", "ear")
_SIDES = np.array([_JOINTS, OTHER_SIDE[_JOINTS]])
_SHIFTS = np.arange(-LONGEST, LONGEST + STEP / 2, STEP)


def find_delay(reference: Sequence[View], late: Sequence[View], present: float) -> float:
    """Seconds by which `late` runs behind the reference; `present` unless the motion shows otherwise."""
    costs = _costs(reference, late, np.append(_SHIFTS, present))
    best = int(costs[:-1].argmin())
    if not (0 < best < len(_SHIFTS) - 1 and np.isfinite(costs[best - 1 : best + 2]).all()):
        return present
    if costs[best] > MAX_COST_RATIO * costs[-1] - 0.002:
        return present
    if abs(_SHIFTS[best] - present) < np.median(np.diff([view.stamp for view in late])) / 2:
        return present  # slow cameras cannot tell so small a change from the error of interpolating
    before, at, after = costs[best - 1 : best + 2]
    return float(_SHIFTS[best] + STEP * (before - after) / (2 * (before - 2 * at + after) + 1e-12))


def _costs(reference: Sequence[View], late: Sequence[View], shifts: Floats) -> Floats:
    """For each shift, how many metres the gaps between the rays vary; infinite with too little overlap."""
    chosen = reference[:: -(-len(reference) // SAMPLES)]
    stamps = np.array([view.stamp for view in late])
    wanted = np.array([view.stamp for view in chosen]) + shifts[:, None]
    after = np.searchsorted(stamps, wanted).clip(1, len(late) - 1)
    spans = stamps[after] - stamps[after - 1]
    fractions = (wanted - stamps[after - 1]) / np.maximum(spans, 1e-6)
    covered = (fractions >= 0) & (fractions <= 1) & (spans < 0.25)

    table = np.array([np.column_stack([view.rays, view.confidence]) for view in late], np.float32)[:, _SIDES]
    blend = fractions.clip(0, 1).astype(np.float32)[..., None, None, None]
    others = table[after - 1] * (1 - blend) + table[after] * blend  # (shifts, moments, sides, joints, 4)
    rays = np.array([view.rays[_JOINTS] for view in chosen])[:, None]
    both_ways = gaps(late[0].origin - chosen[0].origin, rays, others[..., :3])
    side = np.abs(both_ways).sum(-1).argmin(-1)[..., None, None]
    distances = np.take_along_axis(both_ways, side, 2)[:, :, 0].clip(-0.25, 0.25)
    weights = np.take_along_axis(others[..., 3], side, 2)[:, :, 0] * covered[..., None] + 1e-9
    weights *= np.array([view.confidence[_JOINTS] for view in chosen]) + 1e-9

    # A landmark's constant offset comes from the network or the calibration, and says nothing of time.
    distances -= (distances * weights).sum(1, keepdims=True) / weights.sum(1, keepdims=True)
    costs = (np.abs(distances) * weights).sum((1, 2)) / weights.sum((1, 2))
    overlap = covered.mean(1) * (chosen[-1].stamp - chosen[0].stamp)
    return np.where(overlap > MIN_OVERLAP, costs, np.inf)

"""Time-delay estimation: a grid search for the shift with the least epipolar error on a moving person."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_estimation.association.epipolar import gaps_by_axis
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
    if reference[-1].stamp - reference[0].stamp <= MIN_OVERLAP:
        return present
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

    # The last two axes are the shifts and the moments, so that NumPy's inner loops are long.
    rays, confidence = np.array([v.rays for v in late]), np.array([v.confidence for v in late])
    table = np.concatenate([rays.T, confidence.T[None]], dtype=np.float32).take(_SIDES, 1)
    blend, changes = fractions.clip(0, 1).astype(np.float32), np.diff(table)
    *others, confidence = table.take(after - 1, 3) + changes.take(after - 1, 3) * blend
    rays = np.array([view.rays for view in chosen], np.float32).T[:, _JOINTS, None]
    kept, exchanged = gaps_by_axis((late[0].origin - chosen[0].origin).tolist(), rays, others)
    is_exchanged = np.abs(exchanged).sum(0) < np.abs(kept).sum(0)
    distances = np.where(is_exchanged, exchanged, kept).clip(-0.25, 0.25)  # (joints, shifts, moments)
    weights = np.where(is_exchanged, confidence[1], confidence[0]) * covered + 1e-9
    weights *= np.array([view.confidence for view in chosen]).T[_JOINTS, None] + 1e-9

    # A landmark's constant offset comes from the network or the calibration, and says nothing of time.
    distances -= (distances * weights).sum(2, keepdims=True) / weights.sum(2, keepdims=True)
    costs = (np.abs(distances) * weights).sum((0, 2), float) / weights.sum((0, 2), float)
    overlap = covered.mean(1) * (chosen[-1].stamp - chosen[0].stamp)
    return np.where(overlap > MIN_OVERLAP, costs, np.inf)

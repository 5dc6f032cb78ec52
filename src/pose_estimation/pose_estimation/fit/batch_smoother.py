"""One person's moments fitted all at once, so that each pose draws on what follows it too.

The unknowns are the coordinates at every moment. A moment is tied only to the two on either side, so each
Gauss-Newton step is one banded system, whose cost grows in step with the clip.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solveh_banded

from pose_core.arrays import Flags, Floats
from pose_core.solver import NormalEquations
from pose_estimation.fit.floor import SOLES, grip
from pose_estimation.fit.frame_residuals import FrameResiduals
from pose_estimation.fit.kalman_filter import COASTING, speed_variance
from pose_estimation.fit.model import DRIFT, PROCESS_NOISE, SKELETON

STEPS = 3
WINDOW, OVERLAP = 900, 90
"""Moments that are solved together, which bounds the memory, and how many of them the next window redoes."""
SMOOTHING = 2.0
"""The motion weighs so much more than it does live, where that would make it lag."""
DAMPING, FIRM = 10.0, 1e16
"""Springs that keep each step modest, and that hold a coordinate where it is."""

_COUNT = len(SKELETON.names)
_MOVES = PROCESS_NOISE > 0
_SIZES = np.isin(SKELETON.names, SKELETON.sizes)
_CAMERA_HEIGHT = SKELETON.index["camera_height"]
_LOWER, _SQUARE = np.tril_indices(_COUNT), np.indices((_COUNT, _COUNT)).reshape(2, -1)


def refit(moments: Sequence[FrameResiduals], xs: Floats, joined: Flags) -> Floats:
    """Improve on coordinates (moments, coordinates).

    `joined` (moments,) is false where the motion starts afresh; only the body's sizes carry over that.
    """
    xs, held = xs.copy(), np.zeros(xs.shape, bool)
    if len(xs) > WINDOW:  # the sizes come from moments all through the clip, and every window keeps them
        sample = slice(None, None, len(xs) // WINDOW + 1)
        apart = np.zeros_like(joined)
        xs[:, _SIZES] = _solve(moments[sample], xs[sample], apart[sample], held[sample])[0, _SIZES]
        held[:, _SIZES] = True
    for start in range(0, max(len(xs) - OVERLAP, 1), WINDOW - OVERLAP):
        window = slice(start, start + WINDOW)
        xs[window] = _solve(moments[window], xs[window], joined[window], held[window])
        held[window.stop - OVERLAP :][:2] = True  # the next goes on from this place, at this speed
    return xs


def _solve(moments: Sequence[FrameResiduals], xs: Floats, joined: Flags, held: Flags) -> Floats:
    for _ in range(STEPS):
        xs = _step(moments, xs, joined[1:], held)
    return xs


class _Band:
    """Normal equations over (moments, coordinates). `hessian[t, i, d]` lies d places below the diagonal."""

    def __init__(self, moments: int) -> None:
        self.hessian = np.zeros((moments, _COUNT, 2 * _COUNT + 1))
        self.rhs = np.zeros((moments, _COUNT))

    def add(self, t: int, equations: NormalEquations) -> None:
        rows, columns = _LOWER
        self.hessian[t, columns, rows - columns] += equations.hessian[rows, columns]
        self.rhs[t] += equations.rhs

    def tie(self, t: int, block: Floats) -> None:
        """Add the block whose columns are moment t's, and whose rows are the next one's."""
        rows, columns = _SQUARE
        self.hessian[t, columns, _COUNT + rows - columns] += block.ravel()

    def add_differences(self, xs: Floats, factors: Sequence[Floats | float], weights: Floats) -> None:
        """Ask that each coordinate's sum of `factors[k] * xs[t + k]` be zero, with `weights[t]`."""
        spans = [slice(k, k + len(weights)) for k in range(len(factors))]
        errors = -sum(factor * xs[span] for factor, span in zip(factors, spans, strict=True))
        for k, span in enumerate(spans):
            self.rhs[span] += weights * factors[k] * errors
            for later, factor in enumerate(factors[k:]):
                self.hessian[span, :, later * _COUNT] += weights * factors[k] * factor

    def solve(self) -> Floats:
        band = self.hessian.reshape(self.rhs.size, -1).T[: self.rhs.size]
        steps = solveh_banded(band, self.rhs.ravel(), overwrite_ab=True, lower=True, check_finite=False)
        return steps.reshape(self.rhs.shape)


def _step(moments: Sequence[FrameResiduals], xs: Floats, joined: Flags, held: Flags) -> Floats:
    """`joined` is for each gap between moments."""
    band, solver = _Band(len(xs)), moments[0].room.solver
    gaps = np.maximum(np.diff([moment.stamp for moment in moments]), 1e-3)[:, None]
    between = np.pad(np.diff(xs, axis=0) / gaps * _MOVES * joined[:, None], ((1, 1), (0, 0)))
    speeds = (between[1:] + between[:-1]) / 2
    _add_moments(band, moments, xs, speeds, gaps[:, 0] * joined)
    _add_motion(band, moments, xs, speeds, gaps, joined[:, None])
    blocked = held | np.where(band.rhs < 0, xs <= solver.lower, xs >= solver.upper)
    band.hessian[..., 0] += DAMPING + FIRM * blocked
    return np.array([solver.limit(x) for x in xs + band.solve() * ~blocked])


def _add_moments(
    band: _Band, moments: Sequence[FrameResiduals], xs: Floats, speeds: Floats, gaps: Floats
) -> None:
    """Each moment's own residuals, and the hold of the floor on a sole that is low and slow."""
    before: tuple[NormalEquations, Floats, Floats] | None = None
    for t, (moment, x) in enumerate(zip(moments, xs, strict=True)):
        room, equations = moment.room, NormalEquations(np.zeros((_COUNT, _COUNT)), np.zeros(_COUNT))
        room.solver.kinematics.move(x)
        positions, jacobian, _ = moment.linearise(equations, x, speeds[t])
        soles, rows = positions[SOLES], jacobian[SOLES].reshape(-1, _COUNT)
        if before:
            earlier, earlier_soles, earlier_rows = before
            if room.has_floor and gaps[t - 1]:
                slips = soles - earlier_soles
                weights = grip(soles[:, 2], slips, gaps[t - 1], triangulated=not room.height).repeat(3)
                earlier.add_rows(earlier_rows, slips.ravel(), weights)
                equations.add_rows(rows, -slips.ravel(), weights)
                band.tie(t - 1, -(rows.T * weights) @ earlier_rows)
            band.add(t - 1, earlier)
        before = equations, soles, rows
    band.add(len(xs) - 1, equations)


def _add_motion(
    band: _Band, moments: Sequence[FrameResiduals], xs: Floats, speeds: Floats, gaps: Floats, joined: Flags
) -> None:
    """The live filter's model: speeds change gradually and die away, and all else only drifts."""
    variances = np.where(_MOVES, speed_variance(PROCESS_NOISE, speeds), np.inf) / SMOOTHING
    spans = (gaps[:-1] + gaps[1:]) / 2
    bends = 1 / gaps[:-1], -1 / gaps[:-1] - 1 / gaps[1:], 1 / gaps[1:]
    band.add_differences(xs, bends, joined[:-1] * joined[1:] / (variances[1:-1] * spans))
    drifts = np.tile(DRIFT**2, (len(gaps), 1))
    drifts[:, _CAMERA_HEIGHT] += [moment.legless for moment in moments[1:]]
    steady = np.where(_MOVES, joined / (variances[1:] * COASTING**2 * gaps), 1 / (drifts * gaps + 1e-12))
    band.add_differences(xs, (-1.0, 1.0), steady)

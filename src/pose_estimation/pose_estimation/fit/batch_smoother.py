"""One person's frames fitted all at once, so that each pose draws on what follows it too.

The unknowns are the coordinates at every frame. A frame is tied only to the two on either side, so each
Gauss-Newton step is one banded system, whose cost grows in step with the clip.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solveh_banded

from pose_core.arrays import Flags, Floats
from pose_core.solver import NormalEquations
from pose_estimation.fit.kalman_filter import speed_variance
from pose_estimation.fit.model import COASTING, PROCESS_NOISE, SIZES, SKELETON
from pose_estimation.fit.residuals.frame import FrameResiduals, Linearisation

STEPS = 3
WINDOW, OVERLAP = 900, 90
"""Frames that are solved together, which bounds the memory, and how many of them the next window redoes."""
SMOOTHING = 2.0
"""The motion weighs so much more than it does live, where that would make it lag."""
DAMPING, FIRM = 10.0, 1e16
"""Springs that keep each step modest, and that hold a coordinate where it is."""

_COUNT = len(SKELETON.names)
_MOVES = PROCESS_NOISE > 0
_LOWER, _SQUARE = np.tril_indices(_COUNT), np.indices((_COUNT, _COUNT)).reshape(2, -1)


def refit(frames: Sequence[FrameResiduals], xs: Floats, joined: Flags, final: Flags) -> Floats:
    """Improve on coordinates (frames, coordinates).

    `joined` (frames,) is false where the motion starts afresh; only the body's sizes carry over that. Frames
    that are `final` (frames,) stay as they are, and the others go on from them.
    """
    xs, held = xs.copy(), final[:, None].repeat(_COUNT, 1)
    if len(xs) > WINDOW:  # the sizes come from frames all through the clip, and every window keeps them
        sample = slice(None, None, len(xs) // WINDOW + 1)
        apart = np.zeros_like(joined)
        xs[:, SIZES] = _solve(frames[sample], xs[sample], apart[sample], held[sample])[0, SIZES]
        held[:, SIZES] = True
    for start in range(0, max(len(xs) - OVERLAP, 1), WINDOW - OVERLAP):
        window = slice(start, start + WINDOW)
        xs[window] = _solve(frames[window], xs[window], joined[window], held[window])
        held[window.stop - OVERLAP :][:2] = True  # the next goes on from this place, at this speed
    return xs


def _solve(frames: Sequence[FrameResiduals], xs: Floats, joined: Flags, held: Flags) -> Floats:
    for _ in range(STEPS):
        xs = _step(frames, xs, joined[1:], held)
    return xs


class _Band:
    """Normal equations over (frames, coordinates). `hessian[t, i, d]` lies d places below the diagonal."""

    def __init__(self, frames: int) -> None:
        self.hessian = np.zeros((frames, _COUNT, 2 * _COUNT + 1))
        self.rhs = np.zeros((frames, _COUNT))

    def add(self, t: int, equations: NormalEquations) -> None:
        rows, columns = _LOWER
        self.hessian[t, columns, rows - columns] += equations.hessian[rows, columns]
        self.rhs[t] += equations.rhs

    def tie(self, t: int, block: Floats) -> None:
        """Add the block whose columns are frame t's, and whose rows are the next one's."""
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


def _step(frames: Sequence[FrameResiduals], xs: Floats, joined: Flags, held: Flags) -> Floats:
    """`joined` is for each gap between frames."""
    band, solver = _Band(len(xs)), frames[0].context.solver
    gaps = np.maximum(np.diff([frame.stamp for frame in frames]), 1e-3)[:, None]
    between = np.pad(np.diff(xs, axis=0) / gaps * _MOVES * joined[:, None], ((1, 1), (0, 0)))
    speeds = (between[1:] + between[:-1]) / 2
    _add_frames(band, frames, xs, speeds, gaps[:, 0] * joined)
    _add_motion(band, frames, xs, speeds, gaps, joined[:, None])
    blocked = held | np.where(band.rhs < 0, xs <= solver.lower, xs >= solver.upper)
    band.hessian[..., 0] += DAMPING + FIRM * blocked
    return np.array([solver.limit(x) for x in xs + band.solve() * ~blocked])


def _add_frames(
    band: _Band, frames: Sequence[FrameResiduals], xs: Floats, speeds: Floats, gaps: Floats
) -> None:
    """Each frame's own residuals, and those on how its parts have moved since the last."""
    last: tuple[NormalEquations, Linearisation] | None = None
    for t, (frame, x) in enumerate(zip(frames, xs, strict=True)):
        equations = NormalEquations(np.zeros((_COUNT, _COUNT)), np.zeros(_COUNT))
        frame.context.solver.kinematics.move(x)
        now = frame.linearise(equations, x, speeds[t])
        if last:
            earlier, before = last
            if gaps[t - 1]:
                errors, weights = frame.motion(x, now, before.points, gaps[t - 1])
                earlier.add_rows(before.jacobian, -errors, weights)
                equations.add_rows(now.jacobian, errors, weights)
                band.tie(t - 1, -(now.jacobian.T * weights) @ before.jacobian)
            band.add(t - 1, earlier)
        last = equations, now
    band.add(len(xs) - 1, equations)


def _add_motion(
    band: _Band, frames: Sequence[FrameResiduals], xs: Floats, speeds: Floats, gaps: Floats, joined: Flags
) -> None:
    """The live filter's model: speeds change gradually and die away, and all else only drifts."""
    variances = np.where(_MOVES, speed_variance(PROCESS_NOISE, speeds), np.inf) / SMOOTHING
    spans = (gaps[:-1] + gaps[1:]) / 2
    bends = 1 / gaps[:-1], -1 / gaps[:-1] - 1 / gaps[1:], 1 / gaps[1:]
    band.add_differences(xs, bends, joined[:-1] * joined[1:] / (variances[1:-1] * spans))
    drifts = np.array([frame.drift for frame in frames])[1:] ** 2
    steady = np.where(_MOVES, joined / (variances[1:] * COASTING**2 * gaps), 1 / (drifts * gaps + 1e-12))
    band.add_differences(xs, (-1.0, 1.0), steady)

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
from pose_estimation.fit.model import CAMERA, COASTING, PROCESS_NOISE, SIZES, SKELETON
from pose_estimation.fit.residuals.frame import FrameResiduals, Linearisation

STEPS = 3
SMOOTHING = 2.0
"""The motion weighs so much more than it does live, where that would make it lag."""
DAMPING, FIRM = 10.0, 1e16
"""Springs that keep each step modest, and that hold a coordinate where it is."""

_COUNT = len(SKELETON.names)
_MOVES = PROCESS_NOISE > 0
_CAMERA = np.isin(SKELETON.names, CAMERA)


def refit(frames: Sequence[FrameResiduals], xs: Floats, joined: Flags, final: Flags) -> Floats:
    """Improve on coordinates (frames, coordinates).

    `joined` (frames,) is false where the motion starts afresh; only the body's sizes carry over that. The
    first frames may be `final` (frames,). They stay as they are, and the others go on from them.
    """
    xs, held = xs.copy(), final[:, None].repeat(_COUNT, 1)
    if final[0]:
        xs[:, SIZES], held[:, SIZES] = xs[0, SIZES], True
    if not any(frame.context.lone_camera for frame in frames):
        xs[:, _CAMERA], held[:, _CAMERA] = 0, True
    for _ in range(STEPS):
        xs = _step(frames, xs, joined[1:], held)
    return xs


class _Band:
    """Normal equations over the first `count` coordinates of each frame. The others are left out.

    `hessian[t, i, d]` lies d places below the diagonal.
    """

    def __init__(self, frames: int, count: int) -> None:
        self.hessian, self.rhs = np.zeros((frames, count, 2 * count + 1)), np.zeros((frames, count))
        # With rows that are one shorter, the same memory has each diagonal back in its place.
        self._blocks = self.hessian.reshape(frames, -1)[:, :-count].reshape(frames, count, 2, count)
        self._count, self._upper = count, np.tri(count).T.copy()

    def add(self, t: int, equations: NormalEquations) -> None:
        self._blocks[t, :, 0] += equations.hessian[: self._count, : self._count] * self._upper
        self.rhs[t] += equations.rhs[: self._count]

    def tie(self, t: int, before: Floats, after: Floats, weights: Floats) -> None:
        """Add what couples frame t to the next, in residuals on the difference of these two Jacobians."""
        self._blocks[t, :, 1] -= (before[:, : self._count].T * weights) @ after[:, : self._count]

    def add_differences(self, xs: Floats, factors: Sequence[Floats | float], weights: Floats) -> None:
        """Ask that each coordinate's sum of `factors[k] * xs[t + k]` be zero, with `weights[t]`."""
        xs, weights = xs[:, : self._count], weights[:, : self._count]
        spans = [slice(k, k + len(weights)) for k in range(len(factors))]
        errors = -sum(factor * xs[span] for factor, span in zip(factors, spans, strict=True))
        for k, span in enumerate(spans):
            self.rhs[span] += weights * factors[k] * errors
            for later, factor in enumerate(factors[k:]):
                self.hessian[span, :, later * self._count] += weights * factors[k] * factor

    def solve(self) -> Floats:
        band = self.hessian.reshape(self.rhs.size, -1).T[: self.rhs.size]
        steps = solveh_banded(band, self.rhs.ravel(), overwrite_ab=True, lower=True, check_finite=False)
        return steps.reshape(self.rhs.shape)


def _step(frames: Sequence[FrameResiduals], xs: Floats, joined: Flags, held: Flags) -> Floats:
    """`joined` is for each gap between frames."""
    count = np.flatnonzero(~held.all(0))[-1] + 1
    band, solver = _Band(len(xs), count), frames[0].context.solver
    gaps = np.maximum(np.diff([frame.stamp for frame in frames]), 1e-3)[:, None]
    between = np.pad(np.diff(xs, axis=0) / gaps * _MOVES * joined[:, None], ((1, 1), (0, 0)))
    speeds = (between[1:] + between[:-1]) / 2
    _add_frames(band, frames, xs, speeds, gaps[:, 0] * joined)
    _add_motion(band, frames, xs, speeds, gaps, joined[:, None])
    free, xs = np.s_[:, :count], xs.copy()
    blocked = held[free] | np.where(band.rhs < 0, (xs <= solver.lower)[free], (xs >= solver.upper)[free])
    band.hessian[..., 0] += DAMPING + FIRM * blocked
    xs[free] += band.solve() * ~blocked
    return np.array([solver.limit(x) for x in xs])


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
                rows, errors, weights = frame.motion(x, now, before.points, gaps[t - 1])
                start, end = before.jacobian.take(rows, 0), now.jacobian.take(rows, 0)
                earlier.add_rows(start, -errors, weights)
                equations.add_rows(end, errors, weights)
                band.tie(t - 1, start, end, weights)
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

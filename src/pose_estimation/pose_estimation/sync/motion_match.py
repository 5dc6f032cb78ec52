"""Gauss-Newton refinement of one time offset and clock drift, and the comparison of rival offsets."""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_estimation.sync.clock_map import ClockMap
from pose_estimation.sync.epipolar_flow import GAP, OF_A, OF_B, U, V, best_matrix, flows, mismatch, terms
from pose_estimation.sync.trajectories import HANDLING, OTHER_SIDE, RATE, Trajectories, smooth

MOMENT = 0.25
"""Seconds for which a network's errors stay alike. Mismatches and standard errors are summed over it."""
MAX_DRIFT = 0.002
"""Twice the difference between 30 and 29.97 frames a second. Quartz clocks differ by a twentieth of it."""
MIN_DRIFT_SPAN = 20.0
"""Seconds. Over less, even the largest drift is about one frame."""
CERTAIN = 3.0
"""Standard errors from which a difference is believed."""
ITERATIONS = 3
HOPELESS = 0.3
"""An agreement that refining never lifts to one that counts."""
MOST_SAMPLES = 6000
"""Of a longer take, F and the clock are fitted to every few samples. It bounds the memory."""
EXCHANGE_DOUBT = 2.0
"""Half a step later a walk looks the same, with left and right exchanged. Cameras on both sides of it even
err alike then. So a match with exchanged sides needs this many times the lead."""
BIAS = 0.016
"""Seconds by which a network's errors shift the offset of one second of motion, on real footage."""


@dataclass(frozen=True, eq=False)
class Match:
    """One way in which a video fits a reference video."""

    clock: ClockMap
    """From the video's stamps to the reference's."""
    deviation: float
    """The offset's standard error in seconds."""
    agreement: float
    """See `best_matrix`."""
    seconds: float
    """For how long both videos show motion."""
    exchanged: bool
    """Whether the left of one video is mostly the right of the other."""
    stamps: Floats
    """(n,) the video's stamps at which both show somebody."""
    mismatches: Floats
    """(n,) the share of the motion about each of those that the other video does not explain."""

    @property
    def evidence(self) -> float:
        return float(evidence(self.agreement, self.seconds))

    def coincides(self, other: "Match") -> bool:
        middle = float(self.stamps.mean())
        return abs(self.clock(middle) - other.clock(middle)) < MOMENT / 2

    def refutes(self, rival: "Match") -> bool:
        """The more evidence the `rival` has beside this one, the clearer the lead over it must be."""
        doubt = EXCHANGE_DOUBT if self.exchanged and not rival.exchanged else 1
        return self._lead(rival) * self.evidence**2 > doubt * CERTAIN * rival.evidence**2

    def _lead(self, rival: "Match") -> float:
        """Paired test: the standard errors by which this explains the same frames better than the `rival`.

        So a longer overlap of repeated motion counts for nothing, and one unrepeated gesture for much.
        """
        gains = []
        on_both_clocks = (self.stamps, rival.stamps), (self.clock(self.stamps), rival.clock(rival.stamps))
        for ours, theirs in on_both_clocks:
            shared = np.interp(ours, theirs, np.gradient(theirs), np.inf, np.inf) < 2 / RATE
            gains.append((np.interp(ours, theirs, rival.mismatches) - self.mismatches)[shared])
        if not all(map(len, gains)):
            return 0.0
        both = np.concatenate(gains)
        noise = 1.5 * np.median(np.abs(both - np.median(both))) + np.median(self.mismatches) / 2 + 0.002
        throughout = both.mean() * np.sqrt(len(both) / 2 / (4 * MOMENT * RATE))
        # A fault of the network shows on only one of the two clocks, or speaks for the rival as well.
        in_one_place = min(gain.max() + min(gain.min(), 0) for gain in gains)
        return float(max(throughout, in_one_place) / noise)


def evidence(agreement: Floats | float, seconds: Floats | float) -> Floats:
    """Fisher's z statistic, as if each second gave one independent sample."""
    return np.arctanh(np.clip(agreement, 0, 0.99)) * np.sqrt(seconds)


def refine(
    reference: Trajectories,
    video: Trajectories,
    part: Trajectories,
    offset: float,
    matrix: Floats,
    known: Floats | None,
) -> Match | None:
    """Start from an `offset` and an F that fit a `part` of the video, and widen that to the whole.

    Each round pairs the people, weighs down outliers, solves for F, and takes one step in time.
    """
    clock, middle, reach = ClockMap(offset), part.times.mean(), np.ptp(part.times)
    spans = [part] * ITERATIONS
    while len(spans[-1].times) < len(video.times):
        spans += [video.between(middle - reach, middle + reach)] * 2
        reach *= 2
    for span in spans:
        overlap = span.between(*clock.inverse()(reference.times[[0, -1]]))
        times = overlap.times
        a, b, exchanged = _paired(reference.at(clock(times)), overlap.samples, matrix)
        moves = overlap.moving, np.interp(clock(times), reference.times, reference.moving) > 0.5
        seen = a[..., 4] * b[..., 4]
        weights = seen * (smooth(np.any(moves, 0).astype(float), MOMENT)[:, None] + 0.01)
        if seen.any(1).sum() < 2 or weights.sum() < 1:
            return None
        u, v, gap = flows(a, b, matrix)
        squares = (u + v) ** 2 + gap**2
        weights *= _steadiness(squares, weights, reference.is_inner(clock(times)) & video.is_inner(times))
        weights /= 1 + squares / (4 * np.average(squares, weights=weights) + 1e-12)  # Cauchy's loss
        used = slice(None, None, len(times) // MOST_SAMPLES + 1)
        products = terms(a[used])[..., OF_A] * terms(b[used])[..., OF_B] * np.sqrt(weights[used, :, None])
        rows = products.reshape(-1, len(OF_A))
        (agreement,), (matrix,) = best_matrix((rows.T @ rows)[None], known)
        u, v, gap = flows(a, b, matrix)
        # A shift in time changes u by its derivative. That of -v is the same, with other noise.
        inner = (np.roll(seen, 1, 0) * np.roll(seen, -1, 0) > 0) * np.sqrt(weights)
        slopes = (np.gradient(u - v, 1 / RATE, axis=0) * inner / 2)[used]
        # The gaps hold the landmarks' biases, so they only help to fix F.
        slopes = np.hstack([slopes, np.zeros_like(slopes)])
        design = np.hstack([products @ (U + V), products @ GAP])
        residuals = design @ matrix
        if known is None:
            slopes = _beyond_matrix(slopes, design, residuals)
        clock, deviation = _time_step(clock, times[used], slopes, residuals)
        if agreement < HOPELESS:
            break

    both = seen.any(1)
    missed, moved = (smooth((seen * each).sum(1), MOMENT) for each in ((u + v) ** 2 + gap**2, u**2 + v**2))
    mismatches = mismatch(missed, moved + moved[both].mean() / 4)
    shared = np.all(moves, 0) & both
    is_exchanged = bool(exchanged[shared].sum() > shared.sum() / 2)
    seconds = shared.sum() / RATE
    if not seconds:
        return None
    deviation = float(np.hypot(deviation, BIAS / np.sqrt(seconds)))
    return Match(clock, deviation, agreement, seconds, is_exchanged, times[both], mismatches[both])


def _steadiness(squares: Floats, weights: Floats, inner: Flags) -> Floats:
    """(times, 1) weights that leave out the videos' ends where those fit far worse than the `inner` times."""
    if inner.sum() < HANDLING * RATE or not weights[inner].any():
        return np.ones((len(inner), 1))
    level = smooth((weights * squares).sum(1), MOMENT) / (smooth(weights.sum(1), MOMENT) + 1e-9)
    usual = np.average(squares[inner], weights=weights[inner]) + 1e-12
    return np.where(inner, 1, 1 / (1 + (level / (3 * usual)) ** 2))[:, None]


def _paired(a: Floats, b: Floats, matrix: Floats) -> tuple[Floats, Floats, Flags]:
    """At each time the two lanes that share the most motion, (times, joints, 5) each, and their sides."""
    lanes, times = len(b), np.arange(a.shape[1])
    b = np.concatenate([b, b[:, :, OTHER_SIDE]])
    u, v, gap = flows(a[:, None], b, matrix)
    weights = a[:, None, ..., 4] * b[..., 4]
    shared = ((-2 * u * v - gap**2) * weights).sum(3).reshape(-1, len(times))
    shared = np.where(weights.any(3).reshape(shared.shape), smooth(shared, 2 * MOMENT, axis=1), -np.inf)
    ours, theirs = np.divmod(shared.argmax(0), len(b))
    return a[ours, times], b[theirs, times], theirs >= lanes


def _beyond_matrix(slopes: Floats, design: Floats, residuals: Floats) -> Floats:
    """Variable projection: what a change of F could do as well says nothing of time, and is taken out."""
    rows = design.reshape(-1, design.shape[-1])
    free = rows @ np.linalg.svd((rows.T @ residuals.ravel())[None])[2][1:].T  # F's norm is held
    absorbed = free @ np.linalg.solve(free.T @ free + 1e-9 * np.eye(free.shape[1]), free.T @ slopes.ravel())
    return slopes - absorbed.reshape(slopes.shape)


def _time_step(clock: ClockMap, times: Floats, slopes: Floats, residuals: Floats) -> tuple[ClockMap, float]:
    """A step in offset and drift, and the offset's standard error. A drift that is not certain is dropped.

    `slopes` (times, n) are the derivatives of the `residuals` by the offset.
    """
    gains, pulls = (slopes**2).sum(1) + 1e-12, (slopes * residuals).sum(1)

    centre = np.average(times, weights=gains)  # about which offset and drift are independent
    basis = np.column_stack([np.ones_like(times), times - centre])
    curvatures = gains @ basis**2
    shift, slope = step = -pulls @ basis / curvatures
    # A sandwich estimate over blocks, since the errors of nearby samples are alike.
    left = (pulls + gains * (basis @ step))[:, None] * basis
    blocks = np.add.reduceat(left, np.arange(0, len(times), round(MOMENT * RATE)))
    deviations = np.sqrt((blocks**2).sum(0)) / curvatures
    drift = clock.drift + slope
    is_certain = np.ptp(times) > MIN_DRIFT_SPAN and abs(drift) > CERTAIN * deviations[1]
    drift = float(np.clip(drift, -MAX_DRIFT, MAX_DRIFT)) if is_certain else 0.0
    at_centre = clock(centre) + np.clip(shift, -MOMENT / 2, MOMENT / 2)
    return ClockMap(float(at_centre - centre * (1 + drift)), drift), float(deviations[0])

"""Cross-correlation of two videos' motions by FFT, which proposes time offsets between them."""

from itertools import product

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_estimation.sync.epipolar_flow import OF_A, OF_B, best_matrix, terms
from pose_estimation.sync.motion_match import MOMENT, Match, evidence, refine
from pose_estimation.sync.trajectories import OTHER_SIDE, RATE, Trajectories, smooth

SEARCHED = 120.0
"""Seconds of the busiest motion in which offsets are looked for. Drift adds up to little in that time."""
CANDIDATES = 4, 12
"""So many peaks with the most evidence are refined, and so many with the highest agreement."""
STILL_WEIGHT = 0.3
"""The weight of a moment without motion, which adds only noise."""

# Each moment of the 25 products is a sum of one of 15 monomials of a, times one of b.
_ROWS, _COLUMNS = np.triu_indices(5)
_MONOMIAL = np.zeros((5, 5), int)
_MONOMIAL[_ROWS, _COLUMNS] = _MONOMIAL[_COLUMNS, _ROWS] = range(len(_ROWS))


def find_matches(
    reference: Trajectories,
    video: Trajectories,
    limits: tuple[float, float],
    least_motion: float,
    known: Floats | None = None,
) -> list[Match]:
    """The offsets within the `limits` at which the motions are most alike, best first.

    At each, both videos show motion for `least_motion` seconds or more. F is fitted unless it is `known`.
    """
    moving = np.r_[0, np.cumsum(video.moving)]
    window = min(round(SEARCHED * RATE), len(video.times))
    start = video.times[(moving[window:] - moving[:-window]).argmax()]
    part = video.between(start, start + SEARCHED)
    other = reference.between(part.start + limits[0] - 1, part.times[-1] + limits[1] + 1)

    lags = np.arange(1 - len(part.times), len(other.times))
    offsets = other.start - part.start + lags / RATE
    seconds = np.correlate(other.moving.astype(float), part.moving, "full") / RATE
    wanted = (offsets > limits[0]) & (offsets < limits[1]) & (seconds >= least_motion)
    if not wanted.any():
        return []
    agreements, matrices = _correlogram(other, part, lags[wanted], known)
    scores, padded = evidence(agreements, seconds[wanted]), np.pad(agreements, 1, constant_values=-1)
    peaks = np.flatnonzero((agreements > padded[:-2]) & (agreements >= padded[2:]))
    peaks = peaks[scores[peaks] >= scores.max() / 2.5]
    ranked = (peaks[np.argsort(-rank[peaks])] for rank in (scores, agreements))
    chosen = {int(peak) for best, count in zip(ranked, CANDIDATES, strict=True) for peak in best[:count]}

    found = [refine(reference, video, part, offsets[wanted][i], matrices[i], known) for i in sorted(chosen)]
    matches: list[Match] = []
    for match in sorted(filter(None, found), key=lambda match: -match.evidence):
        if limits[0] < match.clock.offset < limits[1] and not any(map(match.coincides, matches)):
            matches.append(match)
    return matches


def _weights(trajectories: Trajectories) -> Floats:
    """(times,). A few violent moments, as when the camera is set down, must not outweigh all others."""
    samples, moving = trajectories.samples, trajectories.moving
    energy = ((samples[..., 2:4] ** 2).sum(3) * samples[..., 4]).sum((0, 2))
    inner = moving & trajectories.is_inner(trajectories.times)
    most = 2 * energy[inner].mean() if inner.any() else np.inf
    return np.where(moving, 1, STILL_WEIGHT) / np.maximum(smooth(energy, MOMENT) / most, 1)


def _correlogram(
    reference: Trajectories, video: Trajectories, lags: Ints, known: Floats | None
) -> tuple[Floats, Floats]:
    """For lags (n,) in samples: the best agreement (n,) of any two lanes, either way round, and its F."""
    length = 1 << (len(reference.times) + len(video.times)).bit_length()

    def spectra(trajectories: Trajectories) -> list[Floats]:
        weights = _weights(trajectories)[:, None, None]
        return [
            np.fft.rfft(
                (own := terms(lane))[..., _ROWS] * own[..., _COLUMNS] * lane[..., 4:] * weights, length, 0
            )
            for lane in trajectories.samples
        ]

    best, matrices = np.full(len(lags), -1.0), np.zeros((len(lags), 9))
    for ours, theirs, sides in product(spectra(reference), spectra(video), (np.sort(OTHER_SIDE), OTHER_SIDE)):
        sums = np.fft.irfft(ours.swapaxes(1, 2) @ theirs[:, sides].conj(), length, 0)[lags]
        agreements, found = best_matrix(
            sums[:, _MONOMIAL[np.ix_(OF_A, OF_A)], _MONOMIAL[np.ix_(OF_B, OF_B)]], known
        )
        better = agreements > best
        best[better], matrices[better] = agreements[better], found[better]
    return best, matrices

"""One person's rays over time, from which the prior's windows are interpolated at any frame rate."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_estimation.prior.body_points import POINTS
from pose_estimation.prior.features import LAGS, Windows

LONGEST_GAP = 0.35
"""Seconds between two images past which nothing is interpolated. It admits three images a second."""
SAME_TIME = 1e-5
"""Seconds within which a lag falls on an image. Stamps since 1970 are rounded to 0.24 microseconds."""

_LAGS, _UNSEEN = LAGS.tolist(), np.zeros((len(POINTS), 4))


@dataclass(frozen=True, eq=False)
class Sample:
    """One camera's image of one person."""

    camera: str
    stamp: float
    points: Floats
    """(points, 4) each ray, and its confidence."""
    directions: Floats
    """(segments, 3) of the keypoint network's own 3D estimate."""
    down: Floats
    translating: bool


class History:
    """The samples of all cameras. Each camera's are added in order."""

    def __init__(self, keep: float = -min(_LAGS)) -> None:
        """It keeps what the windows of the last `keep` seconds need."""
        self._keep = keep + LONGEST_GAP
        self._cameras: dict[str, tuple[list[float], list[Floats]]] = {}
        """Each one's stamps and points."""

    def add(self, samples: Sequence[Sample]) -> None:
        """They replace what their cameras had from the same time or later."""
        for first in {sample.camera: sample for sample in reversed(samples)}.values():
            stamps, points = self._cameras.setdefault(first.camera, ([], []))
            kept = slice(bisect_left(stamps, first.stamp - self._keep), bisect_left(stamps, first.stamp))
            stamps[:], points[:] = stamps[kept], points[kept]
        for sample in samples:
            stamps, points = self._cameras[sample.camera]
            stamps.append(sample.stamp)
            points.append(sample.points)

    def windows(self, samples: Sequence[Sample]) -> Windows:
        """A window around each of these samples, which have been added.

        A point is unseen wherever one of the two nearest images did not show it.
        """
        befores, afters, shares = zip(*(row for each in samples for row in self._around(each)), strict=True)
        first, second = np.array(befores + afters).reshape(2, len(samples), len(LAGS), -1, 4)
        rays = first + (second - first) * np.array(shares).reshape(len(samples), -1, 1, 1)
        return Windows(
            rays[..., :3],
            np.minimum(first[..., 3], second[..., 3]),
            np.array([sample.directions for sample in samples]),
            np.array([sample.down for sample in samples]),
            np.array([sample.translating for sample in samples]),
        )

    def _around(self, sample: Sample) -> Iterator[tuple[Floats, Floats, float]]:
        """For each lag: the points of the images before and after it, and its share of the way between."""
        stamps, points = self._cameras[sample.camera]
        start, end = stamps[0] - SAME_TIME, stamps[-1] + SAME_TIME
        for lag in _LAGS:
            if start <= (time := sample.stamp + lag) <= end:
                before = max(bisect_right(stamps, time + SAME_TIME) - 1, 0)
                after = min(bisect_left(stamps, time - SAME_TIME), len(stamps) - 1)
                if (gap := stamps[after] - stamps[before]) < LONGEST_GAP:
                    yield points[before], points[after], (time - stamps[before]) / gap if gap > 0 else 0.0
                    continue
            yield _UNSEEN, _UNSEEN, 0.0

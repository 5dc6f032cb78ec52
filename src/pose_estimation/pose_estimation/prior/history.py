"""One person's rays over time, from which the prior's windows are interpolated at any frame rate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_estimation.prior.features import LAGS, Windows

LONGEST_GAP = 0.35
"""Seconds between two images past which nothing is interpolated. It admits three images a second."""
SAME_TIME = 1e-5
"""Seconds within which a lag falls on an image. Stamps since 1970 are rounded to 0.24 microseconds."""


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

    def __init__(self, keep: float = -LAGS.min()) -> None:
        """It keeps what the windows of the last `keep` seconds need."""
        self._keep = keep + LONGEST_GAP
        self._cameras: dict[str, tuple[Floats, Floats]] = {}

    def add(self, samples: Sequence[Sample]) -> None:
        for camera in {sample.camera for sample in samples}:
            own = [sample for sample in samples if sample.camera == camera]
            stamps, points = np.array([s.stamp for s in own]), np.array([s.points for s in own])
            if camera in self._cameras:
                old_stamps, old_points = self._cameras[camera]
                kept = slice(*np.searchsorted(old_stamps, (stamps[0] - self._keep, stamps[0])))
                stamps, points = (
                    np.append(old_stamps[kept], stamps),
                    np.concatenate([old_points[kept], points]),
                )
            self._cameras[camera] = stamps, points

    def windows(self, samples: Sequence[Sample]) -> Windows:
        """A window around each of these samples, which have been added."""
        points = np.array([self._around(sample) for sample in samples])
        return Windows(
            points[..., :3],
            points[..., 3],
            np.array([sample.directions for sample in samples]),
            np.array([sample.down for sample in samples]),
            np.array([sample.translating for sample in samples]),
        )

    def _around(self, sample: Sample) -> Floats:
        """(lags, points, 4). A point is unseen wherever one of the two nearest images did not show it."""
        stamps, points = self._cameras[sample.camera]
        times = sample.stamp + LAGS
        before = np.searchsorted(stamps, times + SAME_TIME, "right") - 1
        after = np.minimum(np.searchsorted(stamps, times - SAME_TIME), len(stamps) - 1)
        gaps = stamps[after] - stamps[before]
        first, second = points[before], points[after]
        window = (
            first + (second - first) * ((times - stamps[before]) / (gaps + 1e-9) * (gaps > 0))[:, None, None]
        )
        present = (before >= 0) & (times <= stamps[-1] + SAME_TIME) & (gaps < LONGEST_GAP)
        window[..., 3] = np.minimum(first[..., 3], second[..., 3]) * present[:, None]
        return window

"""When and where new hands are looked for: at a body's wrists, and with the palm detector."""

import itertools
import math

import numpy as np

from pose_core.arrays import Ints
from pose_core.frame import Frame, brightness
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.backoff import Backoff
from pose_estimation.tracking2d.search import Detect

ARRIVAL_INTERVAL = 0.09
"""Seconds between searches in a close-up that changes: every third frame at 25 or 30 frames a second."""
RETRY, LONGEST_PAUSE = 0.1, 0.2
"""A wrist that shows no hand is left alone for this share of the time so far, up to these seconds."""
_ZOOMS = (0.55, 0.7, 0.45)  # hand lengths around a wrist's hand: what fails at one often works at the next
_GRID = 48  # samples along the picture's shorter side, which puts ten or more along a close-up hand
_CONTRAST = 20  # levels of brightness: several times a webcam's noise
_ARRIVAL = 0.08  # of a hand's squared length: a quarter of its area


class WristSearch:
    """Backs off from one wrist for as long as it shows no hand."""

    def __init__(self, stamp: float) -> None:
        self._backoff, self._zooms = Backoff(stamp, RETRY, LONGEST_PAUSE), itertools.cycle(_ZOOMS)

    def zoom(self, stamp: float) -> float | None:
        """The size of the region to read now, or None if it is too soon."""
        return next(self._zooms) if self._backoff.is_due(stamp) else None


class PalmSearch:
    """Runs the palm detector at intervals, and sooner where frame differencing shows that a hand may come."""

    def __init__(self, detect: Detect) -> None:
        self._detect, self._searched_at = detect, -math.inf
        self._squares = itertools.cycle((0.5, 0.0, 0.5, 1.0))
        self._samples: Ints | None = None
        """The brightness on a grid, at the last search for an awaited hand."""

    def __call__(self, frame: Frame, interval: float, awaited: float, thoroughly: bool) -> list[Region]:
        """The palms, if a search is due. `awaited` is the length in pixels of a hand that may come, or 0.

        A search that is done `thoroughly` also looks closer at one square of a wide picture.
        """
        waited, size = frame.stamp - self._searched_at + 1e-3, np.array(frame.picture.size)
        if waited < (min(interval, ARRIVAL_INTERVAL) if awaited else interval):
            return []
        if awaited:
            step = max(size.min() // _GRID, 1)
            samples, before = brightness(frame.picture)[::step, ::step].astype(int), self._samples
            if waited < interval and before is not None and before.shape == samples.shape:
                changed = np.count_nonzero(np.abs(samples - before) > _CONTRAST) * step**2
                if changed < _ARRIVAL * awaited**2:
                    return []
            self._samples = samples
        self._searched_at = frame.stamp
        regions = self._detect(frame.picture, size / 2, size.max())
        if thoroughly and not regions and size.max() > 1.2 * size.min():
            centre = size.min() / 2 + (size - size.min()) * next(self._squares)
            regions = self._detect(frame.picture, centre, size.min())
        return regions

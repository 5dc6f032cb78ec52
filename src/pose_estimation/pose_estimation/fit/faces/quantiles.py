"""A quantile of each of several streams of numbers, from histograms, so that memory does not grow."""

import numpy as np

from pose_core.arrays import Floats

_BINS = 100


class RunningQuantile:
    def __init__(self, streams: int, share: float, greatest: float = 1.0) -> None:
        """The numbers lie between 0 and `greatest`."""
        self._share, self._width, self.count = share, greatest / _BINS, 0
        self._edges = np.arange(1, _BINS + 1) * self._width
        self._below = np.zeros((streams, _BINS))
        """How many numbers lay below each edge. Each counts as spread over one bin's width."""

    def add(self, values: Floats) -> None:
        self._below += ((self._edges - values[:, None]) / self._width).clip(0, 1)
        self.count += 1

    @property
    def value(self) -> Floats:
        """(streams,), within a bin's width."""
        return (self._below < self._share * self.count).sum(1) * self._width

"""Capture times for images that cross a network, whose delay varies."""

import math
from collections import deque

import numpy as np

_DRIFT = 3e-4  # seconds a second by which two clocks may part
_MAX_BACKLOG = 1.5  # seconds; a sender that seems further behind has a clock that runs slow
_WINDOW = 5.0  # seconds over which the rate of a camera without a clock is measured
_STEADY = 1.0  # seconds for which a camera without a clock is trusted to keep its rate
_BURSTY = 0.05  # the share of images that come on the heels of another, from which a link counts as uneven
_MAX_CATCH_UP = 0.3  # seconds


class SenderClock:
    """Puts the sender's times on this computer's clock, as if every image came as fast as the fastest.

    The delay that remains is constant, and the fit finds it from the person's motion.
    """

    def __init__(self) -> None:
        self._arrivals: deque[float] = deque()
        self._offset = self._sent = math.inf
        self._stamp = 0.0

    def stamp(self, arrival: float, sent: float | None) -> float:
        """Seconds on the clock of `arrival`; always rising. `sent` is on the sender's own, if it has one."""
        self._arrivals.append(arrival)
        while not 0 <= arrival - self._arrivals[0] <= _WINDOW:
            self._arrivals.popleft()
        stamp = _evened(list(self._arrivals)) if sent is None else self._translated(arrival, sent)
        self._stamp = max(stamp, self._stamp + 1e-4)
        return self._stamp

    def _translated(self, arrival: float, sent: float) -> float:
        running = sent > self._sent  # and neither reset nor standing still
        expected = self._offset + _DRIFT * (sent - self._sent) if running else math.inf
        self._offset = min(max(expected, arrival - sent - _MAX_BACKLOG), arrival - sent)
        self._sent = sent
        return sent + self._offset


def _evened(arrivals: list[float]) -> float:
    """When the last image would have come at a steady rate. On an even link, when it did come."""
    if len(arrivals) < 10:
        return arrivals[-1]
    ages = np.subtract(arrivals[-1], arrivals[::-1])
    counts = np.arange(len(ages))
    period = np.polyfit(counts, ages, 1)[0]
    if np.mean(np.diff(ages) < period / 3) < _BURSTY:
        return arrivals[-1]
    lateness = (ages - counts * period)[ages <= _STEADY].max()
    return arrivals[-1] - min(float(lateness), _MAX_CATCH_UP)

"""A sliding window over a body's measures, for the movements that are recognised by their change."""

from collections import deque
from collections.abc import Callable
from itertools import takewhile

from avatar_world.controls.measures import Measures

LONGEST = 2.0
"""Seconds that are kept."""

Measure = Callable[[Measures], float]


class Trail:
    def __init__(self) -> None:
        self._samples: deque[tuple[float, Measures]] = deque()

    def add(self, stamp: float, body: Measures) -> None:
        self._samples.appendleft((stamp, body))
        while self._samples[-1][0] < stamp - LONGEST:
            self._samples.pop()

    @property
    def now(self) -> Measures:
        return self._samples[0][1]

    def values(self, measure: Measure, seconds: float) -> list[float]:
        """Over the last so many seconds, the newest first."""
        since = self._samples[0][0] - seconds
        return [measure(body) for _, body in takewhile(lambda sample: sample[0] >= since, self._samples)]

    def most(self, measure: Measure, seconds: float) -> float:
        return max(self.values(measure, seconds))

    def rise(self, measure: Measure, seconds: float) -> float:
        """From the least in that time until now."""
        values = self.values(measure, seconds)
        return values[0] - min(values)

    def range(self, measure: Measure, seconds: float) -> float:
        values = self.values(measure, seconds)
        return max(values) - min(values)

"""A delay buffer: holds back early cameras until the late ones have shown the same moment."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Protocol

from pose_estimation.fit.view import View

MAX_SKEW = 0.04
"""Seconds within which views are fitted together, each at its own time. It is one frame at 25 Hz."""
MAX_AGE = 0.6
"""Seconds after which a view is dropped. It is a little over the longest delay that the monitor looks for."""
MEDIAN_WINDOW = 9
"""A camera's lag is the median of so many images', so that a stall of up to four holds nothing back."""


class PartView(Protocol):
    """The rays of a part of a person, such as a hand."""

    @property
    def track(self) -> int | None:
        """That of its body in the same camera; None if it was seen with no body."""


@dataclass(frozen=True)
class CameraObservation:
    """All sightings in one image, at its corrected time."""

    camera: str
    stamp: float
    views: tuple[View, ...]
    parts: tuple[PartView, ...] = ()


class DelayBuffer:
    def __init__(self) -> None:
        self._waiting: list[CameraObservation] = []
        self._newest = -float("inf")
        self._lags: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=MEDIAN_WINDOW))
        self._heard: dict[str, float] = {}

    def __call__(self, observations: Sequence[CameraObservation]) -> list[CameraObservation]:
        """Add observations, and return each camera's newest of those that are due."""
        newest = self._newest = max(self._newest, *(each.stamp for each in observations))
        for each in observations:
            if newest - each.stamp < MAX_AGE:
                self._lags[each.camera].append(newest - each.stamp)
                self._heard[each.camera] = newest
        alive = [camera for camera, heard in self._heard.items() if newest - heard < MAX_AGE]
        lateness = max((median_low(self._lags[camera]) for camera in alive), default=0)
        due = newest - max(lateness - MAX_SKEW, 0)
        observations = sorted([*self._waiting, *observations], key=lambda each: each.stamp)
        self._waiting = [each for each in observations if each.stamp > due]
        by_camera = {each.camera: each for each in observations if newest - MAX_AGE < each.stamp <= due}
        return list(by_camera.values())

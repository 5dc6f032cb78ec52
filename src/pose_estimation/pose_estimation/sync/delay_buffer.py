"""Holds back early cameras until the late ones have shown the same moment."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from pose_estimation.fit.view import View
from pose_estimation.hands.view import HandView

IN_STEP = 0.04
"""Views within so many seconds are fitted together, each at its own time, and nothing is held back."""
LONGEST = 0.6
RECENT = 9
"""A camera's lateness is the median of so many pictures', so that one stall holds nothing back afterwards."""


@dataclass(frozen=True)
class CameraObservation:
    """All sightings in one picture, at its corrected time."""

    camera: str
    stamp: float
    views: tuple[View, ...]
    hands: tuple[HandView, ...] = ()


class DelayBuffer:
    def __init__(self) -> None:
        self._waiting: list[CameraObservation] = []
        self._newest = -float("inf")
        self._behind: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=RECENT))
        self._heard: dict[str, float] = {}

    def __call__(self, shots: Sequence[CameraObservation]) -> list[CameraObservation]:
        """Add shots, and return each camera's newest of those that are due."""
        newest = self._newest = max(self._newest, *(shot.stamp for shot in shots))
        for shot in shots:
            if newest - shot.stamp < LONGEST:
                self._behind[shot.camera].append(newest - shot.stamp)
                self._heard[shot.camera] = newest
        alive = [camera for camera, heard in self._heard.items() if newest - heard < LONGEST]
        lateness = max((median_low(self._behind[camera]) for camera in alive), default=0)
        due = newest - max(lateness - IN_STEP, 0)
        shots = sorted([*self._waiting, *shots], key=lambda shot: shot.stamp)
        self._waiting = [shot for shot in shots if shot.stamp > due]
        return list({shot.camera: shot for shot in shots if newest - LONGEST < shot.stamp <= due}.values())

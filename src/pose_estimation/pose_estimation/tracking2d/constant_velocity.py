"""A constant-velocity model of a person in one view, which tells them from those whom they pass."""

import math

import numpy as np

from pose_core.arrays import Floats
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS
from pose_estimation.detection.detection import Detection

COASTING = 1.0
"""Seconds for which a hidden person is taken to keep their velocity: the time to pass behind somebody."""
FREE, CROWDED = (0.01, 0.3), (0.25, 1.0)
"""Seconds over which place and velocity follow the detections. Those slide where people overlap."""

_PARTS = ("shoulder", "hip", "ear", "knee", "ankle")
_PAIRS = [[JOINTS.index(f"{side}_{part}") for side in SIDES] for part in _PARTS]


def midline(detection: Detection) -> Floats:
    """(5, 2) pixels midway between left and right, however those are labelled. The trunk's come first."""
    return detection.pixels[_PAIRS].mean(1)


class ConstantVelocityModel:
    def __init__(self, detection: Detection, stamp: float) -> None:
        self._midline, self._stamp = midline(detection), stamp
        self._velocity: Floats = np.zeros(2)
        self._hips = self._midline[1]

    @property
    def nearness(self) -> float:
        """How low their feet are in the picture. Of two who overlap, the lower is in front."""
        return float(self._midline[-1, 1])

    def drift(self, stamp: float) -> Floats:
        """(2,) pixels that they have gone since the last detection."""
        return self._velocity * min(stamp - self._stamp, COASTING)

    def miss(self, detection: Detection, stamp: float) -> float:
        """Mean pixels between a detection and where they should be."""
        return float(np.linalg.norm(midline(detection) - self._midline - self.drift(stamp), axis=1).mean())

    def update(self, detection: Detection, stamp: float, crowded: bool) -> None:
        if (seconds := stamp - self._stamp) <= 0:
            return
        found, expected = midline(detection), self._midline + self.drift(stamp)
        place, pace = (math.exp(-seconds / time) for time in (CROWDED if crowded else FREE))
        velocity = (found[1] - self._hips) / seconds
        self._midline = found + place * (expected - found)
        self._velocity = velocity + pace * (self._velocity - velocity)
        self._hips, self._stamp = found[1], stamp

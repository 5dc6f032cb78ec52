"""What a hand network makes of one region of a picture."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pose_core.arrays import Floats
from pose_estimation.detection.region import Region

HAND_LENGTH = 0.19
"""Metres from an adult's wrist to the tip of the middle finger."""
_STEADY = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
"""The landmarks that frame a crop. Without the fingers' ends, it hardly changes as the hand closes."""


def pixels_per_metre(pixels: Floats, metric: Floats, weights: Floats | None = None) -> float:
    """The weak-perspective scale of landmarks (n, 2) whose 3D estimate is (n, 3), from their spreads."""
    both = np.hstack([pixels, metric[:, :2]])
    weights = np.ones(len(both)) if weights is None else weights
    x, y, *real = (weights @ (both - weights @ both / weights.sum()) ** 2).tolist()
    return math.sqrt((x + y) / (sum(real) + 1e-12))


@dataclass(frozen=True, eq=False)
class HandDetection:
    """The arrays are those of a `HandSighting`."""

    pixels: Floats
    metric: Floats
    presence: float
    """From 0 to 1: that the region holds a hand."""
    rightness: float
    """From 0 to 1: that it looks like a right hand."""

    @cached_property
    def length(self) -> float:
        """In pixels, if it were open and seen squarely."""
        return HAND_LENGTH * pixels_per_metre(self.pixels, self.metric)

    @cached_property
    def region(self) -> Region:
        """Where the network would rather have looked. The shares are those of MediaPipe's own graph."""
        knuckles = np.array([0.25, 0.5, 0.25]) @ self.pixels[[5, 9, 13]]
        axes = Region(knuckles, knuckles - self.pixels[0]).rotation
        upright = self.pixels[_STEADY] @ axes
        low, high = upright.min(0), upright.max(0)
        centre = (low + high) / 2 - (0, 0.1 * (high - low)[1])
        return Region(axes @ centre, -axes[:, 1] * 0.8 * (high - low).max())

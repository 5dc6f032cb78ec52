"""A third-person camera behind the shoulder, so that left and ahead are the same on screen and off."""

import cmath
import math

import numpy as np

from avatar_viz.display.orbit import OrbitCamera
from avatar_world.scene import Scene
from pose_core.arrays import Floats

AIM = 0.5 - 0.3j
"""Metres ahead of the people and to their left: the point looked at."""
ASIDE = math.radians(9)
"""How far round to their right the camera stands, so that they do not hide the ball."""
TIME_CONSTANT = 0.2
"""Seconds, for each of the two low-pass filters in series that smooth its travel."""


class ChaseCamera(OrbitCamera):
    vertical_fov, elevation = math.radians(46), math.radians(12)

    def __init__(self, stature: float) -> None:
        super().__init__(stature)
        self._lags: Floats | None = None
        """(2, 4) the place, the heading and the party's width, smoothed once and twice."""

    def chase(self, scene: Scene, now: float) -> None:
        elapsed, self._time = max(now - self._time, 0), now
        width = max(
            (abs(complex(*pose.translations[0, :2]) - scene.place) for pose in scene.people), default=0
        )
        wanted = np.array([scene.place.real, scene.place.imag, scene.heading, width])
        if self._lags is None:
            self._lags = np.array([wanted, wanted])
        lead, lagging = self._lags
        wanted[2] = lead[2] + math.remainder(wanted[2] - lead[2], math.tau)
        share = 1 - math.exp(-elapsed / TIME_CONSTANT)
        lead += share * (wanted - lead)
        lagging += share * (lead - lagging)

        x, y, heading, width = lagging.tolist()
        size = max(self._stature, 1.3)  # the props are no smaller for a small avatar
        target = complex(x, y) + AIM * cmath.rect(1, heading)
        self.shot = np.array([target.real, target.imag, 0.55 * size, 2.5 * size + 1.4 * width])
        self.front = heading + math.pi + ASIDE

"""A Kalman filter over a skeleton's coordinates and their speeds.

It predicts each frame, and weighs that prediction against the rays by how well each direction is known.
That smooths with almost no lag, most of all where the cameras say least.
"""

import numpy as np

from pose_core.arrays import Floats
from pose_core.solver import NormalEquations

COASTING = 0.25
"""Seconds in which an unobserved speed falls to 1/e."""
LIVELY = 0.375
"""What moves fast also changes speed fast: agility doubles at about this share of it."""


def speed_variance(agility: Floats, speeds: Floats) -> Floats:
    """What each speed's variance gains in a second."""
    return agility**2 + (speeds / LIVELY) ** 2


class KalmanFilter:
    def __init__(self, x: Floats, information: Floats, agility: Floats, drift: Floats | float = 0.0) -> None:
        """In a second, each coordinate's speed changes by its `agility`, and it wanders by its `drift`."""
        self._agility, self._drift, self._diagonal = agility, drift, slice(None, None, len(x) + 1)
        self.x = x
        self.speeds = np.zeros(len(x))
        # The covariance, as its blocks: coordinates, speeds with coordinates, and speeds.
        self._xx, self._information = np.linalg.inv(information), information
        self._vx = np.zeros_like(information)
        self._vv = np.diag(self._agility**2 * COASTING / 2)

    def predict(self, seconds: float) -> None:
        kept = np.exp(-seconds / COASTING)
        carried = COASTING * (1 - kept)
        noise = speed_variance(self._agility, self.speeds) * seconds
        self.x = self.x + carried * self.speeds
        self.speeds = kept * self.speeds
        ahead = self._vx + carried * self._vv
        self._xx += carried * (ahead + self._vx.T)
        self._vx, self._vv = kept * ahead, kept * kept * self._vv
        self._xx.flat[self._diagonal] += noise * (seconds**2 / 3) + self._drift**2 * seconds
        self._vx.flat[self._diagonal] += noise * (seconds / 2)
        self._vv.flat[self._diagonal] += noise
        self._information = np.linalg.inv(self._xx)

    def doubt(self, coordinate: int, variance: float) -> None:
        """Before `predict`: let a coordinate that is usually steady change."""
        self._xx[coordinate, coordinate] += variance

    def jump(self, x: Floats) -> None:
        """Before `predict`: some coordinates were wrong, and are now roughly these."""
        changed = x != self.x
        self.x, self.speeds = x, self.speeds * ~changed
        self._xx.flat[self._diagonal] += 0.1 * changed

    def prior(self, x: Floats) -> NormalEquations:
        """The prediction's pull on `x`."""
        return NormalEquations(self._information.copy(), self._information @ (self.x - x))

    def correct(self, x: Floats, information: Floats) -> None:
        """Take the fitted coordinates, and the Hessian of the fit that began with `prior`."""
        gain = self._vx @ self._information
        self.speeds = self.speeds + gain @ (x - self.x)
        self.x = x
        self._xx = np.linalg.inv(information)
        self._xx += self._xx.T
        self._xx /= 2
        vx = gain @ self._xx
        self._vv = self._vv + (vx - self._vx) @ gain.T
        self._vv = (self._vv + self._vv.T) / 2
        self._vx = vx

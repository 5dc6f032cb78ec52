"""A Kalman filter over a skeleton's coordinates and their speeds.

It predicts each frame, and weighs that prediction against the rays by how well each direction is known.
That smooths with almost no lag, most of all where the cameras say least.
"""

import numpy as np

from pose_core.arrays import Floats
from pose_core.solver import NormalEquations

LIVELY = 0.375
"""What moves fast also changes speed fast: its process noise doubles at about this share of it."""


def speed_variance(process_noise: Floats, speeds: Floats) -> Floats:
    """What each speed's variance gains in a second."""
    return process_noise**2 + (speeds / LIVELY) ** 2


class KalmanFilter:
    def __init__(
        self, x: Floats, information: Floats, process_noise: Floats, coasting: Floats | float = 0.25
    ) -> None:
        """Start at rest, with speeds as unsure as the `process_noise` leaves them.

        An unobserved speed falls to 1/e in `coasting` seconds.
        """
        self._diagonal = slice(None, None, len(x) + 1)
        self.x, self._coasting = x, np.broadcast_to(coasting, x.shape)
        self.speeds = np.zeros(len(x))
        # The covariance, as its blocks: coordinates, speeds with coordinates, and speeds.
        self._xx, self._information = np.linalg.inv(information), information
        self._vx = np.zeros_like(information)
        self._vv = np.diag(process_noise**2 * coasting / 2)

    @property
    def covariance(self) -> Floats:
        """That of the coordinates."""
        return self._xx

    def extrapolated(self, seconds: float) -> Floats:
        return self.x + self._coasting * (1 - np.exp(-seconds / self._coasting)) * self.speeds

    def predict(self, seconds: float, process_noise: Floats, drift: Floats | float = 0.0) -> None:
        """In a second, each speed changes by its `process_noise`, and each coordinate by its `drift`."""
        kept = np.exp(-seconds / self._coasting)
        carried = self._coasting * (1 - kept)
        noise = speed_variance(process_noise, self.speeds) * seconds
        self.x = self.extrapolated(seconds)
        self.speeds = kept * self.speeds
        ahead = self._vx + self._vv * carried
        self._xx += carried[:, None] * ahead + self._vx.T * carried
        self._vx, self._vv = kept[:, None] * ahead, kept[:, None] * self._vv * kept
        self._xx.flat[self._diagonal] += noise * (seconds**2 / 3) + drift**2 * seconds
        self._vx.flat[self._diagonal] += noise * (seconds / 2)
        self._vv.flat[self._diagonal] += noise
        self._information = np.linalg.inv(self._xx)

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

"""A Kalman filter over a skeleton's coordinates and their speeds.

It predicts each frame, and weighs that prediction against the rays by how well each direction is known.
That smooths with almost no lag, most of all where the cameras say least.
"""

import numpy as np

from pose_core.arrays import Floats
from pose_core.solver import NormalEquations

LIVELY = 0.375
"""What moves fast also changes speed fast: its process noise doubles at about this share of it."""

_LARGEST_WHOLE = 40  # rows: LAPACK inverts a larger matrix more slowly than `invert` does in halves


def invert(matrix: Floats) -> Floats:
    """The inverse of a symmetric positive-definite matrix, in blocks by the Schur complement."""
    if len(matrix) <= _LARGEST_WHOLE:
        return np.linalg.inv(matrix)
    first, second = slice(len(matrix) // 2), slice(len(matrix) // 2, None)
    inverse, upper = np.empty_like(matrix), np.linalg.inv(matrix[first, first])
    lever = upper @ matrix[first, second]
    inverse[second, second] = lower = np.linalg.inv(matrix[second, second] - matrix[second, first] @ lever)
    corner = lever @ lower
    inverse[first, first] = upper + corner @ lever.T
    inverse[first, second], inverse[second, first] = -corner, -corner.T
    return inverse


def speed_variance(process_noise: Floats, speeds: Floats) -> Floats:
    """What each speed's variance gains in a second."""
    return process_noise**2 + (speeds / LIVELY) ** 2


class KalmanFilter:
    def __init__(
        self, x: Floats, information: Floats, process_noise: Floats, coasting: Floats | float = 0.25
    ) -> None:
        """Start at rest, with speeds as unsure as the `process_noise` leaves them.

        In a second, each speed changes by its `process_noise`. An unobserved one falls to 1/e in `coasting`
        seconds. The coordinates after the last that has process noise have no speed, and so cost less.
        """
        self._moving = moving = slice(np.flatnonzero(process_noise)[-1] + 1)
        self._diagonal = slice(None, None, len(x) + 1)
        self._process_noise, self._coasting = (
            process_noise[moving],
            np.broadcast_to(coasting, x.shape)[moving],
        )
        self.x, self.speeds = x, np.zeros(len(x))
        # The covariance, as its blocks: coordinates, speeds with coordinates, and speeds.
        self._xx, self._information = invert(information), information
        self._vx = np.zeros((moving.stop, len(x)))
        self._vv = np.diag(self._process_noise**2 * self._coasting / 2)

    @property
    def covariance(self) -> Floats:
        """That of the coordinates."""
        return self._xx

    def predict(self, seconds: float, drift: Floats | float = 0.0) -> None:
        """In a second, each coordinate wanders by its `drift`."""
        moving, kept = self._moving, np.exp(-seconds / self._coasting)
        carried = self._coasting * (1 - kept)
        noise = speed_variance(self._process_noise, self.speeds[moving]) * seconds
        self.x = self.x.copy()
        self.x[moving] += carried * self.speeds[moving]
        self.speeds[moving] *= kept
        wander = np.zeros(len(self.x)) + drift**2 * seconds
        wander[moving] += noise * (seconds**2 / 3)
        self._xx[:, moving] += self._vx.T * carried
        self._vx[:, moving] += self._vv * carried
        self._xx[moving] += carried[:, None] * self._vx
        self._vx *= kept[:, None]
        self._vv *= kept[:, None] * kept
        self._xx.flat[self._diagonal] += wander
        self._vx.flat[self._diagonal] += noise * (seconds / 2)
        self._vv.flat[:: len(noise) + 1] += noise
        self._information = invert(self._xx)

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
        self.speeds[self._moving] += gain @ (x - self.x)
        self.x, self._xx = x, _symmetric(invert(information))
        vx = gain @ self._xx
        self._vx, self._vv = vx, _symmetric(self._vv + (vx - self._vx) @ gain.T)


def _symmetric(matrix: Floats) -> Floats:
    """Rounding errors would otherwise grow from frame to frame."""
    return (matrix + matrix.T) * 0.5

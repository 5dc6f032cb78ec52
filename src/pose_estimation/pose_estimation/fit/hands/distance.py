"""How far a hand with no body is from the one camera that sees it, by the size of its palm in the picture.

The whole hand's fit reads bent fingers partly as distance, so a pinch would move the hand by a tenth of it.
The constants were tuned on twelve renders like those of `bench/desk.py`, and on temugeb-handpose3d.
"""

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import centroid, unit
from pose_core.hand import KEYPOINTS
from pose_core.solver import NormalEquations
from pose_estimation.fit.hands.model import PALM
from pose_estimation.fit.hands.view import HandView
from pose_estimation.fit.kalman_filter import KalmanFilter

WEIGHTS = np.zeros(len(KEYPOINTS))
WEIGHTS[PALM], WEIGHTS[2::4] = 1.0, 0.3
"""The palm counts, and each finger's next joint a little, since it tells the size of a palm on edge."""
RAY_NOISE, TURN_NOISE = 0.003, 0.08
"""Metres by which such a landmark misses, and radians by which the fit has the palm's turn wrong."""
PROCESS_NOISE = np.array([0.2])
"""How much the speed towards the camera changes in a second, in metres a second."""


class DistanceFilter:
    """Moves the fitted hand onto the rays as one rigid piece, and smooths the distance that this gives."""

    def __init__(self, landmarks: Floats, view: HandView) -> None:
        self._stamp, self._filter = view.stamp, KalmanFilter(*_measure(landmarks, view), PROCESS_NOISE)
        self._remember(landmarks, view)

    def update(self, landmarks: Floats, view: HandView) -> None:
        """`landmarks` (21, 3) are those of the fit to this view."""
        self._filter.predict(max(view.stamp - self._stamp, 1e-3))
        self._stamp, (distance, information) = view.stamp, _measure(landmarks, view)
        equations = self._filter.prior(distance)
        hessian = equations.hessian + information
        self._filter.correct(distance + equations.rhs / hessian[0], hessian)
        self._remember(landmarks, view)

    def _remember(self, landmarks: Floats, view: HandView) -> None:
        away = centroid(landmarks[PALM]) - view.origin
        self.shift = self._filter.x * unit(away) - away
        """(3,) from the fitted hand to where it is."""


def _measure(landmarks: Floats, view: HandView) -> tuple[Floats, Floats]:
    """The palm's distance (1,) and its information (1, 1), from one Gauss-Newton step in place and turn."""
    centre = centroid(landmarks[PALM])
    turning = quaternions.cross(np.eye(3), (landmarks - centre)[:, None]).swapaxes(1, 2)
    jacobian = np.concatenate([np.broadcast_to(np.eye(3), turning.shape), turning], 2)
    across = np.eye(3) - view.rays[:, :, None] * view.rays[:, None]
    weights = WEIGHTS * (view.confidence + 0.01) / RAY_NOISE**2
    equations = NormalEquations(np.diag([1.0] * 3 + [TURN_NOISE**-2] * 3), np.zeros(6))
    equations.add_points(
        jacobian, across * weights[:, None, None], -view.across(landmarks) * weights[:, None]
    )
    covariance, away = np.linalg.inv(equations.hessian)[:3], centre - view.origin
    ray = unit(away)[None]
    return ray @ (away + covariance @ equations.rhs), 1 / (ray @ covariance[:, :3] @ ray.T)

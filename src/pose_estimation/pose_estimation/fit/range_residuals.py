"""A depth camera's residuals: each point's range along its ray, under a loss that allows for occlusion."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.solver import NormalEquations
from pose_estimation.fit import lone_camera
from pose_estimation.fit.model import POINTS, SIZE, by_name
from pose_estimation.fit.ray_residuals import OUTLIER
from pose_estimation.fit.view import View

BELOW_SKIN = by_name(
    POINTS,
    {"nose": 0.0, "eye": 0.01, "ear": 0.06, "shoulder": 0.06, "elbow": 0.045, "hip": 0.11, "knee": 0.06},
    0.035,
)
"""Metres from the visible surface to each point of a typical body, measured on renders from all sides."""
NOISE = by_name(POINTS, {"ear": 0.05, "shoulder": 0.025, "hip": 0.035, "heel": 0.05}, 0.02)
"""How much that varies with the body, its clothes and the side that it is seen from."""
SENSOR_NOISE = 0.002
"""Metres at a range of one metre. A stereo sensor's grows with the square of the range."""
AGREEMENT, JUMP = 0.1, 0.5
"""Metres within which points agree on how far the whole body is, and by which the fit may be wrong on it."""


class RangeResiduals:
    """Of all views of one frame. Those with no depth image weigh nothing."""

    def __init__(self, views: Sequence[View], trust: Floats) -> None:
        """`trust` (views, points) is that of the rays."""
        self._origins = np.array([view.origin for view in views])[:, None]
        self._rays = np.array([view.rays for view in views])
        self._ranges = np.array([view.ranges for view in views])
        self._trust = trust * (self._ranges > 0)
        self._variances = NOISE**2 + (SENSOR_NOISE * self._ranges**2) ** 2

    def add(
        self, equations: NormalEquations, x: Floats, positions: Floats, jacobian: Floats, cast_zoom: float
    ) -> None:
        """Add the residuals at positions (views, points, 3) among the rays, with their Jacobian.

        Something nearer may hide any point. So a point counts only as far as it agrees with most others
        on how far away the body is, by a Geman-McClure loss.
        """
        stretch = np.exp(x[lone_camera.ZOOM] - cast_zoom)  # a longer lens than the rays' puts all further
        ranges = stretch * ((positions - self._origins) * self._rays).sum(2)
        errors = self._ranges + BELOW_SKIN * np.exp(x[SIZE]) - ranges
        scatter = errors - self._consensus(errors)
        weights = self._trust / self._variances / (1 + scatter**2 / (OUTLIER**2 * self._variances)) ** 2
        rows = stretch * (self._rays[:, :, None] @ jacobian)[:, :, 0]
        rows[..., lone_camera.ZOOM] += ranges
        equations.add_rows(rows.reshape(-1, len(x)), errors.ravel(), weights.ravel())

    def _consensus(self, errors: Floats) -> Floats:
        """(views, 1) the mode of each view's errors, by one step of mean shift from the densest."""
        kernel = np.exp(-(((errors[:, :, None] - errors[:, None]) / AGREEMENT) ** 2)) * self._trust[:, None]
        densest = (kernel.sum(2) / np.hypot(1, errors / JUMP)).argmax(1)
        members = kernel[np.arange(len(errors)), densest] + 1e-12
        return np.average(errors, 1, members, keepdims=True)

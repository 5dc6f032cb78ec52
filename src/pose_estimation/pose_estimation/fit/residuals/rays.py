"""Reprojection residuals in metres: each point's distance from its rays, under a Cauchy loss."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.solver import NormalEquations
from pose_estimation.fit.camera_rays import CameraRays

OUTLIER = 2.5
"""The Cauchy loss's scale in standard deviations. It keeps about 95% of the efficiency of least squares."""

_EYE = np.eye(3)


class RayResiduals:
    """All views of one frame, stacked, so that the cost of a step hardly grows with their number."""

    def __init__(self, views: Sequence[CameraRays], stamp: float, noise: Floats, trust: Floats) -> None:
        """`noise` is in metres and `trust` from 0 to 1. Each is (views, points), or broadcasts to that."""
        self.origins = np.array([view.origin for view in views])[:, None]
        self.rays = np.array([view.rays for view in views])
        self._leads = np.array([view.stamp - stamp for view in views])[:, None, None]
        self._weights, self._scales = trust / noise**2, (OUTLIER * noise) ** 2

    def add(
        self, equations: NormalEquations, positions: Floats, jacobian: Floats, velocities: Floats
    ) -> Floats:
        """Add the residuals at positions (points, 3) or (views, points, 3), moved on to each view's time.

        Returns (points,) each one's mean square residual, in variances. An unseen point has zero.
        """
        offsets = positions + self._leads * velocities - self.origins
        misses = offsets - self.rays * (offsets * self.rays).sum(2, keepdims=True)
        squares = (misses * misses).sum(2)
        weights = self._weights / (1 + squares / self._scales)
        weighted = (self.rays * weights[..., None]).transpose(1, 2, 0)
        information = weights.sum(0)[:, None, None] * _EYE - weighted @ self.rays.transpose(1, 0, 2)
        equations.add_points(jacobian, information, -(misses * weights[..., None]).sum(0))
        return (squares * self._weights).sum(0) / len(squares)

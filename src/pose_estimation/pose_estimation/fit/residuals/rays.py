"""Reprojection residuals in metres: each point's distance from its rays, under a Cauchy loss."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.vectors import centroid, dots
from pose_core.solver import NormalEquations
from pose_estimation.fit.camera_rays import CameraRays, stacked

OUTLIER = 2.5
"""The Cauchy loss's scale in standard deviations. It keeps about 95% of the efficiency of least squares."""

_EYE = np.eye(3)


class RayResiduals:
    """All views of one frame, stacked, so that the cost of a step hardly grows with their number."""

    def __init__(self, views: Sequence[CameraRays], stamp: float, noise: Floats, trust: Floats) -> None:
        """`noise` is in metres and `trust` from 0 to 1. Each is (views, points), or broadcasts to that."""
        self.origins, self.rays = stacked(views)
        leads = [view.stamp - stamp for view in views]
        self._leads = np.array(leads)[:, None, None] if any(leads) else None
        self._weights, self._scales = trust / noise**2, (OUTLIER * noise) ** 2

    def add(self, equations: NormalEquations, positions: Floats, jacobian: Floats, speeds: Floats) -> Floats:
        """Add the residuals at positions (points, 3) or (views, points, 3), moved on to each view's time.

        Returns (points,) each one's mean square residual, in variances. An unseen point has zero.
        """
        offsets = positions - self.origins
        if self._leads is not None:
            offsets += self._leads * (jacobian @ speeds)
        errors = self.rays * dots(offsets, self.rays)[..., None] - offsets
        squares = dots(errors, errors)
        weights = (self._weights / (1 + squares / self._scales))[..., None]
        weighted = (self.rays * weights).transpose(1, 2, 0)
        information = weights.sum(0)[..., None] * _EYE - weighted @ self.rays.transpose(1, 0, 2)
        equations.add_points(jacobian, information, (errors * weights).sum(0))
        return centroid(squares * self._weights)

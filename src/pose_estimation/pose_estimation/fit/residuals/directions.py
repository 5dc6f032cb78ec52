"""Residuals on the directions of segments, as a network estimates them in each view, under a Cauchy loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.geometry.vectors import lengths, unit
from pose_core.solver import NormalEquations
from pose_estimation.fit.camera_rays import CameraRays
from pose_estimation.fit.residuals.rays import OUTLIER


def differences(pairs: Ints, count: int) -> Floats:
    """(segments, points): turns positions into the vectors between `pairs` (segments, 2) of them."""
    starts, ends = np.eye(count)[pairs.T]
    return ends - starts


@dataclass(frozen=True, eq=False)
class DirectionResiduals:
    axes: Floats
    """(views, 3, 3) rows that point right, down and away."""
    directions: Floats
    """(views, segments, 3) along those axes. They are shorter than 1 where they are in doubt."""
    deviations: Floats
    """Their standard deviations. It broadcasts to the same shape, as `trust` does."""
    trust: Floats
    """A factor for each one's weight."""

    @classmethod
    def of_depths(
        cls, views: Sequence[CameraRays], segments: Floats, noise: Floats, trust: Floats
    ) -> "DirectionResiduals":
        """From the views' own 3D estimates, of which only the slopes in depth add to the rays.

        `segments` are `differences`, `noise` (segments,) is each slope's, and `trust` is (views, points).
        """
        axes = np.array([view.axes for view in views])
        directions = unit(segments @ np.array([view.shape for view in views])) @ axes.swapaxes(1, 2)
        trust = np.where(segments, trust[:, None], 1).min(2)
        return cls(axes, directions, noise[:, None], (trust * directions.any(2))[..., None] * (0, 0, 1))

    def add(self, equations: NormalEquations, vectors: Floats, jacobian: Floats, weight: float = 1.0) -> None:
        """Add the residuals of the segments' vectors (segments, 3), with their Jacobian."""
        spans = lengths(vectors)
        errors = self.directions * spans - vectors @ self.axes.swapaxes(1, 2)
        weights = weight * self.trust / ((self.deviations * spans) ** 2 + errors * errors / OUTLIER**2)
        axes = self.axes.reshape(-1, 3)
        weights, errors = (each.swapaxes(0, 1).reshape(len(vectors), -1) for each in (weights, errors))
        equations.add_points(jacobian, (weights[:, None] * axes.T) @ axes, (weights * errors) @ axes)

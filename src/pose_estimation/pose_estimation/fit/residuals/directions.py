"""Residuals on the directions of segments, as a network estimates them in each view, under a Cauchy loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.geometry.vectors import dots, lengths
from pose_core.solver import NormalEquations
from pose_estimation.fit.camera_rays import CameraRays
from pose_estimation.fit.residuals.rays import OUTLIER


def differences(pairs: Ints, count: int) -> Floats:
    """(segments, points): turns positions into the vectors between `pairs` (segments, 2) of them."""
    starts, ends = np.eye(count)[pairs.T]
    return ends - starts


def combined(mix: Floats, jacobian: Floats) -> Floats:
    """The Jacobian (n, 3, coordinates) of `mix @ positions`, from that of the positions."""
    return (mix @ jacobian.reshape(len(jacobian), -1)).reshape(len(mix), 3, -1)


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

    def add(self, equations: NormalEquations, vectors: Floats, jacobian: Floats, weight: float = 1.0) -> None:
        """Add the residuals of the segments' vectors (segments, 3), with their Jacobian."""
        spans = lengths(vectors)
        errors = self.directions * spans - vectors @ self.axes.swapaxes(1, 2)
        weights = _cauchy(weight * self.trust, self.deviations * spans, errors).swapaxes(0, 1)
        axes, count = self.axes.reshape(-1, 3), len(vectors)
        pulls = (weights * errors.swapaxes(0, 1)).reshape(count, -1) @ axes
        equations.add_points(jacobian, (weights.reshape(count, 1, -1) * axes.T) @ axes, pulls)


class SlopeResiduals:
    """From the views' own 3D estimates, of which only the segments' slopes in depth add to the rays."""

    def __init__(self, views: Sequence[CameraRays], segments: Floats, noise: Floats, trust: Floats) -> None:
        """`segments` are `differences`, `noise` (segments,) is the slopes'; `trust` is (views, points)."""
        self._segments, self._noise = segments, noise
        self._away = np.array([view.axes[2] for view in views])
        vectors = segments @ np.array([view.shape for view in views])
        spans = np.sqrt(dots(vectors, vectors))
        self._slopes = dots(vectors, self._away[:, None]) / np.maximum(spans, 1e-12)
        self._trust = np.minimum(trust.take(segments.argmin(1), 1), trust.take(segments.argmax(1), 1))
        self._trust *= spans > 0

    def add(self, equations: NormalEquations, positions: Floats, jacobian: Floats) -> None:
        """Add the residuals at positions (points, 3), with their Jacobian."""
        vectors = self._segments @ positions
        spans = np.sqrt(dots(vectors, vectors))
        errors = self._slopes * spans - self._away @ vectors.T
        weights = _cauchy(self._trust, self._noise * spans, errors)
        rows = (self._away @ combined(self._segments, jacobian)).reshape(errors.size, -1)
        equations.add_rows(rows, errors.T.ravel(), weights.T.ravel())


def _cauchy(trust: Floats, deviations: Floats, errors: Floats) -> Floats:
    """The weights of these errors."""
    return trust / (deviations * deviations + errors * errors / OUTLIER**2)

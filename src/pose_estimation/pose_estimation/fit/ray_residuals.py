"""The residuals that views give: each point's distance from its rays, and each segment's slope in depth."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.solver import NormalEquations
from pose_estimation.fit.camera_rays import CameraRays

OUTLIER = 2.5
"""A residual of this many times its usual size counts half."""

_EYE = np.eye(3)


@dataclass(frozen=True, eq=False)
class KeypointNoiseModel:
    """How well a network places its landmarks."""

    noise: Floats
    """(points,) metres by which each usually misses the skeleton's own point."""
    pairs: Ints
    """(segments, 2) the ends of the segments whose slope in depth it estimates."""
    slope_noise: Floats | float
    """How far its depth is off along each segment, as a share of the length."""
    slope_floor: float
    """And by how many metres besides."""
    lean: int | None = None
    """The coordinate that says how far all its estimates lean back, if there is one."""

    @cached_property
    def segments(self) -> Floats:
        """(segments, points): turns positions into the segments' vectors."""
        starts, ends = np.eye(len(self.noise))[self.pairs.T]
        return ends - starts


class RayResiduals:
    """All views of one moment, stacked, so that the cost of a step hardly grows with their number."""

    def __init__(
        self,
        marks: KeypointNoiseModel,
        views: Sequence[CameraRays],
        stamp: float,
        trust: Floats,
        depth_trust: Floats,
    ) -> None:
        """Each trust is (views, points), from 0 to 1: in a landmark's ray, and in its depth."""
        self._marks = marks
        self.origins = np.array([view.origin for view in views])[:, None]
        self.rays = np.array([view.rays for view in views])
        self.axes = np.array([view.axes for view in views])
        self.leads = np.array([view.stamp - stamp for view in views])[:, None, None]
        self.weights = trust / marks.noise**2
        segments = marks.segments @ np.array([view.shape for view in views])
        self.slopes = (segments @ self.axes[:, 2, :, None])[..., 0] / np.sqrt((segments**2).sum(2) + 1e-9)
        self.slope_weights = depth_trust[:, marks.pairs].min(2) * segments.any(2)

    def add(
        self, equations: NormalEquations, x: Floats, positions: Floats, jacobian: Floats, velocities: Floats
    ) -> None:
        """Add the residuals at positions (points, 3), each moved on to its view's own time."""
        marks = self._marks
        offsets = positions + self.leads * velocities - self.origins
        misses = offsets - self.rays * (offsets * self.rays).sum(2, keepdims=True)
        weights = self.weights / (1 + (misses * misses).sum(2) / (OUTLIER * marks.noise) ** 2)
        weighted = (self.rays * weights[..., None]).transpose(1, 2, 0)
        information = weights.sum(0)[:, None, None] * _EYE - weighted @ self.rays.transpose(1, 0, 2)
        equations.add_points(jacobian, information, -(misses * weights[..., None]).sum(0))

        segments = marks.segments @ positions
        lengths = np.sqrt((segments * segments).sum(1))
        away = self.axes[:, 2] + (0 if marks.lean is None else x[marks.lean]) * self.axes[:, 1]
        errors = self.slopes * lengths - away @ segments.T
        variances = (marks.slope_noise * lengths + marks.slope_floor) ** 2
        weights = self.slope_weights / (variances + errors * errors / OUTLIER**2)
        rows = (marks.segments @ jacobian.reshape(len(positions), -1)).reshape(len(segments), 3, -1)
        if len(away) == 1:
            rows = away[0] @ rows
            if marks.lean is not None:
                rows[:, marks.lean] = segments @ self.axes[0, 1]
            equations.add_rows(rows, errors[0], weights[0])
        else:
            information = (weights.T[:, None] * away.T) @ away
            equations.add_points(rows, information, (weights * errors).T @ away)

"""How well two cameras' rays agree, before any skeleton is fitted to them."""

import statistics
from collections.abc import Iterable, Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_estimation.fit.model import OTHER_SIDE
from pose_estimation.fit.view import View

FAR = 0.4
"""Metres beyond which two rays simply do not meet."""


def gaps(baseline: Floats, rays: Floats, others: Floats) -> Floats:
    """The signed distance in metres by which each pair of rays miss each other. Both are (..., 3)."""
    return gaps_by_axis(baseline.tolist(), rays.T, others.T).T


def gaps_by_axis(baseline: Sequence[float], rays: Iterable[Floats], others: Iterable[Floats]) -> Floats:
    """The same, of rays that are given as their three components."""
    (x, y, z), (u, v, w) = rays, others
    i, j, k = y * w - z * v, z * u - x * w, x * v - y * u
    return (i * baseline[0] + j * baseline[1] + k * baseline[2]) / np.sqrt(i * i + j * j + k * k + 1e-12)


def meeting_points(origin: Floats, rays: Floats, other_origin: Floats, others: Floats) -> Floats:
    """(n, 3) where each of the `rays` (n, 3) passes nearest to its fellow among the `others`."""
    normals = quaternions.cross(rays, others)
    along = (quaternions.cross(other_origin - origin, others) * normals).sum(1)
    return origin + rays * (along / ((normals * normals).sum(1) + 1e-12))[:, None]


def disagreement(views: Sequence[View], others: Sequence[View], either_side: bool = True) -> float:
    """The typical distance in metres between two cameras' rays, over pairs of views of the same moments."""
    baseline = others[0].origin - views[0].origin
    rays, confidence = np.array([v.rays for v in views]), np.array([v.confidence for v in views])
    other_rays, other_confidence = (
        np.array([v.rays for v in others]),
        np.array([v.confidence for v in others]),
    )
    means = []
    for order in (slice(None), OTHER_SIDE) if either_side else (slice(None),):
        weights = confidence * other_confidence[:, order] + 1e-6
        distances = np.minimum(np.abs(gaps(baseline, rays, other_rays[:, order])), FAR)
        means.append((distances * weights).sum(1) / weights.sum(1))
    return statistics.median(np.min(means, 0).tolist())

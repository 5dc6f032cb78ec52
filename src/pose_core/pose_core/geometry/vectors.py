"""Vectors in arrays (..., 3), and rigid transforms."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pose_core.arrays import Floats

_ONES, _IDENTITY = np.ones(3), np.eye(4)


def dots(a: Floats, b: Floats) -> Floats:
    """(...,) the dot products. A product with ones is quicker than a sum over so short an axis."""
    return (a * b) @ _ONES


def centroid(points: Floats) -> Floats:
    """The mean over the first axis, at half the cost of `np.mean` on small arrays."""
    return points.sum(0) / len(points)


def lengths(vectors: Floats) -> Floats:
    """(..., 1), at half the cost of `np.linalg.norm` on small arrays."""
    return np.sqrt((vectors * vectors).sum(-1, keepdims=True))


def unit(vectors: Floats) -> Floats:
    """Zero stays zero."""
    return vectors / np.maximum(lengths(vectors), 1e-12)


def spherical(azimuth: float, elevation: float) -> Floats:
    """The unit vector (3,) that lies `azimuth` radians to the left of +X, and `elevation` above it."""
    level = math.cos(elevation)
    return np.array([level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation)])


def rigid(rotation: ArrayLike, translation: ArrayLike = 0.0) -> Floats:
    """The (4, 4) transform that turns by a (3, 3) matrix and then shifts."""
    transform = _IDENTITY.copy()
    transform[:3, :3], transform[:3, 3] = rotation, np.ravel(translation)
    return transform

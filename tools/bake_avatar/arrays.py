"""Array types, and the small functions that shapes and colours are written with."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

X, Y, Z = np.eye(3)


def length(vectors: Floats) -> Floats:
    """Lengths along the last axis."""
    return np.asarray(np.linalg.norm(vectors, axis=-1))


def ramp(values: ArrayLike, start: ArrayLike, end: ArrayLike) -> Floats:
    """A smooth step from 0 at `start` to 1 at `end`, which may be the smaller of the two."""
    share = np.clip(np.subtract(values, start) / np.subtract(end, start), 0.0, 1.0)
    return np.asarray(share * share * (3 - 2 * share))


def bell(values: ArrayLike, width: ArrayLike) -> Floats:
    """A Gaussian that is 1 at zero and 1/e at `width`."""
    return np.asarray(np.exp(-np.square(np.divide(values, width))))


def mix(under: ArrayLike, over: ArrayLike, share: Floats) -> Floats:
    """Blends colours or points, (3,) or (N, 3), by a share of `over` for each of N."""
    return np.asarray(np.multiply(under, 1 - share[:, None]) + np.multiply(over, share[:, None]))


def mirrored(points: Floats) -> Floats:
    """Points folded onto the left side, so that one formula serves both."""
    return np.concatenate([np.abs(points[..., :1]), points[..., 1:]], axis=-1)

"""Unit quaternions, xyzw, in arrays (..., 4).

SciPy's `Rotation` does the same, but a call costs tens of microseconds and its import half a second,
which code that runs on every frame cannot spare.
"""

import math

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.vectors import lengths

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])
_CONJUGATE = np.array([-1.0, -1.0, -1.0, 1.0])

# Products are bilinear, so each is one outer product and one matrix product with a table of signs.
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3))
_PRODUCT = np.zeros((4, 4, 4))
_PRODUCT[:3, :3, :3] = _CROSS
_PRODUCT[:3, :3, 3] = -np.eye(3)
_PRODUCT[3] = _PRODUCT[:, 3] = np.eye(4)
_MATRIX = np.einsum("ajk,kbi,b->abij", _PRODUCT[:, :3], _PRODUCT[..., :3], _CONJUGATE)
_AGREEMENT = (_MATRIX + _MATRIX.swapaxes(0, 1)).reshape(16, 9).T
_MANY = 2000
"""From about so many numbers, it pays to multiply whole columns and not rows of three or four."""


def _bilinear(a: Floats, b: Floats, table: Floats) -> Floats:
    if a.size > _MANY or b.size > _MANY:
        return _bilinear_by_columns(a, b, table.reshape(a.shape[-1], b.shape[-1], -1))
    terms = a.shape[-1] * b.shape[-1]
    outer = a[..., :, None] * b[..., None, :]
    return outer.reshape(*outer.shape[:-2], terms) @ table.reshape(terms, -1)


def _bilinear_by_columns(a: Floats, b: Floats, table: Floats) -> Floats:
    if a.ndim == 1:
        return b @ np.tensordot(a, table, 1)
    if b.ndim == 1:
        return a @ (b @ table)
    a, b = np.broadcast_arrays(a, b)
    first, second = (each.reshape(-1, each.shape[-1]).T.copy() for each in (a, b))
    outer = (first[:, None] * second).reshape(len(first) * len(second), -1)
    return (outer.T @ table.reshape(len(outer), -1)).reshape(*a.shape[:-1], -1)


def cross(a: Floats, b: Floats) -> Floats:
    """`np.cross` of vectors (..., 3), at a fifth of its cost on small arrays."""
    return _bilinear(a, b, _CROSS)


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation `b`, followed by `a`."""
    return _bilinear(a, b, _PRODUCT)


def inverse(q: Floats) -> Floats:
    return q * _CONJUGATE


def to_matrix(q: Floats) -> Floats:
    """Rotation matrices (..., 3, 3)."""
    return _bilinear(q, q, _MATRIX).reshape(*q.shape[:-1], 3, 3)


def from_matrix(matrix: Floats) -> Floats:
    """The rotations nearest to matrices (..., 3, 3)."""
    agreement = (matrix.reshape(*matrix.shape[:-2], 9) @ _AGREEMENT).reshape(*matrix.shape[:-2], 4, 4)
    return np.linalg.eigh(agreement)[1][..., -1]


def rotate(q: Floats, vectors: Floats) -> Floats:
    return (to_matrix(q) @ vectors[..., None])[..., 0]


def from_vector(vector: Floats) -> Floats:
    """From rotation vectors (..., 3): axis times angle."""
    angle = lengths(vector) + 1e-12
    return np.concatenate([vector * (np.sin(angle / 2) / angle), np.cos(angle / 2)], -1)


def about_z(angle: float) -> Floats:
    """(4,) a turn to the left."""
    return np.array([0.0, 0.0, math.sin(angle / 2), math.cos(angle / 2)])


def to_vector(q: Floats) -> Floats:
    """The shortest rotation vectors (..., 3)."""
    axis, w = q[..., :3], q[..., 3:]
    sine = lengths(axis) + 1e-12
    return axis * (np.copysign(2.0, w) * np.arctan2(sine, np.abs(w)) / sine)


def between(a: Floats, b: Floats) -> Floats:
    """The least rotation that turns direction `a` (..., 3) into direction `b`, which is not opposite."""
    scale = np.sqrt((a * a).sum(-1, keepdims=True) * (b * b).sum(-1, keepdims=True))
    q = np.concatenate([cross(a, b), scale + (a * b).sum(-1, keepdims=True)], -1)
    return q / lengths(q)


def slerp(a: Floats, b: Floats, fraction: float | Floats) -> Floats:
    """From `a` towards `b` the short way, at constant speed."""
    return multiply(a, from_vector(to_vector(multiply(inverse(a), b)) * fraction))

"""The differential epipolar constraint, which compares two videos' motions with no camera geometry known.

Two cameras' images a and b of one point obey b'Fa = 0 for an unknown fundamental matrix F. Its derivative in
time is u + v = 0, with u = b'F(da/dt) and v = (db/dt)'Fa. So at the true time offset some F makes u and -v
agree, wherever the cameras stand. The derivative also removes each landmark's constant bias.

Samples are those of `Trajectories`. F is a vector of its 9 entries.
"""

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera

GAP_WEIGHT = 2.0
"""Per second: the weight of b'Fa beside its derivative. Without it, F bends to fit any short motion.
On real and rendered pairs, 1.7 to 3.5 told true offsets from false ones about equally well."""

# Linear maps from F's entries to the coefficients of the 25 products of b's terms and a's.
_POINT, _RATE = np.eye(5, 3), np.eye(5, 3, -3)
GAP, U, V = GAP_WEIGHT * np.kron(_POINT, _POINT), np.kron(_POINT, _RATE), np.kron(_RATE, _POINT)
_AXES = [np.outer(np.eye(5)[2], axis) for axis in np.eye(3)[:2]]
_GRADIENT = [np.kron(*pair) for axis in _AXES for pair in ((_POINT, axis), (axis, _POINT))]
OF_B, OF_A = np.divmod(np.arange(25), 5)


def terms(samples: Floats) -> Floats:
    """(..., 5): x, y, 1, and the rates of x and y."""
    return np.concatenate([samples[..., :2], np.ones_like(samples[..., :1]), samples[..., 2:4]], -1)


def fundamental_matrix(a: Camera, b: Camera) -> Floats:
    """F (9,) of two known cameras."""
    rays_a, rays_b = (camera.rotation @ np.linalg.inv(camera.matrix) for camera in (a, b))
    matrix = rays_b.T @ np.cross(b.position - a.position, rays_a, axis=0)
    return matrix.ravel() / (np.linalg.norm(matrix) + 1e-12)


def best_matrix(moments: Floats, known: Floats | None) -> tuple[Floats, Floats]:
    """Taubin's method: from the products' moments (n, 25, 25), the agreement (n,) and the best F (n, 9).

    The agreement is much like a correlation: 1 for the same motion, and about 0.3 or less for another.
    A `known` F is kept.
    """

    def squares(*forms: Floats) -> Floats:
        return np.sum([form.T @ moments @ form for form in forms], 0)

    misses, energy = squares(U + V, GAP) + 1e-6 * np.eye(9), squares(U, V)
    if known is None:
        # Adding the misses leaves the eigenvectors as they are, and makes the matrix positive definite.
        whiten = np.linalg.inv(np.linalg.cholesky(squares(*_GRADIENT) + misses))
        matrices = np.linalg.eigh(whiten @ misses @ whiten.swapaxes(1, 2))[1][:, None, :, 0] @ whiten
    else:
        matrices = np.tile(known, (len(moments), 1, 1))
    missed, moved = ((matrices @ each @ matrices.swapaxes(1, 2))[:, 0, 0] for each in (misses, energy))
    return 1 - mismatch(missed, moved), matrices[:, 0]


def mismatch(missed: Floats, moved: Floats) -> Floats:
    """From 0 to 2, for sums of squared residuals and of squared u and v."""
    return missed / (moved + missed / 2 + 1e-12)


def flows(a: Floats, b: Floats, matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """u, v and the weighted b'Fa, for samples (..., 5) of both videos."""
    f = matrix.reshape(3, 3)
    in_a, in_b = b[..., :2] @ f[:2] + f[2], a[..., :2] @ f[:2, :2].T + f[:2, 2]
    return (
        in_a[..., 0] * a[..., 2] + in_a[..., 1] * a[..., 3],
        in_b[..., 0] * b[..., 2] + in_b[..., 1] * b[..., 3],
        GAP_WEIGHT * (in_a[..., 0] * a[..., 0] + in_a[..., 1] * a[..., 1] + in_a[..., 2]),
    )

"""A camera's rotation between two images, from matched points.

Points are (n, 2) pixels from the image's centre.
Rotations are (3, 3): the first optical frame from the second.
"""

import cv2
import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.quaternions import cross

NOISE = 0.3
"""Pixels by which optical flow misses a good corner."""

_LENSES = 0.35 * 1.1 ** np.arange(32)
"""Focal lengths to try, in image diagonals. They span fields of view from 110 to 9 degrees."""
_APART, _DISTINCT = 3, 1.4  # lenses so many steps from the best must leave so many times its residual
_ON_GROUND = 5  # so many of the lowest corners in each half of the image stand for the ground
_HEADINGS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [-1, 0, 1]]) / np.sqrt([[1, 1, 1, 2, 2]]).T
_EVIDENCE = 8  # the corners' errors are not independent, so all of them count as only so many
_USUAL_TURN = np.radians(0.5)  # in a frame, for a carried camera; it decides where the points cannot


def bearings(points: Floats, focal_length: float | Floats) -> Floats:
    """(..., n, 3) unit rays, for focal lengths of any shape (...)."""
    flat = points / np.asarray(focal_length)[..., None, None]
    rays = np.concatenate([flat, np.ones_like(flat[..., :1])], axis=-1)
    return rays / np.sqrt((rays * rays).sum(-1, keepdims=True))


def pure_rotation(first: Floats, second: Floats, focal_length: float | Floats) -> tuple[Floats, Floats]:
    """Kabsch's algorithm with Geman-McClure weights, for a camera that stays in its place.

    Returns a rotation (..., 3, 3) and the residuals (..., n) in pixels, for focal lengths of shape (...).
    """
    a, b, flow = bearings(first, focal_length), bearings(second, focal_length), second - first
    residuals = np.linalg.norm(flow - np.median(flow, axis=0), axis=-1)
    for _ in range(3):
        scale = np.maximum(2 * np.median(residuals, axis=-1, keepdims=True), NOISE)
        weights = 1 / (1 + (residuals / scale) ** 2) ** 2
        u, _, vt = np.linalg.svd(a.swapaxes(-1, -2) @ (b * weights[..., None]))
        u[..., 2] *= np.linalg.det(u @ vt)[..., None]
        turned = b @ (u @ vt).swapaxes(-1, -2)
        pixels = turned[..., :2] / turned[..., 2:] * np.asarray(focal_length)[..., None, None]
        residuals = np.linalg.norm(pixels - first, axis=-1)
    return u @ vt, residuals


def parallax(points: Floats, residuals: Floats) -> float:
    """The pixels of flow that a rotation leaves unexplained.

    A few things that move by themselves do not count. The ground does, though it may have few corners,
    if it shows parallax both on the left and on the right. A person's shadow is on one side only.
    """
    lowest = np.argsort(-points[:, 1])
    sides = [lowest[side * points[lowest, 0] > 0][:_ON_GROUND] for side in (-1, 1)]
    ground = min(np.median(residuals[side]) if len(side) == _ON_GROUND else 0 for side in sides)
    return float(max(_most(residuals), ground))


def fit_lens(first: Floats, second: Floats, diagonal: float) -> tuple[Floats, float]:
    """Self-calibration of a rotating camera, by a search over focal lengths.

    Returns the residuals (n,) with the best one, and that focal length, or 0 if others do nearly as well.
    """
    residuals = pure_rotation(first, second, _LENSES * diagonal)[1]
    misses = np.pad(_most(residuals), _APART)  # a lens at the end of the range is never distinct
    best = int(_most(residuals).argmin())
    shorter, least, longer = misses[best : best + 2 * _APART + 1 : _APART]
    if least > 3 * NOISE or min(shorter, longer) < _DISTINCT * max(least, NOISE):
        return residuals[best], 0.0
    finer = np.linspace(_LENSES[best - 1], _LENSES[best + 1], 15) * diagonal
    return residuals[best], float(finer[_most(pure_rotation(first, second, finer)[1]).argmin()])


def epipolar_rotation(first: Floats, second: Floats, focal_length: float, expected: Floats) -> Floats:
    """Gauss-Newton on the epipolar constraint, for a camera that also changes its place.

    It starts from several headings at once. A flat scene fits two motions equally well, so the choice
    also prefers points in front of the camera, and a rotation near the `expected` one.
    """
    a, b = bearings(first, focal_length), bearings(second, focal_length) @ expected.T
    headings, turns, noise = _HEADINGS, np.zeros((len(_HEADINGS), 3)), NOISE / focal_length
    prior = np.diag([(noise / _USUAL_TURN) ** 2] * 3 + [noise**2] * 3)  # on the heading, it only damps
    for scale in noise * np.array([30, 30, 10, 10, 5, 3, 2, 2]):
        turned = b @ np.array([cv2.Rodrigues(turn)[0].T for turn in turns])
        normals = cross(headings[:, None], a)  # of the epipolar planes
        lengths = np.sqrt((normals * normals).sum(2, keepdims=True) + 1e-4)
        normals /= lengths
        residuals = (normals * turned).sum(2, keepdims=True)
        by_heading = cross(a, turned - residuals * normals) / lengths
        jacobian = np.concatenate([cross(turned, normals), by_heading], axis=2)
        weighted = (jacobian / (1 + (residuals / scale) ** 2)).swapaxes(1, 2)
        pull = weighted @ residuals + prior[:, :3] @ turns[..., None]
        step = np.linalg.solve(weighted @ jacobian + prior, -pull)[..., 0]
        turns, headings = turns + step[:, :3], headings + step[:, 3:]
        headings /= np.linalg.norm(headings, axis=1, keepdims=True)
    along = (cross(normals, a) * turned).sum(2)  # its sign is that of each point's depth
    behind = np.minimum(0, along * np.sign(np.sign(along).sum(1, keepdims=True)))
    misses = np.log1p((residuals[..., 0] ** 2 + behind**2) / scale**2).mean(1)
    costs = _EVIDENCE * np.log(misses + 1e-3) + (turns**2).sum(1) / _USUAL_TURN**2
    return cv2.Rodrigues(turns[costs.argmin()])[0] @ expected


def _most(residuals: Floats) -> Floats:
    """The 70th percentile along the last axis."""
    return np.sort(residuals)[..., int(0.7 * residuals.shape[-1])]

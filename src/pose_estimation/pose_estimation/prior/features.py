"""The network's input: a window of rays, as seen by a virtual camera that looks straight at the person.

Training and tracking both call `features`, so the two cannot disagree.
"""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.quaternions import cross
from pose_core.geometry.vectors import unit
from pose_estimation.prior.body_points import POINTS, SEGMENTS, points

LAGS = np.array([0, -1, -2, -4, -8, -15, 1, 2, 4, 8, 15]) / 15
"""Seconds from the present to each image of a window. Live, the future ones are missing."""

_MOVING = np.setdiff1d(np.arange(len(POINTS)), points("ear"))  # the nose alone shows how the head moves
_STEP = 0.08  # of the person's spread in the image: about 4 cm, above which a move is compressed


@dataclass(frozen=True, eq=False)
class Windows:
    """A batch. Vectors share one frame, which does not turn with the camera."""

    rays: Floats
    """(n, lags, points, 3) unit directions."""
    confidence: Floats
    """(n, lags, points) zero for a point that is unseen, and for all points of a missing image."""
    directions: Floats
    """(n, segments, 3) unit vectors of the keypoint network's own 3D estimate, or zeros."""
    down: Floats
    """(n, 3) the image's downward axis."""
    translating: Floats
    """(n,) 1 where the camera's place is changing, else 0."""


def features(windows: Windows) -> tuple[Floats, Floats]:
    """The inputs (n, inputs), and the virtual camera's axes (n, 3, 3): rows right, down and away."""
    count, seen = len(windows.rays), windows.confidence > 0
    confidence = windows.confidence[:, 0]
    weights = seen[:, 0] * (0.5 + confidence) + 1e-6
    weights /= weights.sum(1, keepdims=True)
    axes = np.empty((count, 3, 3), windows.rays.dtype)
    axes[:, 2] = unit((weights[:, None] @ windows.rays[:, 0])[:, 0])
    axes[:, 0] = unit(cross(windows.down, axes[:, 2]))
    axes[:, 1] = cross(axes[:, 2], axes[:, 0])

    rays = (windows.rays.reshape(count, -1, 3) @ axes.swapaxes(1, 2)).reshape(windows.rays.shape)
    image = rays[..., :2] / np.maximum(rays[..., 2:], 0.2)
    spread = np.sqrt((weights * (image[:, 0] ** 2).sum(2)).sum(1, keepdims=True) + 1e-8)
    image /= spread[..., None, None]
    both = (seen[:, 1:] & seen[:, :1]).take(_MOVING, 2)
    moves = (image[:, 1:] - image[:, :1]).take(_MOVING, 2) * both[..., None]
    slopes = (windows.directions @ axes[:, 2, :, None])[..., 0] * seen[:, 0, SEGMENTS].all(2)
    inputs = (
        1.5 * (image[:, 0] * seen[:, 0, :, None]).reshape(count, -1),
        3
        * (image[:, 0, SEGMENTS[:, 1]] - image[:, 0, SEGMENTS[:, 0]]).reshape(count, -1)
        * seen[:, 0, SEGMENTS].all(2).repeat(2, 1),
        confidence,
        seen[:, 0],
        2 * slopes,
        np.sign(np.abs(windows.directions).max((1, 2)))[:, None],
        np.log(spread) + 2,
        windows.translating[:, None],
        both.mean(2),
        0.4 * np.arcsinh(moves.reshape(count, -1) / _STEP),
    )
    return np.concatenate(inputs, 1, dtype=np.float32), axes

"""The network's input: a window of rays, as seen by a virtual camera that looks straight at the person.

Training and tracking both call `features`, so the two cannot disagree.
"""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.geometry.quaternions import cross
from pose_core.geometry.vectors import unit
from pose_estimation.prior.body_points import POINTS, SEGMENTS, points

LAGS = np.array([0, -1, -2, -4, -8, -15, 1, 2, 4, 8, 15]) / 15
"""Seconds from the present to each image of a window. Live, the future ones are missing."""

_MOVING = np.setdiff1d(np.arange(len(POINTS)), points("ear"))  # the nose alone shows how the head moves
_STARTS, _ENDS = SEGMENTS.T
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
    count = len(windows.rays)
    seen: Flags = windows.confidence > 0
    confidence, shown = windows.confidence[:, 0], seen[:, 0]
    weights = shown * (0.5 + confidence) + 1e-6
    weights = (weights / weights.sum(1, keepdims=True))[:, None]
    axes = np.empty((count, 3, 3), windows.rays.dtype)
    axes[:, 2] = away = unit((weights @ windows.rays[:, 0])[:, 0])
    axes[:, 0] = right = unit(cross(windows.down, away))
    axes[:, 1] = cross(away, right)

    rays = (windows.rays.reshape(count, -1, 3) @ axes.swapaxes(1, 2)).reshape(windows.rays.shape)
    image = rays[..., :2] / np.maximum(rays[..., 2:], 0.2)
    now = image[:, 0]
    spread = np.sqrt((weights @ (now * now)).sum(2) + 1e-8)
    image /= spread[..., None, None]
    moving, seen = image.take(_MOVING, 2), seen.take(_MOVING, 2)
    both, whole = seen[:, 1:] & seen[:, :1], (shown[:, _STARTS] & shown[:, _ENDS])[..., None]
    moves = (moving[:, 1:] - moving[:, :1]) * both[..., None]
    inputs: tuple[Floats, ...] = (
        1.5 * now * shown[..., None],
        3 * (now.take(_ENDS, 1) - now.take(_STARTS, 1)) * whole,
        confidence,
        shown,
        2 * (windows.directions @ away[..., None]) * whole,
        np.asarray(windows.directions.any((1, 2))),
        np.log(spread) + 2,
        windows.translating,
        both.sum(2) / len(_MOVING),
        0.4 * np.arcsinh(moves / _STEP, dtype=np.float32),
    )
    return np.concatenate([each.reshape(count, -1) for each in inputs], 1, dtype=np.float32), axes

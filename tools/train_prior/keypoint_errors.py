"""How a keypoint network errs, as MediaPipe's does on renders with known joints.

`make bench ARGS=landmarks` measures the sizes of its errors. Most of a miss persists for as long as the pose
does, and only a few millimetres change from image to image.
"""

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.geometry.vectors import unit
from pose_estimation.prior.body_points import POINTS, SEGMENTS, points
from pose_estimation.prior.features import LAGS

_MISSES = np.full(len(POINTS), 0.02, np.float32)
"""Metres along each axis of the image."""
_MISSES[points("hip", "heel", "foot_index")], _MISSES[points("nose", "ear")] = 0.027, 0.012
_JITTER = 0.28  # of the miss
_SLOPE_ERROR, _LEAN = 0.23, 0.15

_ARM, _LEG = ("elbow", "wrist"), ("knee", "ankle", "heel", "foot_index")
_LIMBS = np.array(
    [
        np.isin(np.arange(len(POINTS)), points(*(f"{side}_{name}" for name in limb)))
        for limb in (_ARM, _LEG)
        for side in ("left", "right")
    ]
)
_OTHER_SIDE = np.array([0, *(np.arange(len(POINTS) - 1) ^ 1) + 1])
_BEYOND = 0.1 * np.isin(np.arange(len(POINTS)), points("wrist"))[:, None]
"""How far beyond the image's edge a point is still known, in focal lengths: fingers give a wrist away."""
_HIDDEN = (
    (0.05, _LEG),  # behind a desk, or under a long coat
    (0.03, _LEG[1:]),
    (0.04, _LEG[2:]),  # networks with COCO's keypoints have no feet
    (0.02, ("knee",)),
    (0.02, ("nose", "ear")),
    *(
        (0.015, tuple(f"{side}_{name}" for name in part))
        for side in ("left", "right")
        for part in (_ARM, _LEG, _ARM[1:])
    ),
)
"""The share of examples in which these points are unseen."""


def detected(bodies: Floats, close: Flags, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Rays and their confidence, for bodies (n, lags, points, 3) in a camera's frame."""
    count = len(bodies)

    def normal(*shape: int) -> Floats:
        return random.standard_normal((count, *shape), np.float32)

    confidence = _confidence(bodies[:, 0], random)
    sizes = _MISSES * np.exp(0.35 * normal(1) + 0.35 * normal(len(POINTS))) * (1 + 2.5 * (1 - confidence))
    moves = bodies[..., :2] - bodies[:, :, :, :2].mean(2, keepdims=True)
    moves -= moves[:, :1].copy()
    # A miss is forgotten slowly with time, and sooner as the pose changes.
    renewed = np.minimum(
        0.7 * np.sqrt(np.abs(LAGS, dtype=np.float32))[:, None, None] + 3 * np.abs(moves), 1.3
    )
    jitter = _JITTER * np.exp(0.5 * normal(1, 1, 1))
    misses = normal(1, len(POINTS), 2) + normal(len(LAGS), len(POINTS), 2) * np.hypot(
        renewed * jitter / _JITTER * 0.7, jitter
    )
    image = bodies[..., :2] + misses * sizes[:, None, :, None]
    image += (
        0.1
        * normal(len(LAGS), 1, 2)
        * (random.random((count, len(LAGS), len(POINTS), 1), np.float32) < 0.008)
    )
    exchanged = (random.random((count, len(LAGS), 1)) < 0.015) & _LIMBS[2:].any(0)
    image = np.where(exchanged[..., None], image[:, :, _OTHER_SIDE], image)
    image /= np.maximum(np.where(exchanged, bodies[:, :, _OTHER_SIDE, 2], bodies[..., 2]), 0.1)[..., None]

    confidence = confidence[:, None] * _in_view(image, close, random)
    image *= np.exp(0.15 * normal(1, 1, 1))  # the focal length is only a guess
    return unit(np.concatenate([image, np.ones_like(image[..., :1])], 3)), confidence


def estimated_directions(directions: Floats, random: np.random.Generator) -> Floats:
    """The network's own 3D estimate of segments (n, segments, 3). A quarter of the networks give none."""
    count, slopes = len(directions), directions[..., 2]
    errors = random.laplace(0, _SLOPE_ERROR / np.sqrt(2), slopes.shape)
    errors[:, 3::2] = (errors[:, 3::2] + 2 * errors[:, 4::2]) / np.sqrt(5)  # both sides err alike
    flipped = random.random(slopes.shape) < 0.04
    slopes = slopes * np.where(flipped, -1, random.uniform(0.6, 1.2, (count, 1)))
    slopes += errors * np.exp(random.normal(0, 0.3, (count, 1))) + directions[..., 1] * random.normal(
        0, _LEAN, (count, 1)
    )
    estimate = unit(
        np.dstack([directions[..., :2] + random.normal(0, 0.05, (count, len(SEGMENTS), 2)), slopes])
    )
    return (estimate * (random.random((count, 1, 1)) > 0.25)).astype(np.float32)


def _confidence(bodies: Floats, random: np.random.Generator) -> Floats:
    """(n, points). Limbs behind the trunk, or behind their twins, are often doubted."""
    count, trunk = len(bodies), bodies[:, points("shoulder", "hip")].mean(1, keepdims=True)
    behind = np.zeros(bodies.shape[:2], bool)
    for front in (trunk, bodies[:, _OTHER_SIDE]):
        gaps = bodies - front
        behind |= (gaps[..., 2] > 0.1) & (np.hypot(gaps[..., 0], gaps[..., 1]) < 0.3)
    doubted = (random.random((count, 4)) < 0.06 + 0.55 * (behind @ _LIMBS.T)) @ _LIMBS
    levels = random.uniform(0.05, 0.9, (count, 4)) @ _LIMBS + random.normal(0, 0.12, doubted.shape)
    confidence = np.where(doubted, levels, 1 - random.exponential(0.04, doubted.shape) * _LIMBS.any(0))
    confidence *= np.where(random.random((count, 1)) < 0.02, random.uniform(0.2, 0.7, (count, 1)), 1)
    for share, names in _HIDDEN:
        confidence[np.ix_(random.random(count) < share, points(*names))] = 0
    return np.where(confidence < 0.12, 0, confidence).astype(np.float32)


def _in_view(image: Floats, close: Flags, random: np.random.Generator) -> Flags:
    """(n, lags, points). A close camera has a webcam's field of view, and some others cut the body off."""
    count, low, high = len(image), image[:, 0].min(1), image[:, 0].max(1)
    cuts = np.where(
        random.random((2, count, 2)) < [[(0.04, 0.03)], [(0.04, 0.1)]],
        random.uniform(0, 0.5, (2, count, 2)),
        -9,
    )
    half = random.uniform(0.25, 0.5, (count, 1)) * np.column_stack(
        [random.uniform(1, 1.8, count), np.ones(count)]
    )
    start = np.where(close[:, None], -half, low + cuts[0] * (high - low))
    end = np.where(close[:, None], half, high - cuts[1] * (high - low))
    beyond = _BEYOND * close[:, None, None, None]
    start, end = start[:, None, None] - beyond, end[:, None, None] + beyond
    return ((image > start) & (image < end)).all(3)

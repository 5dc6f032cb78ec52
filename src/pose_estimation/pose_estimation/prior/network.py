"""The prior's network: a residual multilayer perceptron, run with NumPy."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from pose_core.arrays import Floats
from pose_estimation.prior.body_points import PARTS, SEGMENTS
from pose_estimation.prior.features import Windows, features

WEIGHTS = Path(__file__).with_name("weights.npz")
VECTORS = len(SEGMENTS) + 2
"""Each segment's direction, up, and the hips' velocity. Each has three means and two scales."""
FLAGS = 2 * len(PARTS) + 1


@dataclass(frozen=True, eq=False)
class Predictions:
    """For a batch of windows, in the frame of their rays, for a body of typical size."""

    axes: Floats
    """(n, 3, 3) rows right, down and away, as the person is seen."""
    vectors: Floats
    """(n, segments + 2, 3) along those axes: each segment's direction, then up, then the hips' velocity."""
    deviations: Floats
    """(n, segments + 2, 3) the standard deviation of each of those."""
    touching: Floats
    """(n, parts) log odds that a part touches the floor."""
    resting: Floats
    """(n, parts) log odds that it is supported and still."""
    upright: Floats
    """(n,) log odds that the image is neither on its side nor upside down."""

    def __getitem__(self, rows: slice) -> "Predictions":
        return Predictions(*(array[rows] for array in vars(self).values()))


@cache
def _layers() -> list[tuple[Floats, Floats]]:
    with np.load(WEIGHTS) as file:
        return [(layer[:-1].astype(np.float32), layer[-1].astype(np.float32)) for layer in file.values()]


def _normalised(state: Floats) -> Floats:
    return state / np.sqrt((state * state).sum(1, keepdims=True) / state.shape[1] + 1e-6)


def forward(inputs: Floats) -> Floats:
    """(n, outputs): the vectors' means, the logarithms of their scales, and the flags' log odds."""
    first, *inner, last = _layers()
    state = inputs @ first[0] + first[1]
    for expand, mix in zip(inner[::2], inner[1::2], strict=True):
        state += np.maximum(_normalised(state) @ expand[0] + expand[1], 0) @ mix[0] + mix[1]
    return _normalised(state) @ last[0] + last[1]


def predict(windows: Windows) -> Predictions:
    inputs, axes = features(windows)
    outputs = forward(inputs).astype(float)
    scales = np.exp(outputs[:, 3 * VECTORS : 5 * VECTORS]).reshape(-1, VECTORS, 2)
    return Predictions(
        axes,
        outputs[:, : 3 * VECTORS].reshape(-1, VECTORS, 3),
        np.sqrt(2) * scales.take((0, 0, 1), 2),  # of a Laplace distribution
        outputs[:, -FLAGS : -1 - len(PARTS)],
        outputs[:, -1 - len(PARTS) : -1],
        outputs[:, -1],
    )

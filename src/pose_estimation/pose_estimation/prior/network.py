"""The prior's network: a residual multilayer perceptron, run with NumPy."""

import math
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

_SCALES = np.array([0, 0, 1])
_FEW = 3  # rows: for more, a matrix product gains by first copying the weights into its own order


@dataclass(frozen=True, eq=False)
class Predictions:
    """For a batch of windows, in the frame of their rays, for a body of typical size."""

    axes: Floats
    """(n, 3, 3) rows right, down and away, as the person is seen."""
    vectors: Floats
    """(n, segments + 2, 3) along those axes: each segment's direction, then up, then the hips' velocity."""
    deviations: Floats
    """(n, segments + 2, 3) the standard deviation of each of those."""
    contacts: Floats
    """(n, 2, parts) those of `touching` and of `resting`."""
    upright: Floats
    """(n,) log odds that the image is neither on its side nor upside down."""

    @property
    def touching(self) -> Floats:
        """(n, parts) log odds that a part touches the floor."""
        return self.contacts[:, 0]

    @property
    def resting(self) -> Floats:
        """(n, parts) log odds that it is supported and still."""
        return self.contacts[:, 1]

    def __getitem__(self, rows: slice) -> "Predictions":
        return Predictions(*(array[rows] for array in vars(self).values()))


@cache
def _layers() -> list[tuple[Floats, Floats]]:
    with np.load(WEIGHTS) as file:
        return [(layer[:-1].astype(np.float32), layer[-1].astype(np.float32)) for layer in file.values()]


def _normalised(state: Floats) -> Floats:
    return state / np.sqrt(state[:, None] @ state[..., None] / state.shape[1] + 1e-6)[:, 0]


def _dense(state: Floats, weights: Floats, biases: Floats) -> Floats:
    return ((state[:, None] @ weights)[:, 0] if len(state) <= _FEW else state @ weights) + biases


def _sparse(state: Floats, weights: Floats, biases: Floats) -> Floats:
    """`_dense` after a ReLU. About five units in six are off, and their weights need not be read."""
    if len(state) > _FEW:
        return _dense(np.maximum(state, 0), weights, biases)
    actives = [(row > 0).nonzero()[0] for row in state]
    return (
        np.array([row[on].dot(weights.take(on, 0)) for row, on in zip(state, actives, strict=True)]) + biases
    )


def forward(inputs: Floats) -> Floats:
    """(n, outputs): the vectors' means, the logarithms of their scales, and the flags' log odds."""
    first, *inner, last = _layers()
    state = _dense(inputs, *first)
    for expand, mix in zip(inner[::2], inner[1::2], strict=True):
        state += _sparse(_dense(_normalised(state), *expand), *mix)
    return _dense(_normalised(state), *last)


def predict(windows: Windows) -> Predictions:
    inputs, axes = features(windows)
    outputs = forward(inputs).astype(float)
    scales = np.exp(outputs[:, 3 * VECTORS : 5 * VECTORS]).reshape(-1, VECTORS, 2)
    return Predictions(
        axes,
        outputs[:, : 3 * VECTORS].reshape(-1, VECTORS, 3),
        math.sqrt(2) * scales.take(_SCALES, 2),  # of a Laplace distribution
        outputs[:, -FLAGS:-1].reshape(-1, 2, len(PARTS)),
        outputs[:, -1],
    )

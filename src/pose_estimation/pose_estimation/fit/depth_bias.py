"""The network misjudges depth in the same way for everybody: it tips shanks back, for one. This undoes it."""

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.vectors import lengths
from pose_core.humanoid import SIDES
from pose_estimation.fit.model import POINTS, TRUNK, points

BIASES = {
    "trunk": (-0.39, -0.09, 0.0, 0.08),
    "upper_arm": (-0.13, -0.14, -0.06, -0.09),
    "forearm": (-0.21, 0.0, 0.17, 0.04),
    "thigh": (-0.1, 0.07, 0.09, 0.08),
    "shank": (-0.28, 0.06, -0.17, -0.01),
}
"""What each segment's slope in depth lacks, per unit of each of its `cues`. `make bench ARGS=landmarks`
learns them from renders."""

_ARM = ("shoulder", "elbow", "wrist", "pinky", "index")
_LEG = ("hip", "knee", "ankle", "heel", "foot_index")
_LIMBS = {"upper_arm": _ARM, "forearm": _ARM[1:], "thigh": _LEG, "shank": _LEG[1:]}


def _segments() -> tuple[Floats, Floats]:
    """(segments, points) twice: what gives each segment's vector, and the points that it carries."""
    rows = np.eye(len(POINTS))
    vectors = [rows[points("shoulder")].mean(0) - rows[points("hip")].mean(0)]
    carried = [1 - rows[points(*_LEG)].sum(0)]
    for chain in _LIMBS.values():
        for side in SIDES:
            start, *beyond = rows[points(*(f"{side}_{name}" for name in chain))]
            vectors.append(beyond[0] - start)
            carried.append(np.sum(beyond, 0))
    return np.array(vectors), np.array(carried)


KINDS = ("trunk", *(kind for kind in _LIMBS for _ in SIDES))
SEGMENTS, _CARRIED = _segments()
_FACTORS = np.array([BIASES[kind] for kind in KINDS])
_ACROSS = np.array([1, -1, 1, -1.0])


def cues(metric: Floats) -> tuple[Floats, Floats]:
    """Each segment's length, and (segments, 4) what its error goes with, in a 3D estimate (points, 3).

    The cues are its slope, how far it points up the trunk in the picture, which way the body faces, and 1.
    """
    vectors = SEGMENTS @ metric
    spans = lengths(vectors)
    directions = vectors / (spans + 1e-9)
    (x, y, _), left = directions[0], _ACROSS @ metric[TRUNK]
    table = np.ones((len(KINDS), 4))
    table[:, 0] = directions[:, 2]
    table[:, 1] = directions[:, :2] @ (x, y)
    table[:, 2] = (left[0] * y - left[1] * x) / (np.sqrt(left @ left) + 1e-9)
    return spans[:, 0], table


def unbiased(metric: Floats) -> Floats:
    """A 3D estimate (points, 3), X right, Y down and Z away, with better depths."""
    spans, table = cues(metric)
    metric = metric.astype(float)
    metric[:, 2] += (spans * (table * _FACTORS).sum(1)) @ _CARRIED
    return metric

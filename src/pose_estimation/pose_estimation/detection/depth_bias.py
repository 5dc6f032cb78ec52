"""A linear correction of a network's depths. It misjudges everybody alike: it tips shanks back, for one."""

from collections.abc import Mapping

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.vectors import lengths
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS

_ARM = ("shoulder", "elbow", "wrist", "pinky", "index", "thumb")
_LEG = ("hip", "knee", "ankle", "heel", "foot_index")
_LIMBS = {"upper_arm": _ARM, "forearm": _ARM[1:], "thigh": _LEG, "shank": _LEG[1:]}


def _rows(names: tuple[str, ...], sides: tuple[str, ...] = SIDES) -> Floats:
    return np.eye(len(JOINTS))[[JOINTS.index(f"{side}_{name}") for name in names for side in sides]]


def _segments() -> tuple[Floats, Floats]:
    """(segments, joints) twice: what gives each segment's vector, and the joints that it carries."""
    vectors = [_rows(("shoulder",)).mean(0) - _rows(("hip",)).mean(0)]
    carried = [1 - _rows(_LEG).sum(0)]
    for chain in _LIMBS.values():
        for side in SIDES:
            start, *beyond = _rows(chain, (side,))
            vectors.append(beyond[0] - start)
            carried.append(np.sum(beyond, 0))
    return np.array(vectors), np.array(carried)


KINDS = ("trunk", *(kind for kind in _LIMBS for _ in SIDES))
SEGMENTS, _CARRIED = _segments()
_ACROSS = np.array([1, -1, 1, -1]) @ _rows(("shoulder", "hip"))


def cues(metric: Floats) -> tuple[Floats, Floats]:
    """Each segment's length, and (segments, 4) what its error goes with, in a 3D estimate (joints, 3).

    The cues are its slope, how far it points up the trunk in the image, which way the body faces, and 1.
    """
    vectors = SEGMENTS @ metric
    spans = lengths(vectors)
    directions = vectors / (spans + 1e-9)
    (x, y, _), left = directions[0], _ACROSS @ metric
    table = np.ones((len(KINDS), 4))
    table[:, 0] = directions[:, 2]
    table[:, 1] = directions[:, :2] @ (x, y)
    table[:, 2] = (left[0] * y - left[1] * x) / (np.sqrt(left @ left) + 1e-9)
    return spans[:, 0], table


class DepthBias:
    def __init__(self, biases: Mapping[str, tuple[float, ...]]) -> None:
        """For some of `KINDS`, what the segment's slope in depth lacks, per unit of each of its `cues`."""
        self._factors = np.array([biases.get(kind, (0, 0, 0, 0)) for kind in KINDS])

    def remove(self, metric: Floats) -> Floats:
        """A 3D estimate (joints, 3), X right, Y down and Z away, with better depths."""
        spans, table = cues(metric)
        metric = metric.astype(float)
        metric[:, 2] += (spans * (table * self._factors).sum(1)) @ _CARRIED
        return metric

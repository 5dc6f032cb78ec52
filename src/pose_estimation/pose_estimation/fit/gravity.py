"""What gravity adds when only one camera sees the person: how far away they are, and which way is up."""

import numpy as np

from pose_core.arrays import Floats
from pose_core.solver import NormalEquations
from pose_estimation.fit.floor import SOLE_HEIGHT, SOLES, TOUCH
from pose_estimation.fit.model import POINTS, by_name

FLOOR_NOISE = 0.025
LONGEST_JUMP = 0.7
"""After so many seconds aloft the person is not jumping; the fit has misjudged the distance."""
BALANCE_NOISE = 0.06

_MASSES = by_name(
    POINTS, {"ear": 4, "shoulder": 13, "elbow": 2, "wrist": 1.5, "hip": 18, "knee": 8, "ankle": 3.5}, 0
)
_MASSES /= _MASSES.sum()


def add_gravity(equations: NormalEquations, positions: Floats, jacobian: Floats, aloft: float) -> None:
    """Soles rest on the floor and never sink into it, and the weight is above the feet that bear it."""
    heights = positions[SOLES, 2] - SOLE_HEIGHT
    touching = 1 / (1 + (np.maximum(heights, 0) / TOUCH) ** 2) ** 2
    weights = touching.copy()
    if aloft > LONGEST_JUMP:
        weights[heights.argmin()] = 1
    equations.add_rows(jacobian[SOLES, 2], -heights, weights / FLOOR_NOISE**2)

    shares = _MASSES.copy()
    shares[SOLES] -= touching / touching.sum()
    lean = shares @ positions[:, :2]
    weight = touching.max() / (1 + lean @ lean / (2 * BALANCE_NOISE) ** 2) ** 2 / BALANCE_NOISE**2
    equations.add_rows(shares @ jacobian[:, :2].transpose(1, 0, 2), -lean, weight)

"""Feet that touch the floor stay put."""

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.person import BONES
from pose_core.solver import NormalEquations
from pose_estimation.fit.model import points

SOLES = points("heel", "foot_index")
"""Left heel, right heel, left toes, right toes."""
SOLE_HEIGHT = 0.028
"""How high those landmarks lie when the foot is flat."""
TOUCH = 0.04
"""A sole higher than this above its flat height has left the floor."""
NEAR = 0.08
"""Up to this height a still sole counts as planted, since neither the floor nor the fit is exact."""
LANDS, LIFTS = 0.2, 0.4
"""Metres a second under which a low sole is planted, and over which it is free again."""
CREEP = 0.4
"""Metres a second by which a planted sole may still seem to move."""
UNSURE = 0.03
"""One camera barely sees a step towards it, and a firm hold would hide the rest."""
SETTLING = 0.15
"""Seconds that a new fit needs before it knows which foot is still."""

_FEET = [BONES.index("leftFoot"), BONES.index("rightFoot")]


def grip(heights: Floats, slips: Floats, seconds: float, triangulated: bool) -> Floats:
    """With hindsight: the weights against soles' slips (soles, 3). They fade as a sole rises or speeds up."""
    low = np.clip((SOLE_HEIGHT + NEAR - heights) / TOUCH, 0, 1)
    slow = np.maximum(1 - (slips * slips).sum(1) / (LIFTS * seconds) ** 2, 0) ** 2
    return low * slow * (1.0 if triangulated else UNSURE) / (CREEP * seconds) ** 2


class Feet:
    def __init__(self, has_floor: bool, triangulated: bool) -> None:
        self.aloft = 0.0
        """Seconds since a sole was last on the floor."""
        self._firmness = 1.0 if triangulated else UNSURE
        self._reach = SOLE_HEIGHT + NEAR if has_floor else -np.inf
        self._places = self._speeds = np.zeros((len(SOLES), 3))
        self._down = np.zeros(len(SOLES), bool)
        self._age = self._slack = 0.0

    def expect(self, seconds: float) -> None:
        self._slack = CREEP * seconds

    def add(self, equations: NormalEquations, positions: Floats, jacobian: Floats) -> None:
        """Hold planted soles where they were. The hold gives way to a real step."""
        if self._down.any():
            errors = self._places - positions.take(SOLES, 0)
            weights = self._down / (self._slack**2 + (errors * errors).sum(1)) * self._firmness
            equations.add_rows(
                jacobian.take(SOLES, 0).reshape(errors.size, -1), errors.ravel(), weights.repeat(3)
            )

    def update(self, positions: Floats, seconds: float) -> None:
        """Take the fitted positions (points, 3). The first come after infinitely many seconds."""
        places = positions[SOLES]
        self._speeds = self._speeds + (1 - np.exp(-seconds / 0.04)) * (
            (places - self._places) / seconds - self._speeds
        )
        self._places = places
        if np.isfinite(seconds):
            self._age += seconds
            self.aloft = self.aloft + seconds if places[:, 2].min() > SOLE_HEIGHT + TOUCH else 0
        slow = (self._speeds**2).sum(1) < np.where(self._down, LIFTS, LANDS) ** 2
        self._down = slow & (places[:, 2] < self._reach) & (self._age > SETTLING)

    @property
    def planted_bones(self) -> Flags:
        planted = np.zeros(len(BONES), bool)
        planted[_FEET] = self._down[:2] | self._down[2:]
        return planted

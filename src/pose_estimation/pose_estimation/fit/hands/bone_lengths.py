"""Estimates one hand's bone lengths: each is learned while the cameras reveal it, and then held."""

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_estimation.fit.hands.model import NAMES, SIZE_SPREAD, SIZES

LEARNING = 4.0
"""Seconds of measurement after which a length is held. These values were tuned with `HandFit`'s."""
_ENOUGH = 0.5  # seconds of a surveyed clip after which it is held too
_SHARP = 0.75  # in a blurred view, a fist passes for an open hand with short fingers
_HOLD = 1e10
_PROPORTIONS = np.array([name != "hand_size" for name in NAMES[SIZES]])


class BoneLengths:
    def __init__(self) -> None:
        self.sizes = np.zeros(len(SIZE_SPREAD))
        """The logarithms of the skeleton's size factors."""
        self._seconds, self._moments = np.zeros((2, len(SIZE_SPREAD)))

    @property
    def held(self) -> Flags:
        return self._seconds >= LEARNING

    def free(self, to_scale: bool, sharpness: float) -> Flags:
        """The sizes to be learned. The whole hand's needs views `to_scale`: two, or one that has the body."""
        return ~self.held & np.where(_PROPORTIONS, sharpness > _SHARP, to_scale)

    def learn(self, x: Floats, free: Flags, seconds: float) -> None:
        self.sizes = np.where(free, x[SIZES], self.sizes)
        self._seconds += free * seconds
        self._moments += free

    def hold(self) -> None:
        """Learn no more, except where hardly anything has been learned."""
        self._seconds[self._seconds > _ENOUGH] = LEARNING

    def recalled(self) -> Floats:
        """(2, coordinates) the targets and stiffness that tell a new fit what earlier ones have learned."""
        return _springs(self.sizes, (1 + self._moments) / SIZE_SPREAD**2)

    def springs(self, free: Flags) -> Floats:
        """The same that pull the free sizes towards the usual hand's, and keep the held ones."""
        held = self.held
        return _springs(held * self.sizes, held * _HOLD + free / SIZE_SPREAD**2)


def _springs(targets: Floats, stiffness: Floats) -> Floats:
    springs = np.zeros((2, len(NAMES)))
    springs[0, SIZES], springs[1, SIZES] = targets, stiffness
    return springs

"""The 1 Euro filter (Casiez, Roussel and Vogel, 2012): a low-pass whose cutoff rises with the speed."""

import math

import numpy as np

from pose_core.arrays import Floats


class OneEuroFilter:
    """Filters each number of an array by itself. Time may run either way."""

    def __init__(self, cutoff: float, beta: float, speed_cutoff: float = 1.0) -> None:
        """Cutoffs are in hertz. The first holds at rest, and rises by `beta` for each unit a second."""
        self._cutoff, self._beta, self._speed_cutoff = cutoff, beta, speed_cutoff
        self._last: tuple[float, Floats, Floats, Floats] | None = None
        """The stamp, the input, its filtered speed and the output."""

    def __call__(self, values: Floats, stamp: float, unit: float = 1.0) -> Floats:
        """Speeds are measured in that `unit`."""
        then, before, speed, output = self._last or (stamp, values, np.zeros_like(values), values)
        if seconds := abs(stamp - then):
            speed = speed + _share(self._speed_cutoff, seconds) * ((values - before) / seconds / unit - speed)
            output = output + _share(self._cutoff + self._beta * np.abs(speed), seconds) * (values - output)
        self._last = stamp, values, speed, output
        return output


def _share(cutoff: float | Floats, seconds: float) -> float | Floats:
    return seconds / (seconds + 1 / (math.tau * cutoff))

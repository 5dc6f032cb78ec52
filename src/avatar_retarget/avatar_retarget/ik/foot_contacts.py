"""Foot contact detection by height and speed, and removal of the whole figure's drift.

With one camera the depth is noisy, so a standing foot seems to slide and the fit often does not mark it as
planted. Steady poses, from a rig or a motion file, are hardly changed. A position on the floor is the complex
number x + iy.
"""

from itertools import compress
from math import exp

from avatar_retarget.ik.foot_locking import SETTLING, FootLocking

LOW = 0.045, 0.075
"""Leg lengths above the floor under which an unmarked foot may land, and over which it lifts again."""
SLOW, FASTEST = (6.0, 12.0), 0.3
"""The same hysteresis for its speed, in multiples of the noise, which is capped in leg lengths a second."""
TAKE_OFF = 0.75
"""Leg lengths a second at which a rising foot is surely leaving the floor."""
DEAD_ZONE, MAX_DRIFT = 0.04, 0.45
"""Leg lengths of a locked foot's slip that the legs absorb, and that the whole figure may absorb."""
DRIFT_TIME = 0.6
"""The time constant in seconds with which the drift decays. The noise is averaged over three times that."""


class FootContacts:
    """Its methods take the states of both feet, as `Foot.measure` gives them."""

    def __init__(self, locks: list[FootLocking]) -> None:
        self._locks, self._leg = locks, locks[0].foot.leg_length
        self._filtered: list[complex] = []
        self._heights = [0.0, 0.0]
        self._noise = self._age = self._hover = 0.0
        self._drift = 0j

    def standing(self, feet: list[list[float]], seconds: float) -> list[bool]:
        """Returns for each foot whether it is low, and not much faster than the noise of a standing foot."""
        (left, right), leg, held = feet, self._leg, (self._locks[0].held, self._locks[1].held)
        places = [complex(left[0], left[1]) / leg, complex(right[0], right[1]) / leg]
        before, self._heights, filtered = self._heights, [left[2] / leg, right[2] / leg], self._filtered
        if not (filtered and seconds):
            self._filtered = places
            return list(held)
        share = 1 - exp(-seconds / SETTLING)
        steps = share * (places[0] - filtered[0]), share * (places[1] - filtered[1])
        self._filtered = [filtered[0] + steps[0], filtered[1] + steps[1]]
        speeds = abs(steps[0]) / seconds, abs(steps[1]) / seconds
        if min(self._heights) < LOW[0]:
            self._age = min(self._age + seconds, max(3 * DRIFT_TIME, seconds))
            self._noise += (min(*speeds, FASTEST) - self._noise) * seconds / self._age
        if all(held):  # what both feet do alike is no step
            apart = abs(steps[0] - steps[1]) / seconds
            speeds = min(speeds[0], apart), min(speeds[1], apart)
        return [
            speeds[side] < SLOW[held[side]] * self._noise
            and self._heights[side] < min(LOW[held[side]], before[side] + TAKE_OFF * seconds)
            for side in (0, 1)
        ]

    def drift(self, feet: list[list[float]], seconds: float) -> complex:
        """Returns the shift in metres that keeps the whole figure over its locked feet."""
        self._drift *= exp(-seconds / DRIFT_TIME)
        slip, total = 0j, 0.0
        for side, lock in enumerate(self._locks):
            if lock.held:
                foot, height = feet[side], self._heights[side]
                weight = 1 / (height + 0.01) ** 2  # the lower foot bears the figure
                slip += weight * complex(foot[0] - lock.state[0], foot[1] - lock.state[1]) / self._leg
                total += weight
        if total and abs(slip := slip / total + self._drift) > DEAD_ZONE:
            self._drift -= slip * (1 - DEAD_ZONE / abs(slip))
            self._drift /= max(abs(self._drift) / MAX_DRIFT, 1)
        return self._drift * self._leg

    def hover(self, planted: list[bool], seconds: float) -> float:
        """Returns the metres by which to lower the figure, if its planted feet are above the floor."""
        lowest = min(compress(self._heights, planted)) if any(planted) else 0.0
        self._hover += (lowest - self._hover) * (1 - exp(-seconds / SETTLING))
        return min(self._hover, *self._heights) * self._leg

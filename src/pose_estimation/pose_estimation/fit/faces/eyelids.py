"""Blinks and winks, from how far the mesh's eyes are open beside the person's usual opening.

The shape network's own blinks stop near 0.6, and differ as much between two closed eyes in a tilted head as
in a wink. The constants were read from the blinks and winks of fifteen people.
"""

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.easing import smoothstep
from pose_estimation.fit.faces.quantiles import RunningQuantile

NARROWEST, USUAL, WIDEST = 0.15, 0.3, 0.6
"""Eye aspect ratios. Open eyes measured 0.19 to 0.48, and closed ones 0.03 to 0.13."""
CLOSED = 0.3
"""The share of its usual opening at which the mesh draws a closed eye."""
WINK = 0.25, 0.5
"""Eyes whose closures differ by less than the first move together. From the second on, one stays open."""
LEAD = 0.025
"""Seconds by which closing lids are carried on, since a quick blink is deepest between two frames."""


class Eyelids:
    def __init__(self) -> None:
        self._usual = RunningQuantile(2, 0.5, WIDEST)
        self._last: tuple[float, float] | None = None
        """The stamp, and the closure of the wider eye."""

    def __call__(self, openings: Floats, facing: float, stamp: float) -> Floats:
        """(2,) from 0 to 1, how far each eye is closed. `facing` is the cosine of the head's turn."""
        if openings.min() > NARROWEST:
            self._usual.add(openings)
        usual = self._usual.value if self._usual.count else USUAL
        closures = ((1 - openings / usual) / (1 - CLOSED)).clip(0, 1)
        least, most = sorted(closures.tolist())
        then, before = self._last or (stamp, least)
        self._last = stamp, least
        lead = LEAD * max(least - before, 0) / max(abs(stamp - then), LEAD)
        # The far eye of a turned head is drawn less surely.
        wink = smoothstep(float(np.interp((most - least) * facing, WINK, (0, 1))))
        closed = smoothstep(min(most + lead + wink * most / 2, 1.0))
        return closed * np.where(closures < most, 1 - wink, 1)

"""Blinks and winks, from how far the mesh's eyes are open beside the person's usual opening.

The shape network's own blinks stop near 0.6, and differ as much between two closed eyes in a tilted head as
in a wink. The constants were read from the blinks and winks of fifteen people.
"""

import math

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.easing import smoothstep
from pose_core.live.one_euro import OneEuroFilter
from pose_estimation.fit.faces.quantiles import RunningQuantile
from pose_estimation.fit.faces.view import FaceView

NARROWEST, USUAL, WIDEST = 0.15, 0.3, 0.6
"""Eye aspect ratios. Open eyes measured 0.19 to 0.48, and closed ones 0.03 to 0.13."""
CLOSED = 0.3
"""The share of its usual opening at which the mesh draws a closed eye."""
WINK = 0.25, 0.5
"""Eyes whose closures differ by less than the first move together. From the second on, one stays open."""
QUICK = 3.0, 12.0
"""Closures a second. Lids that fall faster than the first are blinking, and from the second they count as
shut, since a quick blink is deepest between two frames."""
BLINK = 0.15
"""Seconds that a blink lasts."""
FLICKER = 3.0
"""A closure counts only beyond so many times the opening's median change from frame to frame."""
STEADYING = 2.0, 8.0, 10.0
"""Of the `OneEuroFilter` on the openings."""


class Eyelids:
    def __init__(self) -> None:
        self._usual, self._flicker = (
            RunningQuantile(2, 0.5, WIDEST),
            RunningQuantile(2, 0.5, CLOSED / FLICKER),
        )
        self._steadying, self._blinking = OneEuroFilter(*STEADYING), 0.0
        self._last: tuple[FaceView, float] | None = None
        """The view, and the closure of its wider eye."""

    def __call__(self, view: FaceView, droop: float) -> Floats:
        """(2,) from 0 to 1, how far each eye is closed: at least by the `droop`, unless the other winks."""
        closures = self._closures(view)
        least, most = sorted(closures.tolist())
        (last, before), self._last = self._last or (view, least), (view, least)
        seconds = max(abs(view.stamp - last.stamp), 1 / 30)  # over less, noise would pass for speed
        quick = float(np.interp((least - before) / seconds, QUICK, (0, 1)))
        self._blinking = max(quick, self._blinking * math.exp(-seconds / BLINK))
        # The far eye of a turned head is drawn less surely.
        wink = smoothstep(float(np.interp((most - least) * view.facing, WINK, (0, 1))))
        closed = max(smoothstep(min(most * (1 + max(self._blinking, wink / 2)), 1.0)), droop)
        return closed * np.where(closures < most, 1 - wink, 1)

    def _closures(self, view: FaceView) -> Floats:
        if view.openings.min() > NARROWEST:
            self._usual.add(view.openings)
        usual = self._usual.value if self._usual.count else USUAL
        if self._last:
            self._flicker.add(np.abs(view.openings - self._last[0].openings) / usual)
        opened = 1 - FLICKER * self._flicker.value
        return ((opened - self._steadying(view.openings, view.stamp) / usual) / (opened - CLOSED)).clip(0, 1)

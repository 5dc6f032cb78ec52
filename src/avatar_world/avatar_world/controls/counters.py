"""Repetition counting by thresholds with hysteresis, for single movements and for rhythms."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from avatar_world.controls.controls import Gesture
from avatar_world.controls.trail import Trail
from pose_core.humanoid import SIDES

PULSE = 0.15
"""The least seconds for which a counted movement is on, so that a game that polls its buttons sees it."""


@dataclass(frozen=True)
class Movement:
    """Leaves rest, goes far enough, and comes back."""

    name: str
    amount: Callable[[Trail], float]
    """0 at rest, and 1 where it counts."""
    spoiled: Callable[[Trail], bool] = lambda _: False
    """True when the body shows that it is doing something else. The repetition is then passed over."""
    unless: tuple[str, ...] = ()
    """The movements that spoil it while they are on, and just after."""
    stance: str = ""
    """`whole_body` or `waist_up`; empty for both."""
    sided: bool = False
    """A sided movement is written for the left. The right is counted on the body's mirror image."""
    rest: float = 0.4
    """The amount under which it is at rest."""
    hold: float = 0.0
    """Seconds that it must stay at 1 or more."""
    returns_within: tuple[float, float] | None = None
    """If given, it counts only once it is back at rest, after the least to the most seconds."""
    full: float = 0.0
    """If given, the amount that pushes an axis all the way. Otherwise any repetition does."""

    @property
    def sides(self) -> tuple[str, ...]:
        return SIDES if self.sided else ("",)

    def counter(self, side: str) -> "Counter":
        return Counter(self, side)


@dataclass(frozen=True)
class Rhythm(Movement):
    """Swings between amounts of 1 and -1. Each stroke counts, once there have been enough to be sure."""

    strokes: int = 3
    slowest: float = 0.6
    """The most seconds that a stroke may take."""
    briskest: float = 0.3
    """Strokes as short as this push an axis all the way."""
    once: bool = False
    """Whether a whole run of strokes is one repetition."""

    def counter(self, side: str) -> "Counter":
        return StrokeCounter(self, side)


class Counter:
    """Follows one movement of one person. It counts nothing until it has seen them at rest."""

    def __init__(self, movement: Movement, side: str) -> None:
        self.movement, self.side = movement, side
        self.label = Gesture(movement.name, side).label
        self.amount = 0.0
        self.level = 0.0
        """From 0 to 1, how hard it pushes what it is bound to."""
        self._is_open = self._is_on = False
        self._rested = self._short = self._counted = -math.inf
        self._peak = 0.0

    def __call__(self, stamp: float, trail: Trail, overruled: bool) -> Gesture | None:
        """A repetition that counts now or, with a size under 1, an attempt that has ended."""
        movement, amount = self.movement, self.movement.amount(trail)
        at_rest = amount < movement.rest
        if (self._is_open or self._is_on) and not at_rest and (overruled or movement.spoiled(trail)):
            self._is_open = self._is_on = False
        self._peak, self.amount = max(self._peak, amount), max(amount, 0)
        if amount < 1:
            self._short = stamp
        elif movement.hold and not self._is_on:  # so that a gauge fills while it is held
            held = min((stamp - self._short) / movement.hold, 1)
            self.amount = movement.rest + (1 - movement.rest) * held * self._is_open

        gesture = self._outcome(stamp, at_rest) if self._is_open else None
        if gesture and gesture.size >= 1:
            self._is_open, self._is_on, self._counted = False, True, stamp
        if at_rest:
            self._is_open, self._is_on, self._rested, self._peak = True, False, stamp, 0.0
        if movement.full:
            self.level = self._is_on * min((amount - movement.rest) / (movement.full - movement.rest), 1)
        else:
            self.level = float(self._is_on or stamp - self._counted < PULSE)
        return gesture

    def _outcome(self, stamp: float, at_rest: bool) -> Gesture | None:
        movement, seconds = self.movement, stamp - self._rested
        if at_rest and self._peak < 1:
            is_due = self._peak > (1 + movement.rest) / 2
        elif movement.returns_within:
            is_due = at_rest and movement.returns_within[0] <= seconds <= movement.returns_within[1]
        else:
            is_due = stamp - self._short > movement.hold
        return Gesture(movement.name, self.side, self._peak, seconds) if is_due else None


class StrokeCounter(Counter):
    movement: Rhythm
    _sign, _strokes, _stroked, _period = 0.0, 0, -math.inf, math.inf

    def __call__(self, stamp: float, trail: Trail, overruled: bool) -> Gesture | None:
        rhythm, amount, seconds = self.movement, self.movement.amount(trail), stamp - self._stroked
        self.amount, self._peak = abs(amount), max(self._peak, abs(amount))
        is_stroke = abs(amount) >= 1 and amount * self._sign <= 0 and seconds > 0
        if seconds > rhythm.slowest:
            self._strokes = 0
            self._sign *= abs(amount) >= rhythm.rest  # a foot that is held up does not step again and again
        gesture = None
        if is_stroke:
            self._period = seconds if self._strokes < 2 else (self._period + seconds) / 2
            self._sign, self._stroked, self._strokes = amount, stamp, self._strokes + 1
        if self._strokes and (overruled or rhythm.spoiled(trail)):
            self._strokes = 0
        if is_stroke:
            if self._strokes == rhythm.strokes or (self._strokes > rhythm.strokes and not rhythm.once):
                gesture = Gesture(rhythm.name, self.side, self._peak, seconds)
            self._peak = 0.0
        self.level = 0.0
        if self._strokes >= rhythm.strokes:  # it fades as soon as the next stroke is overdue
            lateness = (stamp - self._stroked) / self._period
            self.level = min(rhythm.briskest / self._period, 1) * min(max((1.6 - lateness) / 0.4, 0), 1)
        return gesture

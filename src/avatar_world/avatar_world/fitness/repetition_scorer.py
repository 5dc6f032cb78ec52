"""Counts one exercise's repetitions, judges each when it ends, and keeps their score."""

import collections
import math
from dataclasses import dataclass, field

from avatar_world.controls.counters import Counter
from avatar_world.controls.measures import Measures
from avatar_world.controls.trail import Trail
from avatar_world.fitness.exercise import Exercise
from avatar_world.fitness.screen import Result

CLEAN, FLAWED, STREAK, LONGEST_STREAK = 100, 50, 10, 5
"""Points for a repetition with no hint, with one, and for each clean one just before it, up to so many."""
LONGEST = 2.0
"""Seconds after which a counted repetition is judged, though it has not come back to rest."""


@dataclass
class _Side:
    counter: Counter
    trail: Trail = field(default_factory=Trail)
    samples: list[Measures] = field(default_factory=list)
    """Since it left rest."""
    peak: float = -math.inf
    """The most that it reached since then; minus infinity if it was not seen at rest, or has been judged."""
    counted: float | None = None
    """When the repetition under way was counted."""
    misses: int = 0
    """Attempts since the last repetition."""


class RepetitionScorer:
    def __init__(self, exercise: Exercise, repetitions: int) -> None:
        self.exercise, self.target = exercise, repetitions * len(exercise.movement.sides)
        self.count = self.points = self.streak = 0
        self.hint = ""
        """On the last repetition or attempt; empty if it was clean."""
        self.since_count = self.since_verdict = math.inf
        self.idle = 0.0
        """Seconds of play since the last repetition or hint, or since the start."""
        self._judged = self._clean = 0
        self._hints: collections.Counter[str] = collections.Counter()
        self._now = 0.0
        self._sides: list[_Side] = []
        self.restart()

    def restart(self) -> None:
        """After a gap, a movement under way means nothing, though one that was counted is still judged."""
        for side in self._sides:
            if side.counted is not None:
                self._judge(side)
        movement = self.exercise.movement
        self._sides = [_Side(movement.counter(side)) for side in movement.sides]

    @property
    def finished(self) -> bool:
        return self._judged >= self.target

    @property
    def gauge(self) -> float:
        """From 0 at rest to 1 where a repetition counts."""
        return min(max(side.counter.amount for side in self._sides), 1)

    def result(self) -> Result:
        tip = max(self._hints, key=self._hints.__getitem__, default="")
        return Result(self.exercise.title, self.count, self.target, self._clean, tip)

    def add(self, body: Measures, seconds: float) -> None:
        """The player, so many seconds after the last time."""
        self._now += seconds
        self.idle += seconds
        self.since_count += seconds
        self.since_verdict += seconds
        for side in self._sides if not self.finished else ():
            self._follow(side, body.mirrored() if side.counter.side == "right" else body)

    def _follow(self, side: _Side, body: Measures) -> None:
        now = self._now
        side.trail.add(now, body)
        gesture = side.counter(now, side.trail, False)
        at_rest = side.counter.amount < self.exercise.movement.rest
        if gesture and gesture.size >= 1 and self.count < self.target:
            if side.counted is not None:  # a rhythm's strokes follow each other with no rest
                self._judge(side)
            self.count, self.since_count, self.idle, side.counted = self.count + 1, 0.0, 0.0, now
        if not at_rest:
            side.samples.append(body)
            side.peak = max(side.peak, side.counter.amount) if side.peak >= 0 else side.peak
        if side.counted is None:
            if at_rest and side.peak >= self.exercise.attempt:
                self._judge(side)
        elif at_rest or now - side.counted > LONGEST:
            self._judge(side)
        if at_rest:
            side.samples, side.peak = [], 0.0

    def _judge(self, side: _Side) -> None:
        side.misses = side.misses + 1 if side.counted is None else 0
        hints = () if 0 < side.misses <= self.exercise.overlooked else self.exercise.hints
        hint = next((hint.text for hint in hints if hint.is_due(side.samples)), "")
        if hint:
            self._hints[hint] += 1
            self.streak = 0
        if side.counted is not None:
            self.points += FLAWED if hint else CLEAN + STREAK * min(self.streak, LONGEST_STREAK)
            self._judged += 1
            self._clean += not hint
            self.streak += not hint
        if hint or side.counted is not None:
            self.hint, self.since_verdict, self.idle = hint, 0.0, 0.0
        side.samples, side.peak, side.counted = [], -math.inf, None

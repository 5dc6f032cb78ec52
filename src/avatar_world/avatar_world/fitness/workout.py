"""One run through a course: it waits until the player is in view, then counts down to each exercise."""

import math
from dataclasses import replace

from avatar_world.companion.acts import cheering, idle
from avatar_world.controls.measures import Measures
from avatar_world.fitness.exercise import Course
from avatar_world.fitness.framing import advice
from avatar_world.fitness.repetition_scorer import RepetitionScorer
from avatar_world.fitness.screen import Screen, Tone

SETTLING, PAUSING = 1.0, 0.8
"""Seconds for which the player must be in view before play goes on, or out of it before it stops."""
COUNTDOWN, VERDICT = 4.0, 1.8
"""Seconds to get ready, and for which a hint or praise is shown."""
TIMEOUT = 20.0
"""Seconds with no attempt after which the course moves on, for whoever cannot do an exercise."""
STARS = (0.01, 0.6, 0.92)
"""The marks that earn each star. A clean repetition gives a full mark, and one with a hint half."""
_PRAISE = ("Good!", "Nice!", "Great form!")


class Workout:
    def __init__(self, course: Course, repetitions: int) -> None:
        self.course = course
        self.paused, self.begun = True, False
        self._scorers = [RepetitionScorer(exercise, repetitions) for exercise in course.exercises]
        self._index, self._countdown = 0, COUNTDOWN
        self._changing = 0.0
        """Seconds for which the view has spoken against `paused`."""

    @property
    def finished(self) -> bool:
        return self._index == len(self._scorers)

    @property
    def score(self) -> int:
        return sum(scorer.points for scorer in self._scorers)

    def advance(self, body: Measures | None, seen: frozenset[str], seconds: float) -> None:
        scorer = self._scorers[self._index]
        in_view = not advice(seen, self.course.needs_legs, both_sides=not self.begun)
        self._changing = self._changing + seconds if in_view == self.paused else 0.0
        if self._changing > (SETTLING if self.paused else PAUSING):
            self.paused, self.begun, self._changing = not self.paused, True, 0.0
            scorer.restart()
        if self.paused or body is None:
            return
        if self._countdown > 0:
            self._countdown -= seconds
            return
        scorer.add(body, seconds)
        if scorer.idle > TIMEOUT or (scorer.finished and scorer.since_verdict > VERDICT):
            self._index, self._countdown = self._index + 1, COUNTDOWN

    def screen(self, seen: frozenset[str]) -> Screen:
        scorer, needs_legs = self._scorers[self._index], self.course.needs_legs
        exercise = scorer.exercise
        screen = Screen(
            place=(self._index, len(self._scorers)), score=self.score, lead=exercise.demonstration
        )
        if self.paused:
            remedy = advice(seen, needs_legs, both_sides=not self.begun)
            return replace(
                screen,
                phase="framing",
                title="Paused" if self.begun else "Find your spot",
                message=remedy or "Good, stay there",
                tone="hint" if remedy else "praise",
                seen=seen,
                needs_legs=needs_legs,
                gauge=self._changing / SETTLING,
                lead=idle,
            )
        screen = replace(screen, title=exercise.title, message=exercise.instruction, target=scorer.target)
        if self._countdown > 0:
            left = self._countdown
            return replace(screen, phase="ready", count=math.ceil(left), gauge=left / COUNTDOWN)
        message, tone = _verdict(scorer)
        return replace(
            screen,
            phase="exercise",
            message=message,
            tone=tone,
            count=scorer.count,
            gauge=0 if scorer.finished else scorer.gauge,
            flash=max(1 - scorer.since_count / 0.35, 0),
            lead=cheering if scorer.finished else screen.lead,
        )

    def summary(self) -> Screen:
        results = tuple(scorer.result() for scorer in self._scorers)
        marks = sum((result.count + result.clean) / result.target for result in results) / (2 * len(results))
        stars = sum(marks >= least for least in STARS)
        weakest = min((r for r in results if r.tip), key=lambda r: r.clean / r.target, default=None)
        complete = all(result.count == result.target for result in results)
        return Screen(
            "summary",
            ("Next time!", "Good start!", "Well done!", "Superb!")[stars],
            f"{weakest.title}: {weakest.tip.lower()}" if weakest else "Perfect form" * complete,
            "hint" if weakest else "praise",
            score=self.score,
            results=results,
            stars=stars,
            lead=cheering if stars else idle,
        )


def _verdict(scorer: RepetitionScorer) -> tuple[str, Tone]:
    if scorer.idle > TIMEOUT - 5:
        return f"Moving on in {math.ceil(TIMEOUT - scorer.idle)}", "plain"
    if scorer.since_verdict > VERDICT * (2 if scorer.hint else 1):
        return scorer.exercise.instruction, "plain"
    if scorer.hint:
        return scorer.hint, "hint"
    if scorer.streak > len(_PRAISE):
        return f"{scorer.streak} in a row!", "praise"
    return _PRAISE[scorer.streak - 1], "praise"

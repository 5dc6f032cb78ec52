"""The game's stage: the player's body and controls in, what to show out."""

import math
from dataclasses import replace

from avatar_world.companion.acts import idle
from avatar_world.controls.controls import PersonControls
from avatar_world.fitness.courses import WAIST_UP, WHOLE_BODY, hands_overhead
from avatar_world.fitness.framing import NOBODY, seen_bones
from avatar_world.fitness.screen import Choice, Screen
from avatar_world.fitness.settings import FitnessSettings
from avatar_world.fitness.workout import Workout
from pose_core.pose import Pose

OPENING, LEAVING = 1.0, 2.0
"""Seconds for which both hands are held overhead. No exercise keeps them there as long as leaving takes."""
SLIP = 0.2
"""Seconds for which the tracking may lose those hands."""
DESERTED = 120.0
"""Seconds with nobody in view after which the game closes."""
LONGEST_FRAME = 0.5
"""Seconds that a gap in the stamps counts for. A rewind counts for none."""

_COURSES = {"left": WHOLE_BODY, "right": WAIST_UP}


class Game:
    def __init__(self, settings: FitnessSettings) -> None:
        self._settings = settings
        self._open = False
        self._workout: Workout | None = None
        self._summary: Screen | None = None
        self._stamp: float | None = None
        self._deserted = self._held = self._lowered = 0.0
        """Seconds with nobody there, with both hands overhead, and since they last were."""
        self._raised = dict.fromkeys(_COURSES, 0.0)

    def __call__(self, stamp: float, body: Pose | None, controls: PersonControls | None) -> Screen:
        """`body` is the player as tracked, not their avatar; None while nobody is there."""
        seconds = 0.0 if self._stamp is None else min(max(stamp - self._stamp, 0), LONGEST_FRAME)
        self._stamp, controls = stamp, controls or PersonControls(-1)
        seen = seen_bones(body if controls.body else None)
        self._deserted = 0.0 if seen else self._deserted + seconds
        if self._deserted > DESERTED:
            self._open, self._workout, self._summary = False, None, None

        hold = self._hold(bool(controls.body and hands_overhead(controls.body)), seconds)
        if hold >= 1:
            self._open_or_leave()
        for gesture in controls.gestures:
            if gesture.name == "raise_hand" and gesture.side in (c.side for c in self._screen(seen).choices):
                self._choose(gesture.side)
        if self._workout:
            self._workout.advance(controls.body, seen, seconds)
            if self._workout.finished:
                self._summary, self._workout = self._workout.summary(), None

        for side, before in self._raised.items():  # the rings fill evenly, however fast a hand goes up
            self._raised[side] = min(controls.amounts.get(f"raise_hand_{side}", 0), before + 1.5 * seconds, 1)
        return replace(self._screen(seen), both_hands=min(hold, 1))

    def _hold(self, overhead: bool, seconds: float) -> float:
        """From 0 to 1. Once it is 1, the hands must come down before they count again."""
        self._lowered = 0.0 if overhead else self._lowered + seconds
        self._held = 0.0 if self._lowered > SLIP else self._held + seconds * overhead
        progress = max(self._held, 0) / (LEAVING if self._open else OPENING)
        if progress >= 1:
            self._held = -math.inf
        return progress

    def _open_or_leave(self) -> None:
        if self._workout and self._workout.score:
            self._summary, self._workout = self._workout.summary(), None
        else:
            self._open, self._workout, self._summary = not self._open, None, None

    def _choose(self, side: str) -> None:
        if self._summary:
            self._open, self._summary = side == "left", None
        else:
            self._workout = Workout(_COURSES[side], self._settings.repetitions)

    def _screen(self, seen: frozenset[str]) -> Screen:
        if not self._open:
            return Screen(message="Both hands up: fitness game" if seen else "")
        if self._summary:
            choices = self._choice("left", "Again"), self._choice("right", "Finish")
            return replace(self._summary, choices=choices)
        if workout := self._workout:
            screen = workout.screen(seen)
            if seen and workout.course.needs_legs and not workout.begun and screen.tone == "hint":
                return replace(
                    screen, choices=(self._choice("right", WAIST_UP.title, "if there is no room"),)
                )
            return screen
        menu = tuple(
            self._choice(side, course.title, *(exercise.title for exercise in course.exercises))
            for side, course in _COURSES.items()
        )
        message = "Hold a hand up to choose" if seen else NOBODY
        return Screen("menu", "Fitness", message, choices=menu, lead=idle)

    def _choice(self, side: str, title: str, *lines: str) -> Choice:
        return Choice(side, title, lines, self._raised[side])

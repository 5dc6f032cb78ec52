"""Takes whose gestures are known: scripted ones, and the recorded clips."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from avatar_retarget.avatar import Avatar
from avatar_viz import moves
from avatar_viz.motion import Motion
from avatar_viz.reenactment import Reenactment
from avatar_viz.score import AT_EASE, Score
from avatar_world.controls import routines
from avatar_world.controls.controller import Controller
from avatar_world.controls.controls import Gesture
from avatar_world.controls.movements import MOVEMENTS
from avatar_world.controls.settings import ControllerSettings
from bench.harness import DATA
from pose_core.humanoid import SIDES
from pose_core.pose import Pose, Poses

REPETITIONS = 5
PACES, SIZES = (0.75, 1.3), (0.8, 1.2)
RUNS = ("jog", "pump")
"""One repetition of these is a run of six strokes."""
LATE = 0.35
"""Seconds after a repetition's end within which it may still be counted."""
RATES = dict.fromkeys((*RUNS, "punch"), 30) | dict.fromkeys(("jump", "jumping_jack", "knee_lift", "wave"), 15)
"""Frames a second. The slower movements are filmed at 10, since drawing is most of this benchmark's time."""


@dataclass(frozen=True)
class Span:
    """When one repetition is made."""

    label: str
    start: float
    end: float

    @property
    def name(self) -> str:
        return self.label.removesuffix("_left").removesuffix("_right")


@dataclass(frozen=True, eq=False)
class Take:
    name: str
    pose_at: Callable[[float], Pose]
    times: list[float]
    spans: list[Span]
    stance: str = "whole_body"


def counted(tracked: Iterable[Poses], stance: str = "auto") -> list[tuple[float, str]]:
    """The time and the label of every gesture."""
    frames = map(Controller(ControllerSettings(stance)), tracked)
    return [(frame.stamp, each.label) for frame in frames for one in frame.people for each in one.gestures]


def judge(gestures: Iterable[tuple[float, str]], spans: Sequence[Span]) -> tuple[list[Span], list[str]]:
    """The repetitions that were missed, and the stray gestures. To count one twice is a stray too."""
    missed, strays = list(spans), []
    for time, label in gestures:
        fitting = [span for span in spans if span.label == label and span.start <= time <= span.end + LATE]
        if open_spans := [span for span in fitting if span in missed]:
            missed.remove(open_spans[0])
        elif not (fitting and label in RUNS):
            strays.append(f"{label} at {time:.1f} s")
    return missed, strays


def scripted(rest: Pose, stance: str, random: np.random.Generator, repetitions: int = REPETITIONS) -> Take:
    """Every movement of a stance, in any order. Each repetition has a pace and a size of its own."""
    score, spans, times = Score(AT_EASE), [], list(np.arange(0, 1, 0.1))
    movements = [movement for movement in MOVEMENTS if movement.stance in ("", stance)]
    for movement in (movements[i] for i in random.permutation(len(movements))):
        name, opening = movement.name, times.pop()
        time = routines.get_ready(score, name, opening)
        for index in range(repetitions):
            side, start = movement.sides[index % len(movement.sides)], time
            pace, size = random.uniform(*PACES), random.uniform(*SIZES)
            time = routines.repeat(score, name, start, 6 if name in RUNS else 1, pace, size, side)
            spans.append(Span(Gesture(name, side).label, start, time))
            time += 0.7 * (name in RUNS)
        times += list(np.arange(opening, routines.stand_easy(score, time), 1 / RATES.get(name, 10)))
    return Take(stance, Motion(rest, score, times[-1], {}).pose_at, times, spans, stance)


def idle(rest: Pose, random: np.random.Generator) -> list[Take]:
    """Walking in any direction, turning round, and sitting down for two seconds."""
    walk = moves.walk(rest, 2, random.uniform(-np.pi, np.pi))
    sit, turn = moves.sit(rest, random.uniform(-0.6, 0.6)), moves.turn(rest, np.pi)
    return [
        Take("walk", walk.pose_at, list(np.arange(0.3, walk.duration, 1 / 15)), []),
        Take("turn", turn.pose_at, list(np.arange(0.3, turn.duration, 1 / 15)), []),
        Take("sit", lambda time: sit.pose_at(min(time, 6.8 - time)), list(np.arange(0.3, 6.5, 0.1)), []),
    ]


def _each(label: str, *edges: float) -> list[Span]:
    return [Span(label, start, end) for start, end in pairwise(edges)]


_RECORDED = {
    "cmu_14_14_exercise": [
        *_each("jumping_jack", 0.3, 1.55, 2.6, 3.8),
        Span("jog", 4.0, 8.6),
        *_each("squat", 8.9, 11.0, 13.3),
        *(Span(f"knee_lift_{SIDES[1 - i % 2]}", 13.7 + 1.02 * i, 14.7 + 1.02 * i) for i in range(5)),
    ],
    "cmu_01_01_jumps_turns": [
        Span("jump", top - 0.5, top + 0.4) for top in (2.0, 3.7, 5.1, 6.7, 10.9, 13.0, 15.0, 18.6, 20.4, 22.2)
    ],
    "fair_wave_hello": [Span("wave_right", 3.3, 5.0)],
    "cmu_12_01_walk": [],
}
"""Model-labelled, from plots and pictures of the clips' own joints."""


def recorded(avatar: Avatar) -> list[Take]:
    takes = []
    for name, spans in _RECORDED.items():
        motion = Reenactment(avatar, DATA / "bvh" / f"{name}.bvh")
        takes.append(Take(name, motion.pose_at, list(np.arange(0.05, motion.duration - 0.05, 1 / 15)), spans))
    return takes

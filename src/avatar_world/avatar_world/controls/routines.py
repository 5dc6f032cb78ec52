"""Each movement as a scripted motion, for the companion to show, and for the demo and the tests to film.

A `size` of 1 is good form, and a `pace` of 1 is a comfortable one. Lengths suit the default avatar.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from avatar_viz.motion import Motion
from avatar_viz.score import AT_EASE, HANGING, Channels, Score, arm, both, sided, trunk
from pose_core.humanoid import OPPOSITE_SIDE, SIDES, SIGNS
from pose_core.pose import Pose

READYING = 0.6
"""Seconds from standing at ease to a routine's first repetition, and back."""

_GUARD = arm(-55, 32, 10, 132, forearm_pronation=10, grip=1)
_RUNNING = arm(-76, 4, -10, 90, grip=0.7)
_WAVING = arm(-15, 22, 85, 90, forearm_pronation=40, grip=0.03)
_RACKED = arm(-42, 16, 80, 130, grip=0.8)
_STANDING = trunk(x=0, y=0, z=0)

Move = Callable[[float, float, Channels], None]
"""`Score.move`, with times as shares of one repetition."""


def _jog(move: Move, size: float, side: str) -> None:
    move(0, 0.5, sided(side, foot_z=0.15 * size, foot_x=-0.03 * size, foot_pitch=35) | {"z": 0.0})
    move(0.5, 1, sided(side, foot_z=0, foot_x=0, foot_pitch=0) | {"z": -0.035})
    move(0, 1, _swing(14 * size, OPPOSITE_SIDE[side], _RUNNING))


def _pump(move: Move, size: float, side: str) -> None:
    up, down = arm(-48, 30 + 12 * size, 15, 110 + 12 * size), arm(-72, 16 - 14 * size, -5, 100 - 12 * size)
    move(0, 1, sided(side, **up) | sided(OPPOSITE_SIDE[side], **down) | both(grip=1))


def _jump(move: Move, size: float, _: str) -> None:
    height = 0.16 * size
    crouch = trunk(x=-0.05, z=-0.13 * size, hips_pitch=16, spine_flexion=6, neck_flexion=-12)
    move(0, 0.25, crouch)
    move(0.25, 0.46, trunk(x=0, z=height + 0.05))
    move(0.33, 0.46, both(foot_z=height, foot_pitch=40))
    move(0.46, 0.59, both(foot_z=0, foot_pitch=0))
    move(0.46, 0.67, crouch)
    move(0.67, 0.93, _STANDING)


def _squat(move: Move, size: float, _: str) -> None:
    depth = 0.36 * size
    down = trunk(x=-0.45 * depth, z=-depth, hips_pitch=75 * depth, spine_flexion=8, neck_flexion=-55 * depth)
    move(0, 0.45, down | both(**arm(0, 70, 30, 25, forearm_pronation=40)))
    move(0.5, 0.92, _STANDING | both(**HANGING))


def _knee_lift(move: Move, size: float, side: str) -> None:
    thigh = math.radians(85 * size)
    raised = sided(side, foot_x=0.36 * math.sin(thigh) - 0.05, foot_z=0.42 * (1 - math.cos(thigh)) + 0.02)
    move(0, 0.42, raised | sided(side, foot_pitch=20) | {"y": -0.05 * SIGNS[side]})
    move(0.46, 0.9, sided(side, foot_x=0, foot_z=0, foot_pitch=0) | {"y": 0})


def _jumping_jack(move: Move, size: float, _: str) -> None:
    for start, feet, arms in (
        (0.0, 0.125 + 0.24 * size, arm(-78 + 140 * size, 8, 75, 18, grip=0.05)),
        (0.5, 0.125, HANGING),
    ):
        move(start, start + 0.48, both(**arms))
        move(start + 0.08, start + 0.4, sided("left", foot_y=feet) | sided("right", foot_y=-feet))
        move(start + 0.04, start + 0.24, both(foot_z=0.05, foot_pitch=30) | {"z": 0.08})
        move(start + 0.24, start + 0.46, both(foot_z=0, foot_pitch=0) | {"z": -0.06})


def _flap(move: Move, size: float, _: str) -> None:
    move(0, 0.45, both(**arm(-78 + 88 * size, 6, 10, 14, grip=0.05)))
    move(0.5, 0.95, both(**HANGING))


def _press(move: Move, size: float, _: str) -> None:
    move(0, 0.4, both(**arm(-42 + 105 * size, 16, 85, 130 - 105 * size, grip=0.8)))
    move(0.5, 0.9, both(**_RACKED))


def _lean(move: Move, size: float, side: str) -> None:
    bend = -SIGNS[side] * size
    move(0, 0.3, trunk(hips_roll=5 * bend, spine_bend=24 * bend, neck_bend=-12 * bend))
    move(0.6, 0.9, trunk())


def _punch(move: Move, size: float, side: str) -> None:
    thrown = arm(-8, 50 + 36 * size, 0, max(75 - 62 * size, 3), forearm_pronation=20, grip=1)
    twist = -14 * SIGNS[side] * size
    move(0, 0.28, sided(side, **thrown) | trunk(spine_twist=twist, neck_twist=-twist))
    move(0.36, 0.75, sided(side, **_GUARD) | trunk())


def _raise_hand(move: Move, size: float, side: str) -> None:
    move(0, 0.25, sided(side, **arm(-30 + 85 * size, 16, 88, 105 - 75 * size, grip=0.03)))
    move(0.7, 0.95, sided(side, **HANGING))


def _wave(move: Move, size: float, side: str) -> None:
    move(0, 0.2, sided(side, **_WAVING))
    for stroke in range(5):
        bend = _WAVING["elbow_flexion"] - 14 + 26 * size * (-1) ** (stroke + 1)
        move(0.2 + stroke / 10, 0.3 + stroke / 10, sided(side, elbow_flexion=bend))
    move(0.72, 0.95, sided(side, **HANGING))


@dataclass(frozen=True)
class Routine:
    write: Callable[[Move, float, str], None]
    """Writes one repetition, of a size and on a side."""
    seconds: float
    ready: Channels = field(default_factory=dict)
    """The posture between repetitions, where it is not at ease."""


ROUTINES = {
    "jog": Routine(_jog, 0.36, both(**_RUNNING) | {"z": -0.035}),
    "jump": Routine(_jump, 1.7),
    "squat": Routine(_squat, 2.4),
    "knee_lift": Routine(_knee_lift, 1.2, both(**arm(-66, 6, -10, 60))),
    "jumping_jack": Routine(_jumping_jack, 1.1, {"z": -0.06}),
    "pump": Routine(_pump, 0.38, both(**_GUARD)),
    "press": Routine(_press, 1.6, both(**_RACKED)),
    "flap": Routine(_flap, 1.5),
    "lean": Routine(_lean, 2.2),
    "punch": Routine(_punch, 0.9, both(**_GUARD)),
    "raise_hand": Routine(_raise_hand, 2.8),
    "wave": Routine(_wave, 3.0),
}


def add(
    score: Score, name: str, start: float, count: int = 1, pace: float = 1, size: float = 1, side: str = ""
) -> float:
    """Write repetitions, from standing at ease about the origin and back. Gives the time when that ends."""
    return stand_easy(score, repeat(score, name, get_ready(score, name, start), count, pace, size, side))


def get_ready(score: Score, name: str, start: float) -> float:
    score.move(start, start + READYING, ROUTINES[name].ready)
    return start + READYING


def stand_easy(score: Score, start: float) -> float:
    score.move(start, start + READYING, _STANDING | both(**HANGING))
    return start + READYING


def repeat(score: Score, name: str, start: float, count: int, pace: float, size: float, side: str) -> float:
    """Write only the repetitions. With no `side`, the left begins and the two take turns."""
    seconds = ROUTINES[name].seconds / pace

    def move(first: float, last: float, to: Channels) -> None:
        score.move(start + first * seconds, start + last * seconds, to)

    for index in range(count):
        ROUTINES[name].write(move, size, side or SIDES[index % 2])
        start += seconds
    return start


def perform(
    rest: Pose,
    name: str,
    count: int = 1,
    pace: float = 1,
    size: float = 1,
    side: str = "",
    loops: bool = False,
) -> Motion:
    """Unless it loops, it stands for a second before and after. Marks: start, end."""
    if loops:
        score = Score(AT_EASE | ROUTINES[name].ready)
        period = repeat(score, name, 0, count, pace, size, side)
        score = Score(dict(score.at(math.inf)))  # so that it opens as it ends
        repeat(score, name, 0, count, pace, size, side)
        return Motion(rest, score, period, {"start": 0, "end": period}, loops=True)
    score = Score(AT_EASE)
    end = add(score, name, 1, count, pace, size, side)
    return Motion(rest, score, end + 1, {"start": 1 + READYING, "end": end - READYING})


def _swing(degrees: float, ahead: str, about: Channels) -> Channels:
    flexion = about["shoulder_flexion"]
    return sided(ahead, shoulder_flexion=flexion + degrees) | sided(
        OPPOSITE_SIDE[ahead], shoulder_flexion=flexion - degrees
    )

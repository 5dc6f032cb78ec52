"""What an exercise is: a movement to count, and the hints on its form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from avatar_viz.motion import Motion
from avatar_world.companion.acts import idle
from avatar_world.controls.counters import Movement
from avatar_world.controls.measures import Measures
from avatar_world.controls.routines import ROUTINES, perform
from pose_core.pose import Pose

LASTING = 0.3
"""The share of a repetition for which a fault must show, so that a slip of the tracking earns no hint."""

Test = Callable[[Measures], bool]


@dataclass(frozen=True)
class Hint:
    """For a sided movement it is written for the left, as the movement is."""

    text: str
    unless: Test | None = None
    """What must be true in at least one frame of a repetition."""
    when: Test | None = None
    """What must not be true for long."""

    def is_due(self, repetition: Sequence[Measures]) -> bool:
        missed = self.unless and not any(map(self.unless, repetition))
        return bool(missed or (self.when and sum(map(self.when, repetition)) > LASTING * len(repetition)))


@dataclass(frozen=True, eq=False)
class Exercise:
    title: str
    instruction: str
    movement: Movement
    hints: Sequence[Hint] = ()
    """The first that is due is shown."""
    attempt: float = 0.8
    """The movement's amount from which one that does not count still earns a hint."""
    overlooked: int = 0
    """How many such attempts in a row on one side earn none, where getting ready looks like one."""

    def demonstration(self, rest: Pose) -> Motion:
        """The companion's act: the routine that has the movement's name, if there is one."""
        name = self.movement.name
        return perform(rest, name, count=2, loops=True) if name in ROUTINES else idle(rest)


@dataclass(frozen=True, eq=False)
class Course:
    title: str
    needs_legs: bool
    exercises: list[Exercise]

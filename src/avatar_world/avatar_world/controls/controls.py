"""What the controller gives: for each person, the axes, the buttons, and the movements behind them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from avatar_world.controls.measures import Measures


@dataclass(frozen=True)
class Gesture:
    """One repetition of a movement."""

    name: str
    side: str = ""
    """`left` or `right`; empty for a movement of both sides."""
    size: float = 1.0
    """The most that it reached, where 1 just counts."""
    seconds: float = 0.0
    """Since it left rest."""

    @property
    def label(self) -> str:
        """Such as `squat` or `punch_left`."""
        return f"{self.name}_{self.side}" if self.side else self.name


@dataclass(frozen=True, eq=False)
class PersonControls:
    """The defaults are neutral."""

    person: int
    walk: float = 0.0
    """From -1 to 1, forwards."""
    turn: float = 0.0
    """From -1 to 1, to the person's own left."""
    pressed: tuple[str, ...] = ()
    """The buttons that went down in this frame."""
    held: frozenset[str] = frozenset()
    """The buttons that are down."""
    gestures: tuple[Gesture, ...] = ()
    """The repetitions that were counted in this frame, whatever the bindings."""
    attempts: tuple[Gesture, ...] = ()
    """The movements that came back to rest in this frame, too small to count."""
    amounts: Mapping[str, float] = field(default_factory=dict)
    """By label, how far along each movement is: 0 at rest, and 1 where it counts."""
    waist_up: bool = False
    body: Measures | None = None


@dataclass(frozen=True, eq=False)
class Controls:
    stamp: float
    people: tuple[PersonControls, ...] = ()

    def of(self, person: int) -> PersonControls:
        """Neutral for somebody who is not there."""
        return next((each for each in self.people if each.person == person), None) or PersonControls(person)

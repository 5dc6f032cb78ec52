"""What the game shows in one frame. `avatar_world.drawing.hud` draws it."""

from dataclasses import dataclass
from typing import Literal

from avatar_world.companion.acts import Act

Phase = Literal["closed", "menu", "framing", "ready", "exercise", "summary"]
Tone = Literal["plain", "praise", "hint"]


@dataclass(frozen=True)
class Result:
    """Of one exercise."""

    title: str
    count: int
    target: int
    clean: int
    """The repetitions that earned no hint."""
    tip: str
    """The most frequent hint, if there was any."""


@dataclass(frozen=True)
class Choice:
    """What raising one hand does."""

    side: str
    title: str
    lines: tuple[str, ...] = ()
    progress: float = 0.0
    """From 0 to 1 while that hand is held up."""


@dataclass(frozen=True)
class Screen:
    """Each phase leaves what it does not show at the default."""

    phase: Phase = "closed"
    title: str = ""
    message: str = ""
    tone: Tone = "plain"
    both_hands: float = 0.0
    """From 0 to 1 while both hands are held overhead, to open or leave the game."""
    choices: tuple[Choice, ...] = ()
    seen: frozenset[str] = frozenset()
    """The player's bones that the cameras see."""
    needs_legs: bool = True
    count: int = 0
    """Repetitions or, while the player gets ready, the seconds left."""
    target: int = 0
    gauge: float = 0.0
    """From 0 to 1: how far along the repetition is, or the wait."""
    flash: float = 0.0
    """Falls from 1 to 0 just after a repetition."""
    place: tuple[int, int] = (0, 0)
    """The exercise's index in its course, and how many the course has."""
    score: int = 0
    results: tuple[Result, ...] = ()
    stars: int = 0
    lead: Act | None = None
    """For the companion."""

    @property
    def playing(self) -> bool:
        """Whether the game has the player's attention, so that their movements should steer nothing."""
        return self.phase != "closed"

"""What a shared room brings into the world."""

from dataclasses import dataclass

from avatar_world.props import Props
from pose_core.arrays import Flags
from pose_core.pose import Poses


@dataclass(frozen=True, eq=False)
class Guest:
    """The people at another machine."""

    key: str
    """Tells machines apart, even if two have the same name."""
    name: str
    avatars: Poses
    """Their newest poses, placed in the world and stamped by their own clock."""


@dataclass(frozen=True)
class Line:
    """A line of chat."""

    name: str
    """Who said it; empty for a notice, such as that somebody has joined."""
    text: str


@dataclass(frozen=True, eq=False)
class Correction:
    """The state of props that another machine simulates."""

    props: Props
    which: Flags
    """(n,) the rows that count."""

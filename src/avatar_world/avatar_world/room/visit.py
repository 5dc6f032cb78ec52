"""What a room brings to the world."""

from collections.abc import Sequence
from dataclasses import dataclass

from avatar_world.props import Props
from pose_core.arrays import Flags
from pose_core.pose import Pose


@dataclass(frozen=True, eq=False)
class Guest:
    """Somebody on another machine."""

    name: str
    pose: Pose
    """In the world. Its `person` is the same for as long as they stay, and no other guest's."""


@dataclass(frozen=True)
class Voices:
    """Who is heard. `room/voices` holds these fields as JSON."""

    microphone: bool = False
    """Whether ours is live."""
    mouth: float = 0.0
    """How far our own voice opens it, from 0 to 1."""
    speaking: Sequence[str] = ()
    muted: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Visit:
    """For one frame. With no room, it is empty."""

    guests: tuple[Guest, ...] = ()
    props: Props | None = None
    """News of the objects that other machines simulate."""
    theirs: Flags | None = None
    """(n,) the rows of `props` that hold news."""
    chat: tuple[str, ...] = ()
    """New lines, ready to show."""
    seat: int = 0
    """This machine's number in the room, which says where its people start."""
    voices: Voices | None = None

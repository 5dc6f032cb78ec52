"""The state of the whole world in one frame."""

from dataclasses import dataclass

from avatar_world.fitness.screen import Screen
from avatar_world.props import Props
from avatar_world.room.visit import Guest
from pose_core.pose import Pose


@dataclass(frozen=True, eq=False)
class Scene:
    people: tuple[Pose, ...]
    """This machine's avatars, in the world. One whose person was lost holds its last pose."""
    place: complex
    """The middle of where they stand, or will: x + iy."""
    heading: float
    """Radians to the left of +X that they walk in."""
    companion: Pose | None
    guests: tuple[Guest, ...]
    props: Props
    goals: int
    """How many have been scored."""
    game: Screen
    chat: tuple[str, ...]
    """The lines that have come since the last scene."""

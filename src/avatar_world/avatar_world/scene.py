"""The state of the whole world in one frame."""

import cmath
from dataclasses import dataclass

import numpy as np

from avatar_world.fitness.screen import Screen
from avatar_world.props import Props
from avatar_world.room.visit import Guest, Voices
from pose_core.arrays import Floats
from pose_core.pose import Pose

_HALF_A_HEAD = 0.08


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
    voices: Voices | None = None
    """Only in a room."""

    def ears(self, heading: float) -> Floats:
        """(2, 2) the left and the right of somebody at `place`, who looks along that heading."""
        left = cmath.rect(_HALF_A_HEAD, heading) * 1j
        return np.array([(ear.real, ear.imag) for ear in (self.place + left, self.place - left)])

"""The loose objects of the world, and their state in one frame."""

from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.geometry import quaternions

NAMES = ("ball", "bag", *(f"box_{n}" for n in range(6)), *(f"handball_{n}" for n in range(2)))
"""The order of every array in `Props`."""


@dataclass(frozen=True, eq=False)
class Props:
    positions: Floats
    """(n, 3) of each centre, in metres."""
    rotations: Floats
    """(n, 4) xyzw."""
    velocities: Floats
    """(n, 3) metres a second; zero for one at rest."""
    spins: Floats
    """(n, 3) radians a second about the world's axes."""
    claims: Ints
    """(n,) goes up whenever somebody moves it. In a room, the machine with the highest decides its state."""
    goals: int = 0
    """In a room, the count goes with the ball."""

    @classmethod
    def of(cls, states: Floats, claims: Ints, goals: int = 0) -> "Props":
        positions, rotations, velocities, spins = np.hsplit(states, (3, 7, 10))
        return cls(positions, rotations, velocities, spins, claims, goals)

    @property
    def states(self) -> Floats:
        """(n, 13) position, rotation, velocity and spin."""
        return np.hstack([self.positions, self.rotations, self.velocities, self.spins])

    def towards(self, other: "Props", fraction: float) -> "Props":
        """`other`, with the places part of the way to its own. One that was put back home does not glide."""
        way = other.positions - self.positions
        shares = np.where(np.abs(way).max(1, keepdims=True) < 1.5, fraction, 1.0)
        rotations = quaternions.slerp(self.rotations, other.rotations, shares)
        return replace(other, positions=self.positions + shares * way, rotations=rotations)

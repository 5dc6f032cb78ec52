"""Impulse-based collision response between a limb and a prop.

Bullet's own kinematic bodies have no mass, so a slap would send the bag flying, and they shoot out whatever
they overlap. Here a limb gives only the impulse of its own mass and speed.
"""

import numpy as np

from avatar_world.layout import Kind
from avatar_world.physics.bodies import Body
from avatar_world.physics.limbs import TRUNK
from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import unit

MASSES = np.where(TRUNK, 20.0, 4.0)
"""The effective mass of each capsule, in kilograms."""
STRENGTH = 150.0
"""Newtons with which a limb goes on pushing after the blow."""
NUDGE = 0.4
"""Metres a second at which a prop makes way for a limb that has sunk into it."""


class CapsuleContacts:
    """The closest points between some capsules and one prop."""

    def __init__(self, kind: Kind, state: Floats, ends: Floats, radii: Floats) -> None:
        """`state` (13,) is the prop's, and `ends` (n, 2, 3) the capsules'."""
        self._state, self._turn, self._radius = state, quaternions.to_matrix(state[3:7]), kind.radius
        local, half = (ends - state[:3]) @ self._turn, np.array(kind.half_sizes)
        start, span = local[:, 0], local[:, 1] - local[:, 0]
        along = span / ((span * span).sum(1, keepdims=True) + 1e-12)
        core = np.zeros(3)
        for _ in range(3 if half.any() else 1):  # from the prop to the bone and back again
            self._shares = np.minimum(np.maximum(((core - start) * along).sum(1), 0), 1)
            self._bone = start + self._shares[:, None] * span
            self._core = core = np.minimum(np.maximum(self._bone, -half), half)
        self.gaps: Floats = np.sqrt(((core - self._bone) ** 2).sum(1)) - radii - kind.radius
        """(n,) metres between the surfaces; negative where they overlap."""

    def strike(self, body: Body, capsule: int, velocities: Floats, pushing: float) -> bool:
        """Give the prop the capsule's impulse, if it closes in. `velocities` (2, 3) are those of its ends.

        `pushing` is zero for a first blow, and else the seconds since the last impulse.
        """
        core = self._core[capsule]
        inward = core - self._bone[capsule]
        normal = unit(self._turn @ (inward if inward.any() else -core))
        lever = self._turn @ core - self._radius * normal
        limb = velocities[0] + self._shares[capsule] * (velocities[1] - velocities[0])
        closing = limb - self._state[7:10] - quaternions.cross(self._state[10:], self._turn @ core)
        nudge = NUDGE * min(-self.gaps[capsule] / 0.03, 1) if pushing else 0.0
        if closing @ normal + nudge <= 0:
            return False
        # Tracking is off by centimetres, which on a small ball is a wide angle. So, like a foot that grips,
        # a blow sends it part of the way that the limb goes.
        direction = normal if pushing else unit(normal + limb / (np.linalg.norm(limb) + 1))
        speed = closing @ direction * (1 if pushing else 1 + body.kind.bounce) + nudge
        impulse = max(speed, 0) / (1 / MASSES[capsule] + body.inverse_mass(lever, direction))
        body.push(lever, direction * (min(impulse, STRENGTH * pushing) if pushing else impulse))
        return True

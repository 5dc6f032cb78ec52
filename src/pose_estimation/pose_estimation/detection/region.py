"""The square around a person that the pose network looks at."""

import math
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats

MARGIN = 1.25
"""How much larger than the circle around the body the networks were taught to expect the square."""
_HALF_FOLLOWED = 0.1  # radii: about the noise of the network's region


@dataclass(frozen=True, eq=False)
class Region:
    centre: Floats
    """(2,) pixels: the middle of the hips."""
    up: Floats
    """(2,) pixels from there along the trunk, to the circle that holds the whole body."""

    @property
    def radius(self) -> float:
        return max(math.hypot(*self.up), 1e-6)

    @property
    def rotation(self) -> Floats:
        """(2, 2) picture from crop."""
        x, y = self.up / self.radius
        return np.array([[-y, -x], [x, -y]])

    def picture_from_crop(self, side: int) -> Floats:
        """(2, 3) affine map from a crop of `side` pixels, in which the person stands upright."""
        linear = self.rotation * (2 * MARGIN * self.radius / side)
        return np.column_stack([linear, self.centre - linear.sum(1) * side / 2])

    def turned(self, angle: float) -> "Region":
        """Clockwise in the picture, by so many radians."""
        cos, sin = math.cos(angle), math.sin(angle)
        return Region(self.centre, np.array([[cos, -sin], [sin, cos]]) @ self.up)

    def distance(self, other: "Region") -> float:
        """How far the other's centre and rim lie from this one's, in radii."""
        return (math.dist(self.centre, other.centre) + math.dist(self.up, other.up)) / self.radius

    def towards(self, other: "Region") -> "Region":
        """Follows a large change almost wholly and a small one hardly at all.

        A crop that copied each estimate would feed the network's noise back into it.
        """

        def follow(old: Floats, new: Floats) -> Floats:
            change = math.dist(old, new)
            return old + (new - old) * change / (change + _HALF_FOLLOWED * self.radius)

        return Region(follow(self.centre, other.centre), follow(self.up, other.up))

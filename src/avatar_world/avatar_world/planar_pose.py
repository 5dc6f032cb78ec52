"""A planar pose, SE(2): where somebody stands, and which way they face."""

import cmath
import math
from dataclasses import dataclass, replace

from pose_core.geometry import quaternions
from pose_core.pose import Pose


@dataclass(frozen=True)
class PlanarPose:
    """A place on the floor, as x + iy, and a heading in radians to the left of +X."""

    at: complex
    heading: float

    @classmethod
    def of(cls, pose: Pose) -> "PlanarPose":
        """Returns the spot under a pose's hips, with their heading."""
        return cls(complex(*pose.translations[0, :2]), pose.heading())

    def to_world(self, offset: complex) -> complex:
        """Transforms a point from this spot's frame (ahead + i left) to the world."""
        return self.at + offset * cmath.rect(1, self.heading)

    def to_local(self, point: complex) -> complex:
        return (point - self.at) * cmath.rect(1, -self.heading)

    def turn_to(self, heading: float) -> float:
        return math.remainder(heading - self.heading, math.tau)

    def towards(self, other: "PlanarPose", share: float) -> "PlanarPose":
        return PlanarPose(
            self.at + share * (other.at - self.at), self.heading + share * self.turn_to(other.heading)
        )

    def carry(self, pose: Pose) -> Pose:
        """Moves a pose from the origin to this spot."""
        turn = quaternions.about_z(self.heading)
        translations, rotations = pose.translations.copy(), pose.rotations.copy()
        hips = self.to_world(complex(*translations[0, :2]))
        translations[0, :2] = hips.real, hips.imag
        rotations[0] = quaternions.multiply(turn, rotations[0])
        return replace(pose, translations=translations, rotations=rotations)

"""One person's limbs as moving capsules, with outlier rejection that tells a strike from a tracking jump."""

from dataclasses import dataclass

import numpy as np

from avatar_viz.rendering import capsules
from pose_core.arrays import Flags, Floats
from pose_core.pose import Pose

TOP_SPEED = 25.0
"""Metres a second, beyond any kick or punch."""
ACCELERATION, SUDDEN = 120.0, 6.0
"""A limb may gain speed at this many metres a second squared, but no more than this between two poses."""
SPRINT = 5.0
"""Metres a second that the trunk cannot reach in a room."""
FOLLOW_THROUGH = 4.0
"""A limb that is slowing strikes with the speed that it had a pose ago, up to so many times its own."""
GAP = 0.3
"""Seconds between two poses beyond which nothing is known of the way between them."""

TRUNK = np.array([ends[0].endswith("UpperLeg") and ends[1].endswith("UpperArm") for ends in capsules.BONES])


@dataclass(frozen=True, eq=False)
class LimbSweep:
    """How the capsules' ends moved from one pose to the next. Arrays are (capsules, 2, 3)."""

    start: Floats
    end: Floats
    velocity: Floats
    blow: Floats
    """The velocity of a first touch. At few poses a second, a kick can peak and stop between two."""
    solid: Flags
    """(capsules,) false for one that jumped there, or that no camera sees."""

    def at(self, share: float) -> Floats:
        return self.start + share * (self.end - self.start)


class LimbTracker:
    """Delays a limb that is suddenly fast by one pose.

    If it goes on as fast, it was a real strike, and it collides along its whole path. If not, the tracking
    jumped.
    """

    def __init__(self, scale: float) -> None:
        """`scale` is the height of the avatar's hips at rest, in metres."""
        self._scale = scale
        self.radii = capsules.RADII * scale
        self._stamp = -np.inf
        self._ends = self._trusted = self._velocity = np.zeros((len(self.radii), 2, 3))
        self._doubted = self._seen = np.zeros(len(self.radii), bool)

    def follow(self, pose: Pose, stamp: float) -> LimbSweep:
        ends, seconds = capsules.capsule_ends(pose, self._scale), stamp - self._stamp
        seen = pose.seen.take(capsules.bone_indices(pose.bones)[:, 1]) | TRUNK
        if 0 < seconds < GAP:
            velocity = (ends - self._ends) / seconds
            solid, doubted = self._judge(velocity, seconds)
            solid &= seen & self._seen
        else:
            velocity = np.zeros_like(ends)
            solid = doubted = np.zeros(len(ends), bool)
        start = np.where(solid[:, None, None], self._trusted, ends)
        self._trusted = np.where(doubted[:, None, None], self._ends, ends)
        earlier = self._velocity * ~self._doubted[:, None, None]
        slowed = (earlier * velocity).sum(2, keepdims=True) / ((velocity**2).sum(2, keepdims=True) + 1e-9)
        self._velocity = velocity * (solid | doubted)[:, None, None]
        self._ends, self._stamp, self._doubted, self._seen = ends, stamp, doubted, seen
        return LimbSweep(start, ends, velocity, velocity * slowed.clip(1, FOLLOW_THROUGH), solid)

    def _judge(self, velocity: Floats, seconds: float) -> tuple[Flags, Flags]:
        """Which capsules (n,) really move like this, and which have to wait."""
        speed, before = (np.sqrt((v * v).sum(2).max(1)) for v in (velocity, self._velocity))
        possible = (speed < TOP_SPEED) & (speed[TRUNK].min() < SPRINT)
        gradual = speed < 1.3 * before + min(ACCELERATION * seconds, SUDDEN)
        goes_on = (velocity * self._velocity).sum((1, 2)) > 0.7 * (self._velocity**2).sum((1, 2))
        return possible & np.where(self._doubted, goes_on, gradual), possible & ~gradual & ~self._doubted

"""Grasping: a hand picks props up, carries them and throws them."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from avatar_world import layout
from avatar_world.physics.impulses import CapsuleContacts
from pose_core.arrays import Flags, Floats
from pose_core.geometry.vectors import unit
from pose_core.humanoid import SIGNS
from pose_core.pose import Pose

REACH = 0.13
"""Metres from the palm within which it takes hold."""
CLOSED, OPEN = np.radians(48), np.radians(32)
"""The mean bend of the fingers' first two joints."""
DWELL = 0.4
"""Seconds for which a hand whose fingers are not tracked rests on a prop to take it, or to put it down."""
CALM, THROW = 0.6, 2.2
"""Metres a second below which a hand rests, and above which it throws."""
SPEED_WINDOW, THROW_WINDOW = 0.15, 0.35
"""Seconds over which its speed and its throw are measured. Fingers are seen to open 0.2 s late."""

_FINGERS = [finger + part for finger in ("Index", "Middle", "Ring") for part in ("Proximal", "Intermediate")]
_SIZES = [kind.radius + kind.half_sizes[2] for kind in layout.KINDS]


def finger_bend(body: Pose | None, side: str) -> float | None:
    """Returns the fingers' mean flexion in radians, or None if they are not tracked just now."""
    if body is None or not all(side + finger in body.bones for finger in _FINGERS):
        return None
    fingers = [body.bones.index(side + finger) for finger in _FINGERS]
    if not body.seen[fingers].all():
        return None
    return float(2 * np.arccos(np.abs(body.rotations[fingers, 3]).clip(0, 1)).mean())


class _PalmSample(NamedTuple):
    stamp: float
    velocity: Floats
    """(3,) the palm's, in the world."""
    swing: Floats
    """(3,) the same, less that of the hips: a hand that walks or hops along throws nothing."""


def _mean_speed(velocities: list[Floats]) -> float:
    """Returns a speed in metres a second, averaged so that the tracking's jitter cancels."""
    return math.hypot(*np.mean(velocities, 0))


class Hand:
    def __init__(self, side: str, scale: float) -> None:
        self.side = side
        self.prop: int | None = None
        """What it holds."""
        self._palm_offset = scale * np.array([0, 0.09 * SIGNS[side], -0.02, 1 / scale])
        self._hanging = 0.4 * scale
        """Metres from the hip within which a hand only hangs there, also in a lean."""
        self._palm = self._inward = self._hips = np.zeros(3)
        self._recent: deque[_PalmSample] = deque()
        self._closed_for = self._rested = 0.0
        self._reaching = self._just_released = False
        """Once it has let go, it takes nothing until it has moved away."""

    @property
    def grip(self) -> Floats:
        """(3,) where the centre of its prop should be."""
        assert self.prop is not None
        return self._palm + self._inward * _SIZES[self.prop]

    @property
    def throw(self) -> Floats:
        """(3,) the velocity of what it lets go. One pose's direction is too noisy to aim with."""
        velocities = np.array([sample.velocity for sample in self._recent])
        speeds = np.linalg.norm(velocities, axis=1)
        forwards = velocities @ velocities[speeds.argmax()] > 0  # not the wind-up
        return speeds.max() * unit((forwards * speeds**2) @ velocities)

    @property
    def _latest(self) -> list[_PalmSample]:
        return [sample for sample in self._recent if self._recent[-1].stamp - sample.stamp <= SPEED_WINDOW]

    def follow(self, avatar: Pose, stamp: float, seconds: float, solid: bool) -> None:
        """`solid` is false if it has not really come this way."""
        frame = avatar.world_from_bone[avatar.bones.index(f"{self.side}Hand")]
        palm, hips = frame[:3] @ self._palm_offset, avatar.translations[0]
        velocity, carried = solid * np.array([palm - self._palm, hips - self._hips]) / seconds
        self._recent.append(_PalmSample(stamp, velocity, velocity - carried))
        while not 0 <= stamp - self._recent[0].stamp <= THROW_WINDOW:
            self._recent.popleft()
        self._palm, self._inward, self._hips = palm, -frame[:3, 2], hips
        self._reaching = math.dist(palm, avatar.position(f"{self.side}UpperLeg")) > self._hanging

    def take(self, bend: float | None, states: Floats, free: Flags, seconds: float) -> None:
        """Pick up the nearest of the `free` (n,) props, if it means to. `states` (n, 13) are theirs."""
        closed = self._closed_for > 0 if bend is None else bend > CLOSED  # a fist that blurs is still a fist
        self._closed_for = self._closed_for + seconds if closed else 0.0
        nearest = self._nearest(states, free)
        self._just_released &= nearest is not None
        self._rest(nearest is not None and self._reaching and not self._just_released, seconds)
        # A fist that arrives closed is a punch.
        if nearest is not None and (self._rested > DWELL if bend is None else 0 < self._closed_for < 0.25):
            self.prop, self._rested = nearest, 0.0

    def lets_go(self, bend: float | None, seconds: float) -> bool:
        swings = [sample.swing for sample in self._latest]
        speeds = np.linalg.norm(swings, axis=1)
        least = THROW + math.dist(self._recent[-1].velocity, swings[-1]) / 2  # a jog swings the arms too
        throwing = bool(speeds.max() > least and _mean_speed(swings) > CALM)
        if bend is not None:
            return bend < (CLOSED if throwing else OPEN)
        assert self.prop is not None
        low = self.grip[2] < _SIZES[self.prop] + 0.15
        self._just_released |= not low  # what was taken from the ground has to be lifted first
        self._rest(low and self._just_released, seconds)
        return self._rested > DWELL or (throwing and bool(speeds[-1] < 0.85 * speeds.max()))

    def release(self) -> None:
        self.prop, self._rested, self._just_released = None, 0.0, True

    def _rest(self, in_place: bool, seconds: float) -> None:
        rests = in_place and _mean_speed([sample.velocity for sample in self._latest]) < CALM
        self._rested = self._rested + seconds if rests else 0.0

    def _nearest(self, states: Floats, free: Flags) -> int | None:
        around = free & (((states[:, :3] - self._palm) ** 2).sum(1) < 0.6**2)
        palm = np.tile(self._palm, (1, 2, 1))
        gaps = {
            int(prop): CapsuleContacts(layout.KINDS[prop], states[prop], palm, np.zeros(1)).gaps[0]
            for prop in np.flatnonzero(around)
            if layout.KINDS[prop].portable
        }
        return min((prop for prop in gaps if gaps[prop] < REACH), key=gaps.__getitem__, default=None)

"""Foot locking: keeps an avatar's feet above the floor, and a planted foot exactly where it landed.

A foot's state is six numbers: the position (x, y) that its ball would have if it lay flat, the height of its
lowest point, and its yaw, roll and pitch. Pitch rolls it over its ball or heel, which stays in place.
"""

from math import asin, atan2, copysign, cos, exp, hypot, pi, radians, remainder, sin, tau
from operator import add

import numpy as np

from avatar_retarget.ik.body_geometry import BodyGeometry
from pose_core.arrays import Floats

SETTLING = 0.06
"""The time constant in seconds of the blend between following the person and being locked."""
LANDING = 0.5
"""Metres a second at which it comes down at least, so that it arrives."""
FLAT = radians(12)
"""A planted foot that is pitched less than this stands flat; at twice this it follows the person's."""
LEVEL = radians(25)
"""The same for its roll. At twice this it lies on its side, where it bears no weight and is not locked."""
TWIST = radians(25)
"""By so much the person's foot may turn before the avatar's turns on its ball."""
MAX_SLIDE = 0.15
"""Leg lengths by which the person's planted foot may slide before the avatar's takes a step after it."""
STEP_TIME, STEP_HEIGHT = 0.25, 0.03
"""Seconds and metres of that step."""


class Foot:
    """The shape of one foot, from its ankle, as it lies flat and points along X."""

    def __init__(
        self, geometry: BodyGeometry, ankle_height: float, toes: Floats | None, leg_length: float
    ) -> None:
        """`toes` (3,) is where they bend. A foot without them rolls over its tip."""
        self.geometry, self.ankle_height, self.leg_length = geometry, ankle_height, leg_length
        ball = (geometry.tip, 0, -ankle_height) if toes is None else toes
        self.ball = tuple(map(float, ball))
        self.handles = np.array([(0, 0, 0), ball, (0, 0.1 * leg_length, 0)])
        """(3, 3) the ankle, the ball and a point beside the ankle, by which IK holds it."""
        self._beside = float(self.handles[2, 1])
        self._heel = (-geometry.heel, 0.0, -ankle_height)

    def measure(self, ankle: list[float], rotation: list[float]) -> list[float]:
        """Returns the foot's state, from the ankle's position (3,) and the foot's rotation matrix (9,)."""
        xx, xy, xz, yx, yy, yz, zx, zy, zz = rotation
        yaw, roll, pitch = atan2(-xy, yy), asin(zy if -1 < zy < 1 else copysign(1, zy)), atan2(-zx, zz)
        x, y, z, dx, dy, rest_height = self._pivot(cos(yaw), sin(yaw), cos(roll), sin(roll), pitch)
        return [
            ankle[0] + xx * x + xy * y + xz * z + dx,
            ankle[1] + yx * x + yy * y + yz * z + dy,
            ankle[2] + zx * x + zy * y + zz * z - rest_height,
            yaw,
            roll,
            pitch,
        ]

    def targets(self, state: list[float]) -> list[float]:
        """Returns the positions (9,) of the three `handles`. It is the inverse of `measure`."""
        x, y, z, yaw, roll, pitch = state
        cy, sy, cr, sr, cp, sp = cos(yaw), sin(yaw), cos(roll), sin(roll), cos(pitch), sin(pitch)
        xx, xy, xz = cy * cp - sy * sr * sp, -sy * cr, cy * sp + sy * sr * cp
        yx, yy, yz = sy * cp + cy * sr * sp, cy * cr, sy * sp - cy * sr * cp
        zx, zy, zz = -cr * sp, sr, cr * cp
        a, b, c, dx, dy, rest_height = self._pivot(cy, sy, cr, sr, pitch)
        x -= dx + xx * a + xy * b + xz * c
        y -= dy + yx * a + yy * b + yz * c
        z += rest_height - (zx * a + zy * b + zz * c)
        (a, b, c), beside = self.ball, self._beside
        ball = x + xx * a + xy * b + xz * c, y + yx * a + yy * b + yz * c, z + zx * a + zy * b + zz * c
        return [x, y, z, *ball, x + xy * beside, y + yy * beside, z + zy * beside]

    def _pivot(self, cy: float, sy: float, cr: float, sr: float, pitch: float) -> tuple[float, ...]:
        """The point that the foot rolls over, given the cosines and sines of its yaw and roll.

        Returns its place (x, y, z) on the foot, the way (x, y) along the floor from there to the ball, and
        its height when the foot just touches the floor.
        """
        x, y, z = self.ball if pitch > 0 else self._heel
        ahead, aside = self.ball[0] - x, self.ball[1] - y
        height = (self.ankle_height + z) * cr + y * sr + self.geometry.half_width * abs(sr)
        return x, y, z, ahead * cy - aside * sy, ahead * sy + aside * cy, height


class FootLocking:
    """Locks one foot. Offsets at each change decay exponentially, which is known as inertialization."""

    def __init__(self, foot: Foot) -> None:
        self.foot = foot
        self.held = False
        """Whether the foot is fixed to a spot."""
        self.state: list[float] = []
        """The last result."""
        self._followed = self._lag = [0.0] * 6
        self._step = 0.0  # seconds left

    def __call__(self, following: list[float], planted: bool, seconds: float) -> list[float]:
        """Returns the IK targets (9,) of the handles. `following` is the state with no locking."""
        last = self.state or following
        self._step = max(self._step - seconds, 0)
        if planted and self.held:
            slide = hypot(following[0] - last[0], following[1] - last[1])
            if slide > MAX_SLIDE * self.foot.leg_length:
                self._step = STEP_TIME
        was_held, self.held = self.held, planted and not self._step and abs(following[4]) < 2 * LEVEL
        wanted = self._standing(following, last) if self.held else following
        if self.state and self.held != was_held:
            # A foot that is let go keeps the speed of the person's, or it would hold back a jump.
            base = wanted if self.held else self._followed
            self._lag = [old - new for old, new in zip(last, base, strict=True)]
            self._lag[3:] = (remainder(angle, tau) for angle in self._lag[3:])
        self._followed, fading = following, exp(-seconds / SETTLING)
        self._lag = [lag * fading for lag in self._lag]
        if self.held:
            self._lag[:4] = 0, 0, max(self._lag[2] - LANDING * seconds, 0), 0
        self.state = list(map(add, wanted, self._lag))
        self.state[2] = max(self.state[2], STEP_HEIGHT * sin(pi * self._step / STEP_TIME))
        return self.foot.targets(self.state)

    @property
    def toe_bend(self) -> float:
        """Radians by which the toes must turn up to stay out of the floor."""
        height, pitch, length = self.state[2], self.state[5], self.foot.geometry.tip - self.foot.ball[0]
        if pitch <= 0 <= height or height >= length:
            return 0
        # Past upright, the foot comes to lie on its back as in kneeling, and the toes straighten again.
        bend = min(pitch, pi / 2, 3 * (radians(135) - pitch))
        return max(bend - asin(height / length), 0)

    def _standing(self, following: list[float], last: list[float]) -> list[float]:
        yaw = last[3] + _beyond(remainder(following[3] - last[3], tau), TWIST)
        return [last[0], last[1], 0, yaw, _flattened(following[4], LEVEL), _flattened(following[5], FLAT)]


def _flattened(angle: float, limit: float) -> float:
    """A dead zone: zero up to `limit`, and the angle itself from twice that."""
    return angle * min(abs(angle) / limit - 1, 1) if abs(angle) > limit else 0.0


def _beyond(value: float, limit: float) -> float:
    """Returns the part of `value` that lies outside a dead zone of plus or minus `limit`."""
    return value - copysign(limit, value) if abs(value) > limit else 0.0

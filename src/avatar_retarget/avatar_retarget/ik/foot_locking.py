"""Foot locking: keeps an avatar's feet above the floor, and a planted foot exactly where it landed.

A foot's state is six numbers: the position (x, y) that its ball would have if it lay flat, the height of its
lowest point, and its yaw, roll and pitch. Pitch rolls it over its ball or heel, which stays in place.
"""

from math import asin, atan2, cos, exp, hypot, pi, radians, remainder, sin, tau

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

    def pivot(self, pitch: float) -> tuple[float, ...]:
        return self.ball if pitch > 0 else (-self.geometry.heel, 0.0, -self.ankle_height)

    def rest_height(self, roll: float, pitch: float) -> float:
        """How high the pivot is when the foot just touches the floor."""
        _, y, z = self.pivot(pitch)
        return (self.ankle_height + z) * cos(roll) + y * sin(roll) + self.geometry.half_width * abs(sin(roll))

    def measure(self, ankle: Floats, rotation: Floats) -> list[float]:
        """Returns the foot's state, from the ankle's position (3,) and the foot's rotation (3, 3)."""
        (_, xy, _), (_, yy, _), (zx, zy, zz) = rotation.tolist()
        yaw, roll, pitch = atan2(-xy, yy), asin(max(min(zy, 1), -1)), atan2(-zx, zz)
        pivot = self.pivot(pitch)
        x, y, z = (ankle + rotation @ pivot).tolist()
        dx, dy = self._to_ball(pivot, yaw)
        return [x + dx, y + dy, z - self.rest_height(roll, pitch), yaw, roll, pitch]

    def targets(self, x: float, y: float, height: float, yaw: float, roll: float, pitch: float) -> Floats:
        """Returns the positions (3, 3) of `handles` for a state. It is the inverse of `measure`."""
        cy, sy, cr, sr, cp, sp = cos(yaw), sin(yaw), cos(roll), sin(roll), cos(pitch), sin(pitch)
        axes = (
            (cy * cp - sy * sr * sp, sy * cp + cy * sr * sp, -cr * sp),
            (-sy * cr, cy * cr, sr),
            (cy * sp + sy * sr * cp, sy * sp - cy * sr * cp, cr * cp),
        )
        pivot = self.pivot(pitch)
        dx, dy = self._to_ball(pivot, yaw)
        return (self.handles - pivot) @ axes + (x - dx, y - dy, height + self.rest_height(roll, pitch))

    def _to_ball(self, pivot: tuple[float, ...], yaw: float) -> tuple[float, float]:
        ahead, aside = self.ball[0] - pivot[0], self.ball[1] - pivot[1]
        return ahead * cos(yaw) - aside * sin(yaw), ahead * sin(yaw) + aside * cos(yaw)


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

    def __call__(self, following: list[float], planted: bool, seconds: float) -> Floats:
        """Returns the IK targets (3, 3) of the handles. `following` is the state with no locking."""
        last = self.state or following
        self._step = max(self._step - seconds, 0)
        slide = hypot(following[0] - last[0], following[1] - last[1])
        if planted and self.held and slide > MAX_SLIDE * self.foot.leg_length:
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
        self.state = [value + lag for value, lag in zip(wanted, self._lag, strict=True)]
        self.state[2] = max(self.state[2], STEP_HEIGHT * sin(pi * self._step / STEP_TIME))
        return self.foot.targets(*self.state)

    @property
    def toe_bend(self) -> float:
        """Radians by which the toes must turn up to stay out of the floor."""
        height, pitch, length = self.state[2], self.state[5], self.foot.geometry.tip - self.foot.ball[0]
        # Past upright, the foot comes to lie on its back as in kneeling, and the toes straighten again.
        bend = min(pitch, pi / 2, 3 * (radians(135) - pitch))
        return max(bend - asin(height / length), 0) if height < length else 0

    def _standing(self, following: list[float], last: list[float]) -> list[float]:
        yaw = last[3] + _beyond(remainder(following[3] - last[3], tau), TWIST)
        return [last[0], last[1], 0, yaw, _flattened(following[4], LEVEL), _flattened(following[5], FLAT)]


def _flattened(angle: float, limit: float) -> float:
    """A dead zone: zero up to `limit`, and the angle itself from twice that."""
    return angle * min(max(abs(angle) / limit - 1, 0), 1)


def _beyond(value: float, limit: float) -> float:
    """Returns the part of `value` that lies outside a dead zone of plus or minus `limit`."""
    return value - min(max(value, -limit), limit)

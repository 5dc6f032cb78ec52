"""The demo's performer, who plays in the world as a person would: by looking at the screen, and moving."""

import cmath
import math
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from avatar_viz import moves
from avatar_viz.motion import Motion
from avatar_viz.score import AT_EASE, Channels, Score, arm, both, sided
from avatar_world import layout
from avatar_world.companion.acts import Act, CrossFade, mix
from avatar_world.companion.high_five import RAISED
from avatar_world.controls.routines import perform
from avatar_world.planar_pose import PlanarPose
from avatar_world.scene import Scene
from pose_core.geometry.easing import smoothstep
from pose_core.model.skeleton import Vector
from pose_core.pose import Pose

COASTING = 1.2
"""Metres that the avatar goes on after the last step."""


@cache
def _routine(name: str, side: str = "", pace: float = 1.0) -> Act:
    return partial(perform, name=name, count=2, pace=pace, side=side, loops=True)


def _posture(channels: Channels) -> Act:
    return lambda rest: Motion(rest, Score(AT_EASE | channels), 3.6, {}, loops=True)


_OPEN_LAWN = 1.5 + 1.5j
_PALM_DOWN = np.array([(0, -1, 0, 0), (1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1.0)])
_CARRIED, _WOUND_UP = (0.3, -0.25, 1.25), (-0.02, -0.4, 1.3)
"""Places of the right wrist."""
_REACHING = sided("right", **arm(-45, 50, 0, 55, forearm_pronation=40))
_CARRYING = _posture(_REACHING)
_STOOPING = _posture(_REACHING | {"x": 0.06, "hips_pitch": 10, "spine_flexion": 10, "spine_twist": 12})
_STANDING = _posture({})
_HIGH_FIVE = _posture(sided("right", **RAISED))
_OVERHEAD, _CHOOSING = (
    _posture(on(**arm(58, 16, 88, 25, grip=0.03))) for on in (both, partial(sided, "left"))
)


class Tour:
    """Gives poses about the origin, for cameras to film. Only what they see of it reaches the world."""

    def __init__(self, rest: Pose, screen: Callable[[], Scene], restart: Callable[[], None]) -> None:
        """`screen` gives what is shown now, and `restart` puts the avatar back for another round."""
        self._blend, self._screen, self._restart = CrossFade(rest), screen, restart
        self._acts, self._now, self._lean = self._script(), 0.0, 0.0
        self._steering = 0.0
        """From -1 to 1, to the left: how it means to lean."""
        self._reach, self._grip, self._hand = 0.0, 0.0, _PALM_DOWN.copy()
        """How firmly the right hand is held to a frame, how far it is closed, and that frame (4, 4)."""
        self.duration = 64.0
        """Seconds until it has shown everything once: a guess, until it has. It then begins again."""
        self._shown = False

    def pose_at(self, time: float) -> Pose:
        """Time must not run backwards."""
        self._lean += (self._steering - self._lean) * (1 - math.exp((self._now - time) / 0.15))
        self._now, self._steering = time, 0.0
        self.duration = min(self.duration, time) if self._shown else max(self.duration, time + 1)
        channels = self._blend(next(self._acts), time)
        for name, degrees in (("hips_roll", -5), ("spine_bend", -24), ("neck_bend", 12)):
            channels[name] += degrees * self._lean
        mix(channels, {"right_reach": 1, "right_grip": self._grip}, self._reach)
        return self._blend.motion(_STANDING).pose_of(channels, self._hand)

    def _script(self) -> Iterator[Act]:
        bag, stack = complex(*layout.HOOK[:2]), complex(*layout.STACK)
        while True:
            yield from self._do(moves.kick, 5.0)
            yield from self._go(bag, 0.78, brakes=False)
            yield from self._do(_routine("punch", pace=1.3), 3.4)
            yield from self._go(complex(*layout.STAND), 0.64, brakes=False)
            yield from self._throw_at(stack - 0.1j)  # as tracked, its throws pull to the left
            yield from self._go(stack, 0.8, brakes=False)
            yield from self._go(_OPEN_LAWN, 0.0)
            yield from self._go(complex(*layout.COMPANION_HOME) + 1.4j, math.inf)  # so as not to hide it
            yield from self._do(_routine("wave", "right"), 2.8)
            yield from self._do(_STANDING, 1.2)
            yield from self._do(_HIGH_FIVE, 4.5)
            yield from self._do(_OVERHEAD, 3, lambda scene: scene.game.playing)
            yield from self._do(_STANDING, 1.0)
            yield from self._do(_CHOOSING, 3, lambda scene: scene.game.phase != "menu")
            yield from self._do(_STANDING, 8, lambda scene: scene.game.phase == "exercise")
            yield from self._do(_routine("squat", pace=1.15), 6.2)
            for _ in ("the course", "its summary"):
                phase = self._screen().game.phase
                yield from self._do(_OVERHEAD, 4, lambda scene, phase=phase: scene.game.phase != phase)
                yield from self._do(_STANDING, 2.0)
                self._shown = True
            self._restart()
            yield from self._do(_STANDING, 1.0)

    def _do(self, act: Act, seconds: float, until: Callable[..., bool] | None = None) -> Iterator[Act]:
        end = self._now + seconds
        while self._now < end and not (until and until(self._screen())):
            yield act

    def _go(
        self, target: complex, short: float, brakes: bool = True, standing: Act = _STANDING
    ) -> Iterator[Act]:
        """Lean and jog, until it faces the target from `short` metres away."""
        end, arrived = self._now + 12, False
        while self._now < end:
            distance, bearing = cmath.polar(self._seen(target))
            arrived |= distance < short + COASTING * brakes
            if arrived and (abs(bearing) < 0.3 or short < COASTING):
                return
            self._steering = math.copysign(min(0.62 + 0.7 * abs(bearing), 1), bearing) * (abs(bearing) > 0.06)
            yield standing if arrived or abs(bearing) > 1.0 else _routine("jog")

    def _throw_at(self, target: complex) -> Iterator[Act]:
        """Take a handball, turn, wind up and throw."""
        for _ in range(3):  # as anybody would, it tries again if the ball stays behind
            yield from self._pick_up()
            if self._screen().props.positions[layout.HANDBALLS, 2].max() > layout.STAND_HEIGHT + 0.12:
                break
        yield from self._go(target, math.inf, standing=_CARRYING)
        yield from self._move_hand(_CARRYING, _WOUND_UP, 1.0)
        bearing = cmath.phase(self._seen(target) - complex(*_WOUND_UP[:2]))
        aim = complex(*_WOUND_UP[:2]) + cmath.rect(0.62, min(max(bearing, -0.3), 0.6))
        yield from self._move_hand(_STOOPING, (aim.real, aim.imag, 1.45), 0.17, grip=0)
        yield from self._move_hand(_STANDING, _CARRIED, 1.4, reach=0, grip=0)

    def _pick_up(self) -> Iterator[Act]:
        """The hand both rests on the ball and closes, so its fingers need not be tracked."""
        yield from self._move_hand(_STANDING, _CARRIED, 0.8, reach=0, grip=0)
        balls = self._screen().props.positions[layout.HANDBALLS]
        x, y, z = min(balls, key=lambda place: abs(self._seen(complex(*place[:2])) + 0.3j))
        ball = self._seen(complex(x, y))
        self._hand[:3, 3] = ball.real - 0.2, ball.imag, z + 0.3
        wrist = ball.real - 0.11, ball.imag, z + 0.1
        yield from self._move_hand(_STOOPING, wrist, 0.9, grip=0)
        yield from self._move_hand(_STOOPING, wrist, 0.9)
        yield from self._move_hand(_CARRYING, _CARRIED, 0.7)

    def _move_hand(
        self, act: Act, wrist: Vector, seconds: float, reach: float = 1, grip: float = 1
    ) -> Iterator[Act]:
        began, share = self._now, 0.0
        start, end = np.array([*self._hand[:3, 3], self._reach, self._grip]), np.array([*wrist, reach, grip])
        while share < 1:
            share = smoothstep(min((self._now - began) / seconds, 1))
            *self._hand[:3, 3], self._reach, self._grip = start + share * (end - start)
            yield act

    def _seen(self, place: complex) -> complex:
        """Metres ahead of the avatar, and to its left."""
        scene = self._screen()
        return PlanarPose(scene.place, scene.heading).to_local(place)

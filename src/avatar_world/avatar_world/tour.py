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
from avatar_world.companion.acts import Act, Blend
from avatar_world.controls.routines import perform
from avatar_world.scene import Scene
from pose_core.easing import gently
from pose_core.pose import Pose
from pose_core.skeleton import Vector

PULL = 0.2
"""Radians by which its throws go to the left."""
COASTING = 1.2
"""Metres that the avatar goes on after the last step."""


@cache
def _routine(name: str, side: str = "", pace: float = 1.0) -> Act:
    return partial(perform, name=name, count=2, pace=pace, side=side, loops=True)


def _posture(channels: Channels) -> Act:
    return lambda rest: Motion(rest, Score(AT_EASE | channels), 3.6, {}, loops=True)


_PALM_DOWN = np.array([(0, -1, 0, 0), (1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1.0)])
_REACHING = sided("right", **arm(-45, 50, 0, 55, forearm_pronation=40))
_CARRYING = _posture(_REACHING)
_STOOPING = _posture(_REACHING | {"x": 0.06, "hips_pitch": 10, "spine_flexion": 10, "spine_twist": 12})
_STANDING = _posture({})
_HIGH_FIVE = _posture(sided("right", **arm(-5, 45, 75, 75, forearm_pronation=45, grip=0.02)))
_OVERHEAD, _CHOOSING = (
    _posture(on(**arm(58, 16, 88, 25, grip=0.03))) for on in (both, partial(sided, "left"))
)


class Tour:
    """Gives poses about the origin, for cameras to film. Only what they see of it reaches the world."""

    def __init__(self, rest: Pose, screen: Callable[[], Scene]) -> None:
        """`screen` gives what is shown now."""
        self._blend, self._screen = Blend(rest), screen
        self._acts, self._now, self._lean = self._script(), 0.0, 0.0
        self._steering = 0.0
        """From -1 to 1, to the left: how it means to lean."""
        self._reach, self._hand = 0.0, _PALM_DOWN.copy()
        """How firmly the right hand is held to a frame (4, 4), and that frame."""
        self.duration = 65.0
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
        channels["right_reach"] = self._reach
        return self._blend.motion(_STANDING).pose_of(channels, self._hand)

    def _script(self) -> Iterator[Act]:
        bag, stack = complex(*layout.HOOK[:2]), complex(*layout.STACK)
        while True:
            yield from self._do(moves.kick, 5.0)
            yield from self._go(bag, 0.78, brakes=False)
            yield from self._do(_routine("punch", pace=1.3), 3.4)
            yield from self._go(complex(*layout.STAND), 0.64, brakes=False)
            yield from self._throw_at(stack)
            yield from self._go(stack, 0.3)
            yield from self._go(complex(*layout.COMPANION_HOME), 2.0)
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
            yield from self._go(-2.5 + 0j, 0.3)
            yield from self._go(0j, 0.0)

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
        """Rest the hand on a handball, turn, wind up and throw."""
        yield from self._do(_STANDING, 0.8)
        x, y, z = min(
            self._screen().props.positions[-2:], key=lambda p: abs(self._seen(complex(*p[:2])) + 0.3j)
        )
        ball = self._seen(complex(x, y))
        self._hand[:3, 3] = ball.real - 0.2, ball.imag, z + 0.3
        yield from self._move_hand(_STOOPING, (ball.real - 0.11, ball.imag, z + 0.12), 1, 0.9)
        yield from self._do(_STOOPING, 0.9)
        yield from self._move_hand(_CARRYING, (0.3, -0.25, 1.25), 1, 0.7)
        yield from self._go(target, math.inf, standing=_CARRYING)
        yield from self._move_hand(_CARRYING, (0.05, -0.4, 1.3), 1, 0.8)
        aim = (
            cmath.rect(0.52, min(max(cmath.phase(self._seen(target) + 0.4j) - PULL, -0.3), 0.6)) + 0.05 - 0.4j
        )
        yield from self._move_hand(_STOOPING, (aim.real, aim.imag, 1.45), 1, 0.15)
        yield from self._move_hand(_STANDING, (0.3, -0.25, 1.1), 0, 1.2)

    def _move_hand(self, act: Act, wrist: Vector, reach: float, seconds: float) -> Iterator[Act]:
        began, start, held = self._now, self._hand[:3, 3].copy(), self._reach
        share = 0.0
        while share < 1:
            share = gently(min((self._now - began) / seconds, 1))
            self._hand[:3, 3], self._reach = start + share * (wrist - start), held + share * (reach - held)
            yield act

    def _seen(self, place: complex) -> complex:
        """Metres ahead of the avatar, and to its left."""
        scene = self._screen()
        return (place - scene.place) / cmath.rect(1, scene.heading)

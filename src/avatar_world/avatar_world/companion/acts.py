"""The companion's animations, and the cross-fade from one to the next."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from avatar_viz.motion import Motion
from avatar_viz.score import AKIMBO, AT_EASE, HANGING, Score, arm, both, trunk
from avatar_world.controls.routines import perform
from pose_core.geometry.easing import smoothstep
from pose_core.humanoid import SIDES
from pose_core.pose import Pose

Act = Callable[[Pose], Motion]
"""Makes a motion about the origin, for a figure's rest pose."""
FADE = 0.5
"""Seconds in which an act takes over."""


def idle(rest: Pose) -> Motion:
    """Shifts its weight, rests its hands on its waist, and rolls its shoulders."""
    score = Score(AT_EASE)
    for start, sign in ((1.0, 1), (5.5, -1), (11.0, 1), (16.5, -1)):
        score.move(start, start + 1.6, trunk(y=0.04 * sign, hips_roll=3 * sign, spine_bend=-4 * sign))
    score.move(7.0, 8.2, both(**AKIMBO))
    score.move(7.6, 8.3, both(on_waist=1))
    score.move(12.5, 13.1, both(on_waist=0))
    score.move(12.6, 13.9, both(**HANGING))
    score.move(18.0, 18.7, both(collar_elevation=16, collar_flexion=12, shoulder_elevation=-94))
    score.move(18.5, 19.2, both(collar_flexion=-14))
    score.move(18.9, 19.9, both(**HANGING))
    score.move(20.0, 21.5, trunk(y=0))
    return Motion(rest, score, 22.0, {}, loops=True)


def walking(rest: Pose) -> Motion:
    """Returns the posture to which `FootstepPlanner` adds the steps."""
    return Motion(rest, Score(AT_EASE | {"spine_flexion": 3} | both(elbow_flexion=24)), 3.6, {}, loops=True)


def waving(rest: Pose) -> Motion:
    return perform(rest, "wave", side="right", loops=True)


def cheering(rest: Pose) -> Motion:
    """Shakes both fists in the air, and then stands proudly."""
    score = Score(AT_EASE)
    for start in (0.0, 0.8, 1.6):
        score.move(start, start + 0.4, both(**arm(48, 14, 85, 25, grip=1), foot_pitch=22) | {"z": 0.03})
        score.move(start + 0.4, start + 0.8, both(**arm(5, 18, 85, 100, grip=1), foot_pitch=0) | {"z": -0.04})
    score.move(2.4, 3.5, both(**AKIMBO) | {"z": 0})
    score.move(3.0, 3.7, both(on_waist=1))
    return Motion(rest, score, 3.7, {})


@dataclass(frozen=True)
class _Layer:
    act: Act
    motion: Motion
    start: float


class CrossFade:
    """Each act fades in over those before it, which play on until they are covered."""

    def __init__(self, rest: Pose) -> None:
        self._rest = rest
        self._motions: dict[Act, Motion] = {}
        self._layers: list[_Layer] = []

    def motion(self, act: Act) -> Motion:
        if act not in self._motions:
            self._motions[act] = act(self._rest)
        return self._motions[act]

    def __call__(self, act: Act, now: float) -> defaultdict[str, float]:
        """The channels at a time that never runs backwards."""
        if not self._layers or act != self._layers[-1].act:
            self._layers.append(_Layer(act, self.motion(act), now))
        while len(self._layers) > 1 and now > self._layers[1].start + FADE:
            del self._layers[0]
        channels, *others = (layer.motion.channels_at(now - layer.start) for layer in self._layers)
        for layer, other in zip(self._layers[1:], others, strict=True):
            progress = (now - layer.start) / FADE
            slides = [
                math.dist(*([c[f"{s}_foot_{x}"] for x in "xy"] for c in (channels, other))) for s in SIDES
            ]
            mix(channels, other | {name: 0.0 for name in channels if name not in other}, smoothstep(progress))
            for side, slide in zip(SIDES, slides, strict=True):  # a foot that must move leaves the floor
                channels[f"{side}_foot_z"] += min(slide, 0.03) * math.sin(math.pi * progress)
        return channels


def mix(channels: defaultdict[str, float], other: dict[str, float], share: float) -> None:
    """Interpolates the channels that `other` names, part of the way to its values."""
    for name, value in other.items():
        channels[name] += share * (value - channels[name])

"""Keyframe animation with eased interpolation. A still pose is an animation of one keyframe."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import Protocol

from hand_studio.settings import HandSettings
from hand_studio.space import rest_pose
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.geometry.easing import smoothstep
from pose_core.hand_pose import HandModel, HandPose

MAX_KEYFRAMES = 1000
MAX_SECONDS = 3600


class Motion(Protocol):
    @property
    def hand(self) -> HandSettings: ...

    @property
    def duration(self) -> float | None:
        """Seconds, or None if it has no end."""

    def pose_at(self, time: float) -> HandPose: ...


def interpolate(start: Floats, end: Floats, fraction: float) -> Floats:
    """Interpolates with ease-in and ease-out. Between two allowed poses, every pose is allowed."""
    return start + smoothstep(min(max(fraction, 0.0), 1.0)) * (end - start)


@dataclass(frozen=True, eq=False)
class Keyframe:
    time: float
    values: Floats
    """(27,), as in a `HandPose`."""


@dataclass(frozen=True, eq=False)
class Animation:
    hand: HandSettings
    keyframes: tuple[Keyframe, ...] = ()
    """In the order of their times."""

    def __post_init__(self) -> None:
        if len(self.keyframes) > MAX_KEYFRAMES:
            raise PoseError(f"An animation takes at most {MAX_KEYFRAMES} keyframes. Split it in two.")

    @property
    def duration(self) -> float:
        return self.keyframes[-1].time if self.keyframes else 0.0

    def pose_at(self, time: float) -> HandPose:
        """Before the first keyframe and after the last, the hand holds still."""
        rest = rest_pose(self.hand)
        if not self.keyframes:
            return rest
        passed = bisect_right(self.keyframes, time, key=lambda keyframe: keyframe.time)
        before = self.keyframes[max(passed - 1, 0)]
        after = self.keyframes[min(passed, len(self.keyframes) - 1)]
        fraction = (time - before.time) / (after.time - before.time or 1)
        return replace(rest, values=interpolate(before.values, after.values, fraction))

    def with_keyframe(self, keyframe: Keyframe) -> "Animation":
        """Adds a keyframe, which replaces any that has the same time."""
        keyframes = sorted([*self.without(keyframe.time).keyframes, keyframe], key=lambda each: each.time)
        return replace(self, keyframes=tuple(keyframes))

    def without(self, time: float) -> "Animation":
        return replace(self, keyframes=tuple(each for each in self.keyframes if abs(each.time - time) > 1e-6))

    def for_hand(self, hand: HandSettings) -> "Animation":
        """Returns the same motion for another hand, clamped to that hand's joint limits."""
        model, rest = HandModel(hand.side, hand.coupling), rest_pose(hand)
        limited = (
            Keyframe(k.time, model.limit(replace(rest, values=k.values)).values) for k in self.keyframes
        )
        return Animation(hand, tuple(limited))

"""A keyframe timeline: overlapping moves, each of which eases some named channels to new values.

The channels are the angles of `pose_core.body` in degrees, the hips' `x`, `y` and `z` in metres from where
they rest, and for each side (`left_foot_x`, ...):

| `foot_x`, `foot_y`, `foot_z` | where the ankle would be, less its resting height, were the foot flat |
| `foot_yaw`, `foot_pitch`     | degrees; a positive pitch lifts the heel, a negative one the toes |
| `grip`                       | from 0 for a flat hand to 1 for a fist |
| `on_waist`, `on_knee`, ...   | from 0 to 1: how firmly the hand is held to one of `contacts.CONTACTS` |
| `reach`                      | from 0 to 1: how firmly it is held to the frame given to `Motion.pose_of` |
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from pose_core.geometry.easing import smoothstep

Channels = dict[str, float]

# Seconds by which a joint trails its move, so that limbs unfold from the trunk and the head looks first.
_LAGS = {"neck": -0.1, "elbow": 0.04, "forearm": 0.06, "wrist": 0.1, "grip": 0.1}


def steadily(progress: float) -> float:
    """Moves with this easing that overlap by half add up to a steady speed."""
    return progress - math.sin(math.tau * progress) / math.tau


def sided(side: str, **channels: float) -> Channels:
    return {f"{side}_{name}": value for name, value in channels.items()}


def both(**channels: float) -> Channels:
    return sided("left", **channels) | sided("right", **channels)


@dataclass(frozen=True)
class _Change:
    channel: str
    start: float
    end: float
    amount: float
    ease: Callable[[float], float]


class Score:
    def __init__(self, opening: Channels) -> None:
        self._opening = opening
        self._closing = defaultdict(float, opening)
        self._changes: list[_Change] = []

    def move(
        self, start: float, end: float, to: Channels, ease: Callable[[float], float] = smoothstep
    ) -> None:
        """Between two times, change channels from where the moves written so far leave them."""
        for channel, value in to.items():
            lag = sum(_LAGS.get(word, 0) for word in channel.split("_"))
            self._changes.append(
                _Change(channel, start + lag, end + lag, value - self._closing[channel], ease)
            )
            self._closing[channel] = value

    def step(self, start: float, end: float, side: str, lift: float = 0.04, **to: float) -> None:
        """Lift a foot, heel first, carry it to `foot_x`, `foot_y` and `foot_yaw`, and set it down."""
        middle, margin = (start + end) / 2, (end - start) / 12
        self.move(start, middle, sided(side, foot_z=lift, foot_pitch=250 * lift))
        self.move(start + margin, end - margin, sided(side, **to))
        self.move(middle, end, sided(side, foot_z=0, foot_pitch=0))

    def at(self, time: float) -> defaultdict[str, float]:
        """Every channel's value; those never named are zero."""
        values = defaultdict(float, self._opening)
        for change in self._changes:
            if time > change.start:
                progress = min((time - change.start) / (change.end - change.start), 1)
                values[change.channel] += change.amount * change.ease(progress)
        return values


def arm(elevation: float, flexion: float, twist: float, elbow: float, **others: float) -> Channels:
    """One arm's channels, with no side yet. Unless `others` say so, its hand is relaxed."""
    # The collarbone rises and comes forward with the arm.
    collar = {"collar_elevation": max(elevation + 30, 0) / 4, "collar_flexion": flexion / 8}
    shoulder = {
        "shoulder_elevation": elevation - collar["collar_elevation"],
        "shoulder_flexion": flexion - collar["collar_flexion"],
        "shoulder_twist": twist,
    }
    hand = {"forearm_pronation": 0, "wrist_extension": 0, "wrist_deviation": 0, "grip": 0.25}
    return collar | shoulder | {"elbow_flexion": elbow} | hand | others


def trunk(**channels: float) -> Channels:
    """The hips, spine and neck: upright and facing forward, but for `channels`."""
    upright = [f"{part}_{way}" for part in ("spine", "neck") for way in ("flexion", "bend", "twist")]
    return dict.fromkeys(("hips_pitch", "hips_roll", "hips_yaw", *upright), 0.0) | channels


HANGING = arm(-78, 0, -6, 17, forearm_pronation=12)
AKIMBO = arm(-46, -20, -75, 100, wrist_extension=25, grip=0.12)
AT_EASE = (
    both(**HANGING) | sided("left", foot_y=0.125, foot_yaw=9) | sided("right", foot_y=-0.125, foot_yaw=-9)
)
"""Where every motion starts."""

"""Plays everybody's speech in stereo, each from where they stand, by equal-power panning."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from avatar_world.voice.activity import QUIET, level
from avatar_world.voice.jitter_buffer import JitterBuffer
from avatar_world.voice.opus import BLOCK, PERIOD, Decoder
from avatar_world.voice.transmitter import WIDE_OPEN
from pose_core.arrays import Floats

NEAR, FAINTEST = 2.5, 0.25
"""A voice is at full volume within so many metres. Then it fades as 1 / distance, but only to this gain."""
_WIDTH = 0.8
"""How far to one side a voice can be. In one ear alone, it would be tiring."""
_HEAD = 0.5
"""Metres within which a voice moves to the middle, so that it does not jump as two people cross."""
_ECHO = 0.3
"""Seconds for which a sound may still come back: the sound card's buffers, and a room's reverberation."""


def gains(ears: Floats | None, place: Floats | None) -> Floats:
    """(2,) left and right, for ears (2, 2) and a speaker (2,) on the floor. With either unknown, centred."""
    side, gain = 0.0, 1.0
    if ears is not None and place is not None:
        offset, left = place - ears.mean(0), ears[0] - ears[1]
        distance = max(math.hypot(*offset), _HEAD)
        side, gain = offset @ left / (distance * math.hypot(*left)), min(max(NEAR / distance, FAINTEST), 1)
    return gain * np.sqrt((1 + _WIDTH * side * np.array([1, -1])) / 2)


class _Talkspurt:
    def __init__(self, first: int) -> None:
        self.buffer, self.mouth = JitterBuffer(first), 0.0
        self._decode = Decoder()
        self._gains: Floats | None = None

    def play(self, wanted: Floats) -> Floats:
        """(BLOCK, 2). The gains ramp to those that are wanted, since a step would click."""
        if (frame := self.buffer.take()) is None:
            return np.zeros((BLOCK, 2))
        self.mouth = frame[0] / WIDE_OPEN if frame else self.mouth / 2
        ramp = np.linspace(wanted if self._gains is None else self._gains, wanted, BLOCK)
        self._gains = wanted
        return self._decode(frame[1:])[:, None] * ramp


class Mixer:
    """It knows speakers by their names."""

    def __init__(self) -> None:
        self._talkspurts: dict[str, _Talkspurt] = {}
        self._quiet_for = math.inf

    @property
    def mouths(self) -> dict[str, float]:
        """Of those who are speaking, in the block that was mixed last: from 0 to 1."""
        return {name: talkspurt.mouth for name, talkspurt in self._talkspurts.items()}

    @property
    def may_echo(self) -> bool:
        """Whether a microphone beside the speakers could be hearing them."""
        return self._quiet_for < _ECHO

    def receive(self, name: str, first: int, frames: Sequence[bytes]) -> None:
        if name not in self._talkspurts:
            self._talkspurts[name] = _Talkspurt(first)
        self._talkspurts[name].buffer.put(first, frames)

    def mix(self, ears: Floats | None, places: Mapping[str, Floats]) -> Floats:
        """The next block (BLOCK, 2). `ears` and `places` are as for `gains`."""
        block = np.zeros((BLOCK, 2))
        for name, talkspurt in self._talkspurts.items():
            block += talkspurt.play(gains(ears, places.get(name)))
        self._quiet_for = 0.0 if self._talkspurts and level(block) > QUIET else self._quiet_for + PERIOD
        self._talkspurts = {
            name: each for name, each in self._talkspurts.items() if not each.buffer.has_ended
        }
        return np.clip(block, -1, 1)

"""Voice activity detection by level, against a noise floor from minimum statistics."""

import math
from collections import deque

import numpy as np

from avatar_world.voice.opus import PERIOD
from pose_core.arrays import Floats

QUIET = -60.0
"""Decibels of full scale, below which nothing counts as sound."""
_ABOVE_NOISE, _SYLLABLE_RANGE = 9.0, 24.0
"""Decibels: how far speech is above the floor, and how far a closed mouth is below the loudest vowel."""
_MEMORY, _HANGOVER = 2.0, 0.3
"""Seconds: in which speech has a pause and a loud vowel, and for which it is taken to go on after a word."""


def level(block: Floats) -> float:
    """Decibels of full scale, with no regard to a microphone's constant offset."""
    return 10 * math.log10(float(np.var(block)) + 1e-12)


class VoiceActivity:
    def __init__(self) -> None:
        self._levels = deque([QUIET], maxlen=round(_MEMORY / PERIOD))
        self._silent_for = math.inf

    @property
    def is_speech(self) -> bool:
        return self._silent_for < _HANGOVER

    def __call__(self, block: Floats) -> float:
        """How far the mouth is open, from 0 to 1, whatever the microphone's gain."""
        self._levels.append(present := max(level(block), QUIET))
        threshold = min(self._levels) + _ABOVE_NOISE
        self._silent_for = 0.0 if present > threshold else self._silent_for + PERIOD
        closed = max(threshold, max(self._levels) - _SYLLABLE_RANGE)
        return min(max((present - closed) / _SYLLABLE_RANGE, 0.0), 1.0)

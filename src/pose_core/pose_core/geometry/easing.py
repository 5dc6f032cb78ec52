"""Easing: a change that starts and stops with zero speed."""

from typing import TypeVar

from pose_core.arrays import Floats

T = TypeVar("T", float, Floats)


def smoothstep(progress: T) -> T:
    """Smoothstep: from 0 to 1, as `progress` goes from 0 to 1."""
    return progress * progress * (3 - 2 * progress)

"""Plays a clip by a shared clock, so that clips in separate processes stay in step, even after a restart."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf

from pose_capture.nodes.playback_clock import PlaybackClock
from pose_core.frame import Frame

LATE = 0.03
"""Seconds past its time at which a frame is skipped, to catch up."""
LONGEST_GAP = 0.1
"""Seconds after which a frame is played however late it is, so that a slow machine still shows something."""
LOST = 2.0
"""Seconds behind at which to seek instead of decoding on."""


def in_step(
    frames_from: Callable[[float], Iterator[Frame]], start: float, period: float | None, clock: PlaybackClock
) -> Iterator[Frame]:
    """A clip that begins at `start` on that clock, and again every `period` unless that is None.

    When the clock runs back, the clip begins again.
    """
    origin, played = start, -inf
    while not clock.stopped.is_set():
        if not clock.wait_until(origin):
            origin, played = clock.now(), -inf
        if period:
            origin += max(0.0, clock.now() - origin) // period * period
        position = clock.now() - origin
        for frame in frames_from(position if position > LONGEST_GAP else 0.0):
            if not clock.wait_until(due := origin + frame.stamp):
                origin, played = clock.now(), -inf
                break
            late = clock.now() - due
            if late < LATE or clock.now() - played > LONGEST_GAP:
                yield replace(frame, stamp=due)
                played = clock.now()
            if late > LOST:
                break
        else:
            if not period:
                return
            origin += period


def thinned(frames: Iterator[Frame], rate: float) -> Iterator[Frame]:
    """The first frame of each 1/`rate` seconds of a clip, so clips filmed together keep the same ones."""
    last = None
    for frame in frames:
        slot = int(frame.stamp * rate + 0.25)  # stamps on a slot's very edge would fall to either side
        if slot != last:
            last = slot
            yield frame

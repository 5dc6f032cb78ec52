"""Where a player is in a take, and how it moves on. It has no clock and no window."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from avatar_viz.settings import PlayerSettings

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)


class Mark(NamedTuple):
    """A part of the time line that is pointed out, in the take's seconds."""

    start: float
    end: float
    text: str


class Transport:
    def __init__(self, times: Sequence[float], settings: PlayerSettings) -> None:
        """`times` are the frames' rising seconds. More may be added until `is_complete` is set."""
        self.times, self.speed, self.loops = times, settings.speed, settings.loop
        self.time, self.is_playing, self.is_complete = times[0], True, False
        self.marks: Sequence[Mark] = ()

    @property
    def frame(self) -> int:
        """The index of the first frame that is not before the playhead."""
        return bisect_left(self.times, self.time)

    @property
    def has_ended(self) -> bool:
        return self.is_complete and self.time == self.times[-1] and not self.is_playing

    def advance(self, seconds: float) -> None:
        """Lets so much time pass. The last frame is always shown before a loop begins again."""
        if not self.is_playing:
            return
        if not (self.is_complete and self.time == self.times[-1]):
            self.time = min(self.time + self.speed * seconds, self.times[-1])
        elif self.loops:
            self.time = self.times[0]
        else:
            self.is_playing = False

    def play_or_pause(self) -> None:
        """A pause shows a true frame, and none in between. From the end, it plays the take again."""
        self.seek(self.times[0] if self.has_ended else self.time)
        self.is_playing = not self.is_playing

    def seek(self, time: float) -> None:
        """To the nearest frame."""
        after = bisect_left(self.times, time)
        self.time = min(self.times[max(after - 1, 0) : after + 1], key=lambda each: abs(each - time))

    def step(self, frames: int) -> None:
        """Pauses, so many frames later or earlier."""
        self.time = self.times[min(max(self.frame + frames, 0), len(self.times) - 1)]
        self.is_playing = False

    def change_speed(self, faster: bool) -> None:
        """To the next of `SPEEDS`, if there is one."""
        if faster:
            self.speed = min((speed for speed in SPEEDS if speed > self.speed), default=self.speed)
        else:
            self.speed = max((speed for speed in SPEEDS if speed < self.speed), default=self.speed)

    def skip_to_mark(self) -> None:
        """To the start of the next mark or, after the last, of the first."""
        if starts := sorted(mark.start for mark in self.marks):
            self.seek(next((start for start in starts if start > self.time), starts[0]))

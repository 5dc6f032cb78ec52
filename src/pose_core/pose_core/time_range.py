"""A part of a recording, and times as a video player writes them."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import dropwhile, takewhile
from numbers import Real
from typing import Protocol, TypeVar

from pose_core.errors import PoseError
from pose_core.settings import Settings, setting
from pose_core.values import parsed, refusal

ROUNDING = 0.0005
"""Seconds by which a stamp may fall short of the time that it stands for, as in Matroska's milliseconds."""
LATEST = 1e7
"""Seconds: nearly four months. Every container's clock can count so far."""


class _Stamped(Protocol):
    @property
    def stamp(self) -> float: ...


T = TypeVar("T", bound=_Stamped)


@dataclass(frozen=True)
class TimeRange:
    """Seconds from a recording's first frame. The start belongs to the range, and the end does not."""

    start: float = 0.0
    end: float = math.inf

    def shifted(self, seconds: float) -> "TimeRange":
        return TimeRange(self.start + seconds, self.end + seconds)

    def widened(self, seconds: float) -> "TimeRange":
        """Longer by so much at each end."""
        return TimeRange(self.start - seconds, self.end + seconds)

    def select(self, items: Iterable[T]) -> Iterator[T]:
        """Of items whose stamps rise, those in the range. Only one item after it is read."""
        start, end = self.start - ROUNDING, self.end - ROUNDING
        return takewhile(lambda item: item.stamp < end, dropwhile(lambda item: item.stamp < start, items))

    def no_frame_in(self, recording: object, duration: float | None) -> PoseError:
        """The error for a range that holds no frame of a recording, which lasts `duration` if it is known."""
        if duration is not None and self.start < duration <= self.end:
            duration = None  # its header overstates it
        if self.end == math.inf or (duration and self.start >= duration):
            lasts = f", which lasts {minutes_and_seconds(duration)}" if duration else ""
            return PoseError(
                f"--start {minutes_and_seconds(self.start)} is past the last frame of {recording}{lasts}. "
                "Give an earlier start."
            )
        return PoseError(
            f"{recording} has no frame from {minutes_and_seconds(self.start, 3)} to "
            f"{minutes_and_seconds(self.end, 3)}. Give an earlier --start or a later --end."
        )


WHOLE = TimeRange()
_REMEDY = f"give seconds from 0 to {LATEST:.0f}, such as 83.5, or a time as 1:23.5"


@dataclass(frozen=True)
class RangeSettings(Settings):
    start: str = setting("0", "Begin at this time: seconds, or as 1:23.5. Times stay those of the whole.")
    end: str = setting("", "Stop at this time: seconds, or as 1:23.5.")

    def __post_init__(self) -> None:
        for name in ("start", "end"):
            time = getattr(self, name)
            if isinstance(time, bool) or not isinstance(time, str | Real | timedelta):
                raise refusal(name, time, _REMEDY)
            object.__setattr__(self, name, str(time))
        super().__post_init__()
        if self.range.start >= self.range.end:
            raise PoseError(f"--start {self.start} is not before --end {self.end}. Give a later end.")

    @property
    def range(self) -> TimeRange:
        return TimeRange(_seconds("start", self.start), _seconds("end", self.end) if self.end else math.inf)


def minutes_and_seconds(seconds: float, decimals: int = 2) -> str:
    """Such as 1:23.50, which --start and --end read back."""
    minutes, rest = divmod(round(max(seconds, 0), decimals), 60)
    return f"{minutes:.0f}:{rest:0{decimals + 2 + bool(decimals)}.{decimals}f}"


def _seconds(name: str, text: str) -> float:
    seconds = parsed(text, float)
    if re.fullmatch(r"\s*\d+(:[0-5]?\d){1,2}(\.\d*)?\s*", text):
        seconds = sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))
    if not (isinstance(seconds, float) and 0 <= seconds <= LATEST):
        raise refusal(name, text, _REMEDY)
    return seconds

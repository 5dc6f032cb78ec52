"""A bag's images or poses, each when its capture stamp is due, on a clock that can be set."""

import heapq
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress

from pose_ros.bags.monotonic_stamps import MonotonicStamps
from pose_ros.bags.reader import Bag
from pose_ros.bags.storage import Record

RUN_OUT = 50_000_000
"""Nanoseconds that the clock runs on after the last message, so that nobody is left waiting for another."""


class BagPlayback:
    """It goes by stamps, as `pose track` does, and so is free of the recorder's delays."""

    def __init__(self, bag: Bag, firsts: Mapping[str, int | None]) -> None:
        """Takes topics whose messages have headers, each with the stamp to give its first, if not its own."""
        self._bag = bag
        self._openings = {topic: next(bag.records([topic])) for topic in firsts}
        self._firsts = {
            t: _stamp(self._openings[t]) if first is None else first for t, first in firsts.items()
        }
        self.seek(0)

    @property
    def ended(self) -> bool:
        return self._next is None and self.now > self._last + RUN_OUT

    def seek(self, seconds: float) -> None:
        """Go to so long after the first stamp."""
        self.now = self._last = min(self._firsts.values()) + round(seconds * 1e9)
        """Nanoseconds, on the stamps' clock."""
        self._records = heapq.merge(*(self._timed(topic, self.now) for topic in self._firsts))
        self._next = next(self._records, None)

    def advance(self, seconds: float) -> list[Record]:
        """Move the clock on, and return what has come due."""
        self.now += round(seconds * 1e9)
        due = []
        while self._next and self._next.time <= self.now:
            due.append(self._next)
            self._last, self._next = self._next.time, next(self._records, None)
        return due

    def _timed(self, topic: str, start: int) -> Iterator[Record]:
        """The topic's records from that stamp on, with their stamps for times."""
        stamps, opening, first = MonotonicStamps(), self._openings[topic], self._firsts[topic]
        recorded = opening.time + start - first - 10**9
        if recorded > opening.time:
            stamps.elapsed(_stamp(opening), opening.time)
        for record in self._bag.records([topic], max(recorded, 0)):
            elapsed = stamps.elapsed(_stamp(record), record.time)
            if elapsed is not None and first + elapsed >= start:
                yield _restamped(record, first + elapsed)


def _layout(record: Record) -> str:
    """A header's stamp follows the four bytes that give the byte order."""
    return "<iI" if record.data[1:2] == b"\x01" else ">iI"


def _stamp(record: Record) -> int:
    with suppress(struct.error):
        seconds, nanoseconds = struct.unpack_from(_layout(record), record.data, 4)
        return seconds * 10**9 + nanoseconds
    return 0


def _restamped(record: Record, stamp: int) -> Record:
    data = record.data
    if stamp != _stamp(record):
        data = data[:4] + struct.pack(_layout(record), *divmod(stamp, 10**9)) + data[12:]
    return Record(stamp, record.topic, data)

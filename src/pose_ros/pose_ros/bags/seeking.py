"""Skips ahead in a bag. Its index knows when messages were recorded, but times count by their stamps."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TypeVar

from pose_ros.bags.cdr import deserialize, nanoseconds
from pose_ros.bags.monotonic_stamps import REWOUND
from pose_ros.bags.reader import Bag
from pose_ros.codecs.messages import BadMessage

T = TypeVar("T")


def skipping(bag: Bag, topic: str, seconds: float, read: Callable[[int], Iterator[T]]) -> Iterator[T]:
    """The first item, from which time counts, and then those from a little before `seconds` after it.

    `read` gives the items of the `topic` that were recorded from some time on. Where the stamps do not keep
    pace with the recording, as in a bag that loops, nothing can be skipped.
    """
    skipped = round(seconds * 1e9) - 2 * REWOUND
    if skipped > 0:
        with suppress(BadMessage, StopIteration):
            began, first_lag = _next_message(bag, topic, 0)
            resumed, lag = _next_message(bag, topic, began + skipped)
            if abs(lag - first_lag) < REWOUND:
                return chain(islice(read(0), 1), read(resumed))
    return read(0)


def _next_message(bag: Bag, topic: str, start: int) -> tuple[int, int]:
    """When the first message from `start` on was recorded, and how long after its stamp, in nanoseconds."""
    record = next(bag.records([topic], start))
    return record.time, record.time - nanoseconds(deserialize(record.data, bag.topics[topic].kind).header)

"""How live stages hand work to each other, so that delay never builds up."""

import threading
from collections.abc import Hashable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Newest(Generic[T]):
    """A thread-safe slot that keeps the newest item of each key, such as a camera, and drops the rest."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._items: dict[Hashable, T] = {}
        self.closed = False
        self.dropped = 0
        """How many items were replaced before anybody took them."""

    def put(self, item: T, key: Hashable = None) -> None:
        with self._changed:
            self.dropped += key in self._items
            self._items[key] = item
            self._changed.notify()

    def take(self, timeout: float | None = None) -> T | None:
        """Wait for one item, of the key that has waited longest. None on timeout, or if closed and empty."""
        with self._changed:
            self._wait(timeout)
            return self._items.pop(next(iter(self._items))) if self._items else None

    def take_all(self, timeout: float | None = None) -> list[T]:
        """Wait for an item, then take one of each key that has any. Empty where `take` gives None."""
        with self._changed:
            self._wait(timeout)
            items, self._items = self._items, {}
            return list(items.values())

    def close(self) -> None:
        """Wake whoever waits. What the slot holds can still be taken."""
        with self._changed:
            self.closed = True
            self._changed.notify_all()

    def __iter__(self) -> Iterator[T]:
        """Items as they come, until the slot is closed and empty."""
        while (item := self.take()) is not None:
            yield item

    def _wait(self, timeout: float | None) -> None:
        self._changed.wait_for(lambda: self._items or self.closed, timeout)

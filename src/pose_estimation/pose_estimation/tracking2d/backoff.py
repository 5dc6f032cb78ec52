"""Backing off: a search that keeps failing is tried ever less often."""


class Backoff:
    def __init__(self, stamp: float, share: float, longest: float) -> None:
        """Each pause is that `share` of the time since `stamp`, up to the `longest` seconds."""
        self._first = self._last = stamp
        self._share, self._longest = share, longest

    def is_due(self, stamp: float) -> bool:
        """Whether to try now. If so, the next pause begins."""
        if due := stamp - self._last >= min(self._share * (self._last - self._first), self._longest):
            self._last = stamp
        return due

"""Rising times for one topic's messages, whatever its stamps do."""

REWOUND = 500_000_000
"""Nanoseconds. Stamps that go back by more have begun again; by less, a message is out of order."""
CLOCK_SET = 60 * 10**9
"""Nanoseconds by which stamps must outrun the recording to count as a clock that was set."""


class MonotonicStamps:
    """Follows the capture stamps. Where they jump, or are left at zero, the recording's times bridge it."""

    def __init__(self) -> None:
        self._previous: tuple[int, int] | None = None
        self._elapsed = 0

    def elapsed(self, stamp: int, recorded: int) -> int | None:
        """Nanoseconds since the first message, or None for one that says nothing new."""
        if self._previous:
            step, waited = stamp - self._previous[0], recorded - self._previous[1]
            if stamp == step == 0 or not -REWOUND < step < waited + CLOCK_SET:
                step = max(waited, 1000)
            if step <= 0:
                return None
            self._elapsed += step
        self._previous = stamp, recorded
        return self._elapsed

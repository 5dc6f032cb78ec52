"""Reliable chat over a lossy network: each line is retransmitted until every host has acknowledged it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from avatar_world.room.packets import MAX_LINES, Hello
from avatar_world.room.text import MAX_LINE
from avatar_world.room.token_bucket import TokenBucket

KEPT_LINES = 20
KEPT_SECONDS = 600.0
"""How much of its own chat a host keeps for those who join later, or come back."""
RATE, BURST = 1.0, 5
"""Lines a second, and at once."""
_PACKET_BYTES = 800


class ChatSender:
    """Keeps our own lines, for retransmission."""

    def __init__(self) -> None:
        self._lines: dict[int, tuple[str, float]] = {}
        self._count = self._turn = 0
        self._bucket = TokenBucket(RATE, BURST)

    def say(self, line: str, now: float) -> str:
        """Queues a line. Returns the reason if it is refused, and otherwise nothing."""
        if len(line) > MAX_LINE:
            return f"a line has at most {MAX_LINE} characters"
        if not self._bucket.take(now):
            return "that is more than one line a second"
        self._lines[self._count] = line, now
        self._lines.pop(self._count - KEPT_LINES, None)
        self._count += 1
        return ""

    def oldest(self, now: float) -> int:
        return next((n for n, (_, said) in self._lines.items() if now - said < KEPT_SECONDS), self._count)

    def owed(self, awaited: Iterable[int], now: float) -> list[int]:
        """Of the numbers that other hosts wait for, those that we have."""
        oldest = self.oldest(now)
        return sorted({max(number, oldest) for number in awaited} & self._lines.keys())

    def repeat(self, owed: list[int]) -> dict[int, str]:
        """Lines for one packet. Hosts take turns, so that one that never answers holds up no other."""
        self._turn += 1
        first, lines, size = owed[self._turn % len(owed)], {}, 0
        for number in range(first, min(first + MAX_LINES, self._count)):
            size += len(self._lines[number][0].encode())
            if size <= _PACKET_BYTES:  # which any one line is
                lines[number] = self._lines[number][0]
        return lines


@dataclass
class ChatReceiver:
    """Delivers another host's lines once each and in order, with a rate limit."""

    awaited: int = 0
    _bucket: TokenBucket = field(default_factory=lambda: TokenBucket(2 * RATE, 2 * BURST))

    def receive(self, hello: Hello, now: float) -> list[str]:
        self.awaited, lines = max(self.awaited, hello.oldest), []
        while self.awaited in hello.lines and self._bucket.take(now):
            lines.append(hello.lines[self.awaited])
            self.awaited += 1
        return lines

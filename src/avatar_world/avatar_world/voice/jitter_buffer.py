"""An adaptive jitter buffer, which needs no clock: it watches how many frames wait each time one is played.

When it runs dry it conceals a frame, and so falls further behind. When frames keep waiting, it skips some.
So it follows the network's jitter, and the drift between two sound cards.
"""

from collections import deque
from collections.abc import Sequence

SPARE = 1
"""Frames that should wait. That is the time for the next packet to bring the copy of a lost frame."""
MAX_FRAMES = 12
"""The most that wait. A backlog beyond that, as after a stall, is dropped."""
_DRY_FRAMES = 5
"""After so many with nothing to play, the speaker has stopped. Opus's concealment has then faded out."""
_WINDOW = 25


class JitterBuffer:
    """For one talkspurt, whose frames may come late, twice, out of order or never."""

    def __init__(self, first: int) -> None:
        self._frames: dict[int, bytes] = {}
        self._next, self._dry = first, 0
        self._started = False
        self._depths: deque[int] = deque(maxlen=_WINDOW)

    @property
    def has_ended(self) -> bool:
        return self._dry > _DRY_FRAMES

    def put(self, first: int, frames: Sequence[bytes]) -> None:
        self._frames.update(enumerate(frames, first))
        self._skip_to(max(self._frames) - MAX_FRAMES + 1)

    def take(self) -> bytes | None:
        """The next frame; an empty one where it is missing; None before the first is due."""
        self._started = self._started or len(self._frames) > SPARE or self._dry > 0
        if not (self._started and self._frames):
            self._dry += 1
            return b"" if self._started else None
        if self._dry:  # what is still missing has been concealed already
            self._dry, self._next = 0, min(self._frames)
        self._depths.append(max(self._frames) - self._next)
        if len(self._depths) == _WINDOW and (excess := sorted(self._depths)[_WINDOW // 8] - SPARE) > 0:
            self._skip_to(self._next + min(excess, self._depths[-1]))
            self._depths.clear()
        self._next += 1
        return self._frames.pop(self._next - 1, b"")

    def _skip_to(self, number: int) -> None:
        self._next = max(self._next, number)
        self._frames = {n: frame for n, frame in self._frames.items() if n >= self._next}

"""A stage's rate and delay over the last few seconds."""

from collections import deque
from statistics import median

WINDOW = 3.0


class Meter:
    """`now` is the host's steady clock, in seconds."""

    def __init__(self, now: float) -> None:
        self._start = now
        self._results: deque[tuple[float, float]] = deque()

    def count(self, delay: float, now: float) -> None:
        """Note one result, `delay` seconds after its image was taken."""
        self._results.append((now, delay))
        while self._results[0][0] <= now - WINDOW:
            self._results.popleft()

    def figures(self, now: float) -> dict[str, float]:
        """There is no delay while the rate is zero."""
        results = self._results.copy()  # another thread may be counting
        delays = [1000 * delay for time, delay in results if time > now - WINDOW]
        if not delays:
            return {"rate_hz": 0.0}
        rate = len(delays) / min(WINDOW, max(now - self._start, 1e-3))
        return {"rate_hz": rate, "delay_ms": median(delays), "max_delay_ms": max(delays)}

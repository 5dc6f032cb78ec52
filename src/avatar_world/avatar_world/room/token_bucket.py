"""A token bucket, which limits a rate."""

from dataclasses import dataclass


@dataclass
class TokenBucket:
    """Allows `rate` a second, and `burst` at once. What is spent beyond that is owed."""

    rate: float
    burst: float
    _full_at: float = 0.0

    def allows(self, now: float, amount: float = 1.0) -> bool:
        return (self._full_at - now) * self.rate + amount <= self.burst

    def spend(self, now: float, amount: float = 1.0) -> None:
        self._full_at = max(self._full_at, now) + amount / self.rate

    def take(self, now: float) -> bool:
        """Spend one, if that is allowed."""
        if allowed := self.allows(now):
            self.spend(now)
        return allowed

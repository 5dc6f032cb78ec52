"""An affine map from one video's clock to another's."""

from dataclasses import dataclass
from typing import TypeVar

from pose_core.arrays import Floats

Stamps = TypeVar("Stamps", float, Floats)


@dataclass(frozen=True)
class ClockMap:
    offset: float = 0.0
    """Seconds on the other clock at this video's stamp zero. It is positive if this video started later."""
    drift: float = 0.0
    """Seconds that the other clock gains in each second of this one."""

    def __call__(self, stamps: Stamps) -> Stamps:
        return self.offset + stamps * (1 + self.drift)

    def inverse(self) -> "ClockMap":
        return ClockMap(-self.offset / (1 + self.drift), -self.drift / (1 + self.drift))

    def then(self, other: "ClockMap") -> "ClockMap":
        """This map, followed by the `other`."""
        return ClockMap(other(self.offset), (1 + self.drift) * (1 + other.drift) - 1)

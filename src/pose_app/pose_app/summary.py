"""What a run tells its caller, while it works and afterwards."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pose_core.pose import Poses

OnPoses = Callable[["Poses"], object]
"""Is given the tracked people at each moment."""
OnProgress = Callable[[float], object]
"""Is given the share of the work that is done, from 0 to 1."""
NAMED = 8
"""How many people a summary lists, where some were there together."""


@dataclass
class Summary:
    outputs: list[Path] = field(default_factory=list)
    """The files written."""
    frames: int = 0
    tracked: int = 0
    """How many of the frames had somebody in them."""
    people: Counter[int] = field(default_factory=Counter)
    """For each id, how many of the frames had that person."""

    def count(self, bodies: "Poses") -> None:
        self.frames += 1
        self.tracked += bool(bodies.people)
        self.people.update(pose.person for pose in bodies.people)

    def __str__(self) -> str:
        wrote = f" Wrote {', '.join(map(str, self.outputs))}." if self.outputs else ""
        each = ", ".join(f"person {person} in {count}" for person, count in self.people.most_common(NAMED))
        more = f", and {len(self.people) - NAMED} more" if len(self.people) > NAMED else ""
        who = f": {each}{more}" if self.people.total() > self.tracked else ""
        return f"Tracked somebody in {self.tracked} of {self.frames} frames{who}.{wrote}"

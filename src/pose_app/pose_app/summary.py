"""What a run tells its caller, while it works and afterwards."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pose_core.pose import Poses
    from pose_core.rig import Rig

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
    offsets: dict[str, float] = field(default_factory=dict)
    """Of several videos: for each camera, the seconds by which it started after the first."""
    rig: "Rig | None" = None
    """The rig with which videos were tracked."""
    heights: dict[int, float] = field(default_factory=dict)
    """Of several videos: for each id, the person's height in metres as the rig measures it."""
    origin: float | None = None
    """The stamp from which times count."""

    def count(self, bodies: "Poses") -> None:
        self.frames += 1
        self.tracked += bool(bodies.people)
        self.people.update(pose.person for pose in bodies.people)

    def __str__(self) -> str:
        wrote = f" Wrote {', '.join(map(str, self.outputs))}." if self.outputs else ""
        each = ", ".join(f"person {person} in {count}" for person, count in self.people.most_common(NAMED))
        more = f", and {len(self.people) - NAMED} more" if len(self.people) > NAMED else ""
        who = f": {each}{more}" if self.people.total() > self.tracked else ""
        measured = [
            person for person, _ in self.people.most_common(NAMED if who else 1) if person in self.heights
        ]
        heights = "".join(
            f" {f'Person {person}' if who else 'The person'} measures {self.heights[person]:.2f} m."
            for person in measured
        )
        return f"Tracked somebody in {self.tracked} of {self.frames} frames{who}.{heights}{wrote}"

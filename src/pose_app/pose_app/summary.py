"""What a run tells its caller, while it works and afterwards."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pose_app.verdict.cameras import CameraFindings
from pose_app.verdict.stretches import Stretch, StretchFinder
from pose_app.verdict.wording import doubt_lines

if TYPE_CHECKING:
    from pose_core.pose import Poses
    from pose_core.rig import Rig
    from pose_estimation.fusion import Fusion

OnPoses = Callable[["Poses"], object]
"""Is given the tracked people at each moment."""
OnProgress = Callable[[float], object]
"""Is given the share of the work that is done, from 0 to 1."""
NAMED = 8
"""How many people a summary lists, where some were there together."""


@dataclass
class Summary:
    """As text, it is the run's verdict and the files that were written."""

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
    """With several cameras: for each id, the person's height in metres as the rig measures it."""
    seconds: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    """For each id, how long that person was tracked."""
    tracked_seconds: float = 0.0
    """How long anybody was."""
    cameras: CameraFindings = field(default_factory=CameraFindings, repr=False)
    origin: float | None = None
    """The stamp from which times count. Unless a run sets it, it becomes the first frame's."""
    _stamp: float = field(default=float("inf"), init=False, repr=False)
    _doubts: StretchFinder = field(default_factory=StretchFinder, init=False, repr=False, compare=False)

    def count(self, bodies: "Poses") -> None:
        step, self._stamp = max(bodies.stamp - self._stamp, 0), bodies.stamp
        if self.origin is None:
            self.origin = bodies.stamp
        self.frames += 1
        self.tracked += bool(bodies.people)
        self.tracked_seconds += step * bool(bodies.people)
        for pose in bodies.people:
            self.people[pose.person] += 1
            self.seconds[pose.person] += step
        self._doubts.add(bodies)

    def inspect(self, fusion: "Fusion") -> None:
        """Take what the fit has found out so far about the cameras and the people's heights."""
        if fusion.fits or fusion.cameras.rig:
            self.cameras = CameraFindings.of(fusion)
            self.heights |= fusion.heights

    @property
    def stretches(self) -> list[Stretch]:
        """Those that are not to be trusted, in the outputs' time."""
        return self._doubts.stretches(self.origin or 0.0)

    @property
    def is_crowded(self) -> bool:
        """Whether several people were there together."""
        return self.people.total() > self.tracked

    @property
    def facts(self) -> list[str]:
        """Sentences on who was tracked and on the cameras."""
        return [*self._who(), *self.cameras.sentences(self.offsets)]

    def with_doubts(self, facts: str) -> str:
        """Those `facts`, the doubtful stretches and the files. A clean take gets one line."""
        doubts = list(doubt_lines(self.stretches, self.is_crowded))
        wrote = [f"Wrote {', '.join(map(str, self.outputs))}."] if self.outputs else []
        return ("\n" if doubts else " ").join([facts, *doubts, *wrote])

    def __str__(self) -> str:
        return self.with_doubts(" ".join(self.facts))

    def _who(self) -> Iterator[str]:
        named = [person for person, _ in self.people.most_common(NAMED)]
        tracked = f"Tracked somebody in {self.tracked} of {self.frames} frames ({self.tracked_seconds:.1f} s)"
        if not self.is_crowded:
            yield f"{tracked}."
            yield from (
                f"The person measures {self.heights[p]:.2f} m." for p in named[:1] if p in self.heights
            )
            return
        each = ", ".join(f"person {person} in {self.people[person]}" for person in named)
        more = f", and {len(self.people) - NAMED} more" if len(self.people) > NAMED else ""
        yield f"{tracked}: {each}{more}."
        for person in named:
            height = f" and measures {self.heights[person]:.2f} m" if person in self.heights else ""
            yield f"Person {person} is there for {self.seconds[person]:.1f} s{height}."

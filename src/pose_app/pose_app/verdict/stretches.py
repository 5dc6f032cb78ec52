"""Joins the doubts of single frames into stretches of time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pose_app.verdict.causes import CAUSES
from pose_core.doubt import Doubt
from pose_core.pose import Poses

BRIDGED, SHORTEST = 0.3, 0.15
"""Seconds: doubts this near in time are one stretch, and a stretch shorter than this is passed over."""


@dataclass(frozen=True)
class Stretch:
    """A time in which one person's poses are not to be trusted."""

    person: int
    start: float
    end: float
    doubt: Doubt
    """The main cause."""

    @property
    def cause(self) -> str:
        return CAUSES[self.doubt].text

    @property
    def remedy(self) -> str:
        return CAUSES[self.doubt].remedy


@dataclass
class _Run:
    start: float
    end: float
    causes: Counter[Doubt] = field(default_factory=Counter)


class StretchFinder:
    """Takes a run's poses as they come, and keeps none of them."""

    def __init__(self) -> None:
        self._runs: dict[int, list[_Run]] = {}

    def add(self, bodies: Poses) -> None:
        for pose in bodies.people:
            if pose.doubt:
                runs = self._runs.setdefault(pose.person, [])
                if not (runs and bodies.stamp - runs[-1].end <= BRIDGED):
                    runs.append(_Run(bodies.stamp, bodies.stamp))
                runs[-1].end = bodies.stamp
                runs[-1].causes.update(pose.doubt)

    def stretches(self) -> list[Stretch]:
        found = [
            Stretch(person, run.start, run.end, max(CAUSES, key=run.causes.__getitem__))
            for person, runs in self._runs.items()
            for run in runs
            if run.end - run.start >= SHORTEST
        ]
        return sorted(found, key=lambda stretch: stretch.start)


def doubtful_stretches(take: Iterable[Poses]) -> list[Stretch]:
    """In the order of their starts, and on the clock of the poses' stamps."""
    finder = StretchFinder()
    for bodies in take:
        finder.add(bodies)
    return finder.stretches()

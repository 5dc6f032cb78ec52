"""Joins the doubts of single frames into stretches of time."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pose_app.verdict.causes import CAUSES
from pose_core.doubt import Doubt

if TYPE_CHECKING:  # every command loads this, and some need no NumPy
    from pose_core.pose import Poses

BRIDGED, SHORTEST = 0.3, 0.15
"""Seconds: doubts this near in time are one stretch, and a stretch shorter than this is passed over."""
NAMED_SHARE = 1 / 3
"""A stretch is named after the gravest cause that holds for this share of the time of its commonest."""

_LANES = (Doubt.MOVING_CAMERA, Doubt.CLOSE_UP, ~(Doubt.MOVING_CAMERA | Doubt.CLOSE_UP | Doubt.LOST))
"""The first two often last for a whole take. They get stretches of their own, so as to hide no others."""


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
    frames: Counter[Doubt] = field(default_factory=Counter)

    @property
    def doubt(self) -> Doubt:
        return next(each for each in CAUSES if self.frames[each] >= NAMED_SHARE * max(self.frames.values()))


class StretchFinder:
    """Takes a run's poses as they come, and keeps none of them."""

    def __init__(self) -> None:
        self._runs: dict[tuple[int, Doubt], list[_Run]] = defaultdict(list)
        self._last_seen: dict[int, float] = {}
        self._stamp = self._anybody_seen = -float("inf")

    def add(self, bodies: "Poses") -> None:
        before, stamp = self._stamp, bodies.stamp
        for pose in bodies.people:
            # Somebody who was lost for long comes back under a new id.
            since = self._last_seen.get(pose.person, self._anybody_seen)
            if -float("inf") < since < before:
                self._runs[pose.person, Doubt.LOST].append(_Run(since, stamp, Counter([Doubt.LOST])))
            self._last_seen[pose.person] = stamp
            for lane in (lane for lane in _LANES if pose.doubt & lane):
                runs = self._runs[pose.person, lane]
                if not runs or max(runs[-1].end, since) < before or before - runs[-1].end >= BRIDGED:
                    runs.append(_Run(stamp, stamp))
                runs[-1].end = stamp
                runs[-1].frames.update(pose.doubt & lane)
        self._stamp, self._anybody_seen = stamp, stamp if bodies.people else self._anybody_seen

    def stretches(self, origin: float = 0.0) -> list[Stretch]:
        """In the order of their starts, in seconds from the stamp `origin`."""
        found = [
            Stretch(person, run.start - origin, run.end - origin, run.doubt)
            for (person, _), runs in self._runs.items()
            for run in runs
            if run.end - run.start >= SHORTEST
        ]
        return sorted(found, key=lambda stretch: stretch.start)


def doubtful_stretches(take: Iterable["Poses"]) -> list[Stretch]:
    """In the order of their starts, and on the clock of the poses' stamps. They may overlap."""
    finder = StretchFinder()
    for bodies in take:
        finder.add(bodies)
    return finder.stretches()


def covered(stretches: Iterable[Stretch]) -> float:
    """The seconds that lie in any of these stretches, which are in the order of their starts."""
    total, reached = 0.0, -float("inf")
    for stretch in stretches:
        total += max(stretch.end - max(stretch.start, reached), 0)
        reached = max(reached, stretch.end)
    return total

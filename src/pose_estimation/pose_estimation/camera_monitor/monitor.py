"""Finds late, mirrored and moved cameras from the epipolar error of their rays to a person."""

import logging
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pose_estimation.association.epipolar import disagreement
from pose_estimation.camera_monitor.delay import find_delay
from pose_estimation.camera_monitor.same_person import MIN_VIEWS, is_crowded, misfit, same_person
from pose_estimation.camera_monitor.simultaneous import JUDGED_SPAN, same_moments
from pose_estimation.fit.view import View

WINDOW = 10.0
"""Seconds of motion that are kept."""
PERIOD = 2.0
"""Seconds between inspections. Each judges the last `JUDGED_SPAN` seconds, so they hardly overlap."""
FIRST_SEARCHES = 3
"""So many inspections at the start all search for delays, since the person may not have moved yet."""
PARTNERS = 4
"""Each camera is compared with at most so many others, so that the work grows in step with the views."""
MOVED_GAP, RESTORED_GAP = 0.12, 0.09
"""Hysteresis: metres between rays from which a camera is left out, and under which it is taken back.
Both are several times the 0.02 to 0.03 m by which rays miss in a real calibrated rig."""
MAX_DELAY_RATIO = 0.95
"""Among several people, a delay must leave at most this share of their disagreement. It is empirical."""
MAX_MIRROR_RATIO = 0.6
"""A camera is mirrored if turning it back leaves at most this share of the disagreement. It is empirical."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ViewHealth:
    delay: float = 0.0
    """Seconds by which the camera's stamps are late, beside the first camera's."""
    mirrored: bool = False
    bumped: bool = False
    """Left out of the fit, because its rays miss the other cameras'."""


class CameraMonitor:
    def __init__(self, health: Mapping[str, ViewHealth], has_floor: bool) -> None:
        self._has_floor = has_floor
        self.health = dict(health)
        """In the rig's order."""
        self._views: dict[str, deque[View]] = {name: deque() for name in health}
        self.forget()

    def forget(self) -> None:
        self._timed, self._inspections = -float("inf"), 0
        self._next_inspection: float | None = None
        for views in self._views.values():
            views.clear()

    def add(self, people: Sequence[View]) -> None:
        """Take one picture's views, with its camera's own stamp, and mirrored back if its health says so."""
        views, stamp = self._views[people[0].camera], people[0].stamp
        if not views or stamp > views[-1].stamp:
            views += people
        while views[0].stamp < stamp - WINDOW:
            views.popleft()

    def is_due(self, stamp: float) -> bool:
        """True once in each `PERIOD`."""
        due = self._next_inspection is not None and stamp > self._next_inspection
        if due or self._next_inspection is None:
            self._next_inspection = stamp + PERIOD
        return due

    def inspect(self, misses: Mapping[str, float], opening: bool = False) -> bool:
        """Update `health` by the latest moments, or by the `opening` ones.

        Of two cameras that disagree, the one that `misses` the fit by more is blamed.
        Returns whether a camera was turned back, left out or taken back, which can make a pose jump.
        """
        before = [(health.mirrored, health.bumped) for health in self.health.values()]
        latest = max((views[-1].stamp for views in self._views.values() if views), default=0)
        clips = self._clips(latest, opening)
        if len(clips) < 2:
            return False
        # Delays are constant and costly to find: after the start, each window is searched only once.
        timing = opening or latest - self._timed > WINDOW or self._inspections < FIRST_SEARCHES
        self._timed, self._inspections = latest if timing else self._timed, self._inspections + 1
        for _ in range(2 if opening else 1):  # the second round knows which cameras to trust
            if timing:
                self._find_delays(clips, opening)
            if self._find_mirror(self._moments(clips, opening)):
                clips = self._clips(latest, opening)
            self._find_bumped(self._moments(clips, opening), clips, misses)
        return before != [(health.mirrored, health.bumped) for health in self.health.values()]

    def _clips(self, latest: float, opening: bool) -> dict[str, list[View]]:
        """The views of each camera that can be judged, all of one person."""
        since = latest - (WINDOW if opening else JUDGED_SPAN)
        clips = {
            name: list(v) for name, v in self._views.items() if len(v) >= MIN_VIEWS and v[-1].stamp > since
        }
        if len(clips) < 2 or not any(map(is_crowded, clips.values())):
            return clips
        first = max(views[0].stamp for views in clips.values())
        start = first if opening else max(first, since)
        times = np.linspace(start, min(start + JUDGED_SPAN, latest), 7)[1:-1].tolist()
        delays = {name: health.delay for name, health in self.health.items()}
        return same_person(clips, delays, times, self._has_floor)

    def _change(self, name: str, message: str, *values: object, **changes: float | bool) -> None:
        self.health[name] = replace(self.health[name], **changes)  # type: ignore[arg-type]
        log.warning(message, name, *values)

    def _find_delays(self, clips: dict[str, list[View]], opening: bool) -> None:
        reference, *others = sorted(clips, key=lambda name: self.health[name].bumped)
        base = self.health[reference].delay
        for name in others:
            present = self.health[name].delay - base
            found = find_delay(clips[reference], clips[name], present)
            if found != present and not self._fits_all_people(reference, name, present, found):
                continue
            pair = found != present and same_moments([(clips[reference], 0), (clips[name], found)], opening)
            if pair and disagreement(pair[0], pair[1]) < MOVED_GAP:
                message = "Camera %s runs %.0f ms %s camera %s; its times are corrected."
                side = "behind" if found > 0 else "ahead of"
                self._change(name, message, abs(found) * 1e3, side, reference, delay=base + found)

    def _fits_all_people(self, reference: str, name: str, present: float, delay: float) -> bool:
        """A track can look late if it went over to somebody else, or if somebody passed before it."""
        views, others = list(self._views[reference]), list(self._views[name])
        if not (is_crowded(views) or is_crowded(others)):
            return True
        return misfit(views, others, delay) < MAX_DELAY_RATIO * misfit(views, others, present)

    def _moments(self, clips: dict[str, list[View]], opening: bool) -> dict[str, list[View]]:
        delayed = [(views, self.health[name].delay) for name, views in clips.items()]
        return dict(zip(clips, same_moments(delayed, opening), strict=False))

    def _find_mirror(self, moments: dict[str, list[View]]) -> bool:
        def cost(name: str, views: list[View]) -> float:
            return float(
                np.median([_handed_disagreement(views, moments[p]) for p in _partners(name, moments)])
            )

        shares = {
            name: cost(name, [view.flipped() for view in views]) / present
            for name, views in moments.items()
            if (present := cost(name, views)) > MOVED_GAP
        }
        name = min(reversed(shares), key=shares.__getitem__, default=None)
        if name is None or shares[name] > MAX_MIRROR_RATIO:
            return False
        self._views[name] = deque(view.flipped() for view in self._views[name])
        mirrored = not self.health[name].mirrored
        message = (
            "Camera %s shows a mirror image; it is turned back." if mirrored else "Camera %s is not mirrored."
        )
        self._change(name, message, mirrored=mirrored)
        return True

    def _find_bumped(
        self, moments: dict[str, list[View]], clips: dict[str, list[View]], misses: Mapping[str, float]
    ) -> None:
        pairs = {(name, partner) for name in moments for partner in _partners(name, moments)}
        distances = {(a, b): disagreement(moments[a], moments[b]) for a, b in pairs}
        was_bumped = {name for name in moments if self.health[name].bumped}
        conflicts = {
            pair
            for pair in pairs
            if distances[pair] > (RESTORED_GAP if was_bumped & set(pair) else MOVED_GAP)
        }

        def share(name: str) -> float:
            return sum(name in pair for pair in conflicts) / max(sum(name in pair for pair in pairs), 1)

        bumped = set()
        while conflicts:
            worst = max(
                reversed(moments),
                key=lambda n: (share(n), n in was_bumped, misses.get(n, 0) + _largest_jerk(clips[n])),
            )
            if share(worst) <= 0.5:
                break
            bumped.add(worst)
            pairs, conflicts = ({pair for pair in group if worst not in pair} for group in (pairs, conflicts))
        for name in sorted(bumped - was_bumped):
            message = (
                "Camera %s disagrees with the others and is left out: it has been moved since calibration, "
                "or it follows somebody else. If it was moved, calibrate again."
            )
            self._change(name, message, bumped=True)
        for name in sorted(was_bumped - bumped):
            self._change(name, "Camera %s agrees with the others again.", bumped=False)


def _partners(name: str, names: Mapping[str, object]) -> list[str]:
    ring = list(names)
    return [ring[(ring.index(name) + step) % len(ring)] for step in range(1, min(PARTNERS + 1, len(ring)))]


def _handed_disagreement(views: Sequence[View], others: Sequence[View]) -> float:
    """Rays of level cameras meet even when one is mirrored, so the network's 3D shapes are compared too."""
    shapes = [
        np.average(np.linalg.norm(a.shape - b.shape, axis=1), weights=a.confidence * b.confidence + 1e-6)
        for a, b in zip(views, others, strict=True)
    ]
    return disagreement(views, others, either_side=False) + float(np.median(shapes)) / 3


def _largest_jerk(views: Sequence[View]) -> float:
    """The largest sudden turn of all rays together, in radians, which a knock leaves behind."""
    rays = np.array([view.rays for view in views])
    return float(np.linalg.norm(np.median(rays[3:] - rays[:-3], axis=1), axis=1).max())

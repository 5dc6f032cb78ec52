"""Multi-view association: assigns each view of a person to a 3D track, and starts tracks for newcomers."""

import itertools
from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_estimation.association.matching import best_group, better_partner, fit_group
from pose_estimation.association.track import CURRENT, RETRY_PERIOD, SAME_PLACE, Track3D
from pose_estimation.fit.context import FitContext
from pose_estimation.fit.view import View

HYSTERESIS = 0.04
"""Metres by which a view must lie nearer to somebody else before it changes person: twice the rays' noise."""
LEAST_SPACING = 0.3
"""Metres between the hips of a newcomer and of anybody else: about one body's depth."""


class MultiViewAssociation:
    """Greedy assignment by distance from each fit. Views that no track takes may start a free one."""

    def __init__(self, context: FitContext, people: int, first_person: int) -> None:
        self.tracks = [Track3D(context) for _ in range(people)]
        self._ids = itertools.count(first_person)
        self.restart(context)

    def restart(self, context: FitContext) -> None:
        """Begin again in another world, or at another time. The 2D tracks still say who is who."""
        self._context = context
        self._current: list[View] = []
        self._checked = self._refused = -float("inf")
        for track in self.tracks:
            track.restart(context)

    @property
    def tracked(self) -> list[Track3D]:
        """The tracks of those who are in view, by id."""
        return sorted((f for f in self.tracks if f.fit and f.supporting), key=lambda f: f.person)

    def __call__(self, views: Sequence[View], cameras: Sequence[str], stamp: float) -> None:
        """Take all views of the `cameras` that have new images."""
        earlier = [v for v in self._current if v.camera not in cameras and stamp - v.stamp < CURRENT]
        self._current = [*earlier, *views]
        for track in self.tracks:
            track.expire(cameras, stamp)
        owners = self._assign(views, stamp)
        for track in sorted(self.tracks, key=lambda track: not track.can_predict(stamp)):
            track([view for view in views if owners.get(view, track) is track], stamp)
            owners |= dict.fromkeys(track.chosen, track)
        if stamp - self._refused > RETRY_PERIOD or not self.tracked:
            self._admit(stamp)
        for track, other in itertools.permutations(self.tracks, 2):
            other.disown(track.chosen)
        if stamp - self._checked > RETRY_PERIOD:
            self._checked = stamp
            self._rematch()

    def _assign(self, views: Sequence[View], stamp: float) -> dict[View, Track3D]:
        """Each view goes to the nearest fit that has no nearer one in that camera, or stays where it was."""
        owners = {view: track for track in self.tracks for view in views if track.knows(view)}
        if len(self.tracks) == 1 or len({view.camera for view in self._current}) < 2:
            return owners  # one camera's fits know no more than its tracks do
        costs = [
            (cost, view, track)
            for track in self.tracks
            if track.fit and track.can_predict(stamp)
            for view, miss in zip(views, track.fit.misses(views), strict=True)
            if (cost := miss - HYSTERESIS * track.knows(view)) < SAME_PLACE
        ]
        won: dict[View, Track3D] = {}
        served = set()
        for _, view, track in sorted(costs, key=lambda cost: cost[0]):
            if view not in won and (track, view.camera) not in served:
                won[view] = track
                served.add((track, view.camera))
        return {view: f for view, f in owners.items() if (f, view.camera) not in served} | won

    def _admit(self, stamp: float) -> None:
        free = sorted((f for f in self.tracks if f.is_free(stamp)), key=lambda f: (f.last_seen, f.person))
        unclaimed = [view for view in self._current if not any(f.knows(view) for f in self.tracks)]
        while free and unclaimed:
            group = best_group(self._context, unclaimed, unclaimed)
            fit, group = fit_group(self._context, group) or (None, group)
            if fit and all(_is_another(group, fit.coordinates[:3], track) for track in self.tracked):
                track = free.pop(0)
                # Where one camera stands in for another, its tracks are new, but a lone person is the same.
                same = track.interrupted and len(self.tracks) == 1 and not track.knows_any(group)
                track.begin(track.person if same else next(self._ids), fit, group)
            else:
                self._refused = stamp
            unclaimed = [view for view in unclaimed if view not in group]

    def _rematch(self) -> None:
        """Two cameras can pair one person's rays with another's. Those concerned are matched afresh."""
        for track in self.tracked:
            if len(track.supporting) != 2:
                continue
            for anchor, partner in itertools.permutations(track.supporting.values()):
                if better := better_partner(self._context, anchor, partner, self._current):
                    for concerned in [f for f in self.tracks if f is track or f.knows(better)]:
                        concerned.trust_only(anchor.camera)
                    return


def _is_another(group: Sequence[View], hips: Floats, tracked: Track3D) -> bool:
    """Whether these views cannot be of that person, as those of a late or moved camera may be."""
    assert tracked.fit
    if any(view.camera in tracked.supporting for view in group):
        return True
    place = tracked.fit.coordinates[:3]
    if len(group) > 1 and len(tracked.supporting) > 1:
        return bool(np.linalg.norm(hips - place) > LEAST_SPACING)
    return not any(_covers(view.lens, place) for view in group)


def _covers(camera: Camera, point: Floats) -> bool:
    """Whether the point is in the picture, taking the lens to have no distortion."""
    *pixel, depth = camera.matrix @ ((point - camera.position) @ camera.rotation)
    return all(0 < at < side * depth for at, side in zip(pixel, camera.size, strict=True))

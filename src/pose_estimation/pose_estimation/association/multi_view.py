"""Everybody at one rig: whose each sighting is, and when somebody new begins."""

import itertools
from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_estimation.association.matching import best_group, better_partner, fit_group
from pose_estimation.association.track import CURRENT, SAME_PLACE, SECOND_LOOK, Track3D
from pose_estimation.fit.context import FitContext
from pose_estimation.fit.view import View

LOYALTY = 0.04
"""Metres by which a sighting must lie nearer to somebody else, before it leaves the person of its track."""
ELBOW_ROOM = 0.3
"""Metres between the hips of a newcomer and of anybody else."""


class MultiViewAssociation:
    """Each sighting goes to one follower at most. Those that nobody claims may start a free one."""

    def __init__(self, room: FitContext, people: int, first_person: int) -> None:
        self.followers = [Track3D(room) for _ in range(people)]
        self._ids = itertools.count(first_person)
        self.restart(room)

    def restart(self, room: FitContext) -> None:
        """Begin again in another world, or at another time. The views' tracks still say who is who."""
        self._room = room
        self._current: list[View] = []
        self._checked = self._refused = -float("inf")
        for follower in self.followers:
            follower.restart(room)

    @property
    def tracked(self) -> list[Track3D]:
        """The followers of those who are in view, by id."""
        return sorted((f for f in self.followers if f.fit and f.witnesses), key=lambda f: f.person)

    def __call__(self, views: Sequence[View], cameras: Sequence[str], stamp: float) -> None:
        """Take all sightings of the `cameras` that have new pictures."""
        earlier = [v for v in self._current if v.camera not in cameras and stamp - v.stamp < CURRENT]
        self._current = [*earlier, *views]
        for follower in self.followers:
            follower.expire(cameras, stamp)
        owners = self._share_out(views, stamp)
        for follower in sorted(self.followers, key=lambda follower: not follower.is_moving_on(stamp)):
            follower([view for view in views if owners.get(view, follower) is follower], stamp)
            owners |= dict.fromkeys(follower.chosen, follower)
        if stamp - self._refused > SECOND_LOOK or not self.tracked:
            self._admit(stamp)
        for follower, other in itertools.permutations(self.followers, 2):
            other.disown(follower.chosen)
        if stamp - self._checked > SECOND_LOOK:
            self._checked = stamp
            self._untangle()

    def _share_out(self, views: Sequence[View], stamp: float) -> dict[View, Track3D]:
        """Each sighting is for the nearest fit that has no nearer one in that camera, or else its track's."""
        owners = {view: follower for follower in self.followers for view in views if follower.knows(view)}
        if len(self.followers) == 1 or len({view.camera for view in self._current}) < 2:
            return owners  # one camera's fits know no more than its tracks do
        bids = [
            (miss - LOYALTY * follower.knows(view), view, follower)
            for follower in self.followers
            if follower.fit and follower.is_moving_on(stamp)
            for view in views
            if (miss := follower.fit.miss(view)) < SAME_PLACE
        ]
        won: dict[View, Track3D] = {}
        served = set()
        for _, view, follower in sorted(bids, key=lambda bid: bid[0]):
            if view not in won and (follower, view.camera) not in served:
                won[view] = follower
                served.add((follower, view.camera))
        return {view: f for view, f in owners.items() if (f, view.camera) not in served} | won

    def _admit(self, stamp: float) -> None:
        free = sorted((f for f in self.followers if f.is_free(stamp)), key=lambda f: (f.last_seen, f.person))
        unclaimed = [view for view in self._current if not any(f.knows(view) for f in self.followers)]
        while free and unclaimed:
            group = best_group(self._room, unclaimed, unclaimed)
            fit, group = fit_group(self._room, group) or (None, group)
            if fit and all(_is_another(group, fit.coordinates[:3], follower) for follower in self.tracked):
                track = free.pop(0)
                # Where one camera stands in for another, its tracks are new, but a lone person is the same.
                same = track.interrupted and len(self.followers) == 1 and not track.knows_any(group)
                track.begin(track.person if same else next(self._ids), fit, group)
            else:
                self._refused = stamp
            unclaimed = [view for view in unclaimed if view not in group]

    def _untangle(self) -> None:
        """Two cameras can pair one person's rays with another's. Those concerned are matched afresh."""
        for follower in self.tracked:
            if len(follower.witnesses) != 2:
                continue
            for anchor, partner in itertools.permutations(follower.witnesses.values()):
                if better := better_partner(self._room, anchor, partner, self._current):
                    for concerned in [f for f in self.followers if f is follower or f.knows(better)]:
                        concerned.trust_only(anchor.camera)
                    return


def _is_another(group: Sequence[View], hips: Floats, tracked: Track3D) -> bool:
    """Whether these views cannot be of that person, as those of a late or moved camera may be."""
    assert tracked.fit
    if any(view.camera in tracked.witnesses for view in group):
        return True
    place = tracked.fit.coordinates[:3]
    if len(group) > 1 and len(tracked.witnesses) > 1:
        return bool(np.linalg.norm(hips - place) > ELBOW_ROOM)
    return not any(_covers(view.lens, place) for view in group)


def _covers(camera: Camera, point: Floats) -> bool:
    """Whether the point is in the picture, taking the lens to have no distortion."""
    *pixel, depth = camera.matrix @ ((point - camera.position) @ camera.rotation)
    return all(0 < at < side * depth for at, side in zip(pixel, camera.size, strict=True))

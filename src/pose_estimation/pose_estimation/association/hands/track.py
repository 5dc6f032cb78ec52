"""One side's hand through time: fitted while it is seen, and eased to rest when it is lost.

The constants were tuned on renders and on the five real clips of `bench/hands.py`.
"""

import math
import statistics
from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.vectors import rigid
from pose_core.solver import Solver
from pose_estimation.association.epipolar import gaps
from pose_estimation.association.track import CURRENT, RESUMES
from pose_estimation.fit.hands.bone_lengths import BoneLengths
from pose_estimation.fit.hands.distance import DistanceFilter
from pose_estimation.fit.hands.hand import HandFit
from pose_estimation.fit.hands.model import FINGERS, REST, SIZES, skeleton
from pose_estimation.fit.hands.view import HandView
from pose_estimation.fit.limb_visibility import EASING

SAME_HAND = 0.05
"""Two cameras see one hand only if their rays pass within so many metres."""
MAX_MISS = 0.014
"""If a view's landmarks miss the fit by so many metres, a fresh start is tried beside it."""
RESTART_INTERVAL = 0.3
"""Seconds between such tries."""
FADE_IN = 0.1
"""Seconds in which a hand that is found again takes over from the one at rest."""
_SIDE_MEMORY = 0.5  # seconds


class HandTrack3D:
    def __init__(self, side: str) -> None:
        self.side, self.solver = side, Solver(skeleton(side))
        self.restart(BoneLengths())

    def restart(self, bones: BoneLengths) -> None:
        self.bones = bones
        self.fit: HandFit | None = None
        self.views: dict[str, HandView] = {}
        """By camera, those that show the hand just now."""
        self.trust = 0.0
        """The share of the way from rest to the last fit: 1 while the hand is seen, and then ever less."""
        self.agreement = 0.0
        """How much it has lately looked like a hand of this side."""
        self._stamp = self._restarted = -math.inf
        self._distance: DistanceFilter | None = None

    def __call__(
        self, views: Sequence[HandView], cameras: Sequence[str], wrist: Floats | None, stamp: float
    ) -> None:
        """Take this hand's views, of those `cameras` that have new pictures. `wrist` (3,) is its body's."""
        seconds, self._stamp = stamp - self._stamp, stamp
        views = sorted(views, key=lambda view: -view.agreement)
        views = [view for view in views if view is views[0] or ray_gap(view, views[0]) < SAME_HAND]
        self.views = {
            name: view
            for name, view in self.views.items()
            if name not in cameras and stamp - view.stamp < CURRENT
        } | {view.camera: view for view in views}
        if views:
            fit = self._fit(views, wrist, stamp)
            if wrist is not None or len(self.views) > 1:
                self._distance = None
            elif self._distance:
                self._distance.update(fit.landmarks, views[0])
            else:
                self._distance = DistanceFilter(fit.landmarks, views[0])
            agreement = sum(view.agreement for view in views) / len(views)
            self.agreement = agreement + math.exp(-seconds / _SIDE_MEMORY) * (self.agreement - agreement)
        if not self.views:
            self.trust *= math.exp(-seconds / EASING)
        else:
            self.trust = 1.0 if wrist is None else min(self.trust + seconds / FADE_IN, 1.0)

    def coordinates(self) -> Floats:
        """Those of the hand at the origin and unturned: its fingers' angles and its sizes."""
        x = REST.copy()
        x[SIZES] = self.bones.sizes
        if self.fit:
            x[FINGERS] += self.trust * (self.fit.coordinates - REST)[FINGERS]
        return x

    def views_from_hand(self) -> Floats:
        """(4, 4) where the wrist was last fitted, and how the palm was turned."""
        assert self.fit
        return rigid(
            self.fit.rotation, self.fit.coordinates[:3] + (self._distance.shift if self._distance else 0)
        )

    def _fit(self, views: Sequence[HandView], wrist: Floats | None, stamp: float) -> HandFit:
        current = list(self.views.values())
        if not self.fit or stamp - self.fit.stamp > RESUMES:
            self.fit, self.agreement = self._start(current, wrist), views[0].agreement
            self._distance = None
            return self.fit
        self.fit.update(views, len(current), wrist, stamp)
        if stamp - self._restarted > RESTART_INTERVAL and (miss := _miss(self.fit, current)) > MAX_MISS:
            self._restarted, fresh = stamp, self._start(current, wrist)
            if _miss(fresh, current) < 0.7 * miss:
                self.fit = fresh
        return self.fit

    def _start(self, views: Sequence[HandView], wrist: Floats | None) -> HandFit:
        return HandFit(self.solver, self.bones, views, max(views, key=lambda view: view.agreement), wrist)


def ray_gap(view: HandView, other: HandView) -> float:
    """The median distance in metres by which two cameras' rays miss each other."""
    return statistics.median(np.abs(gaps(other.origin - view.origin, view.rays, other.rays)).tolist())


def _miss(fit: HandFit, views: Sequence[HandView]) -> float:
    weights = [view.agreement + 0.01 for view in views]
    return statistics.fmean(map(fit.miss, views), weights)

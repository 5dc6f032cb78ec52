"""A 3D track: which views show one person over time, and when their fit starts again."""

from collections.abc import Sequence

from pose_estimation.association.matching import best_group, fit_group
from pose_estimation.fit.context import FitContext
from pose_estimation.fit.person import PersonFit
from pose_estimation.fit.view import View

SAME_PLACE = 0.18
"""A view shows the person if its landmarks lie, on average, within so many metres of the fit.

A true view misses by about 0.04 m, and a neighbour by 0.3 m or more.
"""
CURRENT = 0.12
"""Seconds for which another camera's view still counts as the present: a frame at 10 Hz, and a little."""
RESUMES = 0.3
"""After a longer gap, in seconds, the old motion says nothing and the fit starts again."""
WAIT = 1.0
"""Seconds that a lost person has to come back before somebody else may take their place, under a new id."""
RETRY_PERIOD = 0.5
"""Seconds between tries to join other views to a fit that rests on one, whose distance may be wrong."""


class Track3D:
    """Follows one person. An id passes only through a view's own track, or through views that agree in 3D."""

    def __init__(self, context: FitContext) -> None:
        self.person = -1
        """Their id; -1 until somebody is followed."""
        self._numbers: dict[str, int] = {}
        """By camera, the number of the 2D track that shows them."""
        self.fit: PersonFit | None = None
        self.interrupted = False
        """Whether they were in view when the fit was forgotten, and have not been found since."""
        self.restart(context)

    def restart(self, context: FitContext) -> None:
        """Forget the fit, but not the 2D tracks."""
        self._context = context
        self.interrupted |= bool(self.fit and self.supporting)
        self.fit = None
        self.chosen: list[View] = []
        """The views that the last call fitted."""
        self.supporting: dict[str, View] = {}
        """By camera, the views that show the person just now."""
        self.misses: dict[str, float] = {}
        """For each camera, how far its last view lay from the fit, in metres."""
        self._looked = -float("inf")
        self._doubted = False

    def begin(self, person: int, fit: PersonFit, views: list[View]) -> None:
        """Follow somebody else."""
        self.person, self.fit, self._numbers, self._doubted = person, fit, {}, False
        self._take(views)

    @property
    def last_seen(self) -> float:
        return self.fit.stamp if self.fit else -float("inf")

    def can_predict(self, stamp: float) -> bool:
        """Whether the fit can be carried on to this time."""
        return bool(
            self.fit and stamp - self.fit.stamp < RESUMES and not (self.fit.sides.mistaken or self._doubted)
        )

    def is_free(self, stamp: float) -> bool:
        return stamp - self.last_seen >= WAIT

    def knows(self, view: View) -> bool:
        return self._numbers.get(view.camera) == view.track

    def knows_any(self, views: Sequence[View]) -> bool:
        """Whether any of these views' cameras has shown the person before."""
        return any(view.camera in self._numbers for view in views)

    def disown(self, views: Sequence[View]) -> None:
        """These show somebody else, whatever their tracks once did."""
        for view in filter(self.knows, views):
            del self._numbers[view.camera]

    def trust_only(self, camera: str) -> None:
        """Start again at the next call, from that camera's track."""
        self._numbers = {name: track for name, track in self._numbers.items() if name == camera}
        self._doubted = True

    def expire(self, cameras: Sequence[str], stamp: float) -> None:
        """Drop the supporting views that are old, or whose `cameras` have new images."""
        self.supporting = {
            name: view
            for name, view in self.supporting.items()
            if name not in cameras and stamp - view.stamp < CURRENT
        }

    def __call__(self, views: Sequence[View], stamp: float) -> None:
        """Take the new views that are nobody else's."""
        chosen = []
        if self.fit and self.can_predict(stamp):
            chosen = self._follow(self.fit, views, stamp)
        elif (known := list(filter(self.knows, views))) and (start := self._start(known, views)):
            (self.fit, chosen), self._doubted = start, False
        self._take(chosen)

    def _start(self, seeds: Sequence[View], views: Sequence[View]) -> tuple[PersonFit, list[View]] | None:
        return fit_group(self._context, best_group(self._context, seeds, views))

    def _take(self, views: list[View]) -> None:
        self.chosen = views
        self.interrupted &= not views
        if views and self.fit and self._context.lone_camera:
            self._context.lone_camera.latest = self.fit.coordinates
        self._numbers |= {view.camera: view.track for view in views}
        self.supporting |= {view.camera: view for view in views}

    def _follow(self, fit: PersonFit, views: Sequence[View], stamp: float) -> list[View]:
        misses = dict(zip(views, fit.misses(views), strict=True))
        nearest = {view.camera: view for view in sorted(views, key=misses.__getitem__, reverse=True)}
        self.misses |= {camera: misses[view] for camera, view in nearest.items()}
        chosen = [view for view in nearest.values() if misses[view] < SAME_PLACE]
        if not (self.supporting or any(map(self.knows, chosen))):
            # Nobody vouches for these. If a view still has the person, it is the fit that went astray.
            chosen = list(filter(self.knows, views))[:1]
        if chosen:
            fit.update(chosen, stamp)
        supporting = [*self.supporting.values(), *chosen]
        strangers = [view for view in views if view not in chosen]
        elsewhere = [
            view for view in strangers if len(supporting) == 1 and view.camera != supporting[0].camera
        ]
        if elsewhere and stamp - self._looked > RETRY_PERIOD:
            self._looked = stamp
            joint, group = self._start(supporting, elsewhere) or (fit, supporting)
            tolerance = 0.08 if fit.seen_whole > WAIT else 0.5
            if len(group) > 1 and abs(joint.height / fit.height - 1) < tolerance:
                self.fit = joint
                return group
        if supporting:
            self.disown(strangers)  # whoever those views follow now, it is not the person
        return chosen

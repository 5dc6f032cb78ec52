"""Self-calibration beside live tracking: makes a rig from the person, and puts a bumped camera right."""

import logging
import math
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import replace

from pose_core.cameras.camera import Camera
from pose_core.errors import PoseError
from pose_core.landmarks import Landmarks
from pose_core.rig import Rig
from pose_estimation.extrinsics.correction import relocated_rig
from pose_estimation.extrinsics.from_people import PeopleCalibration, place_cameras
from pose_estimation.extrinsics.moments import Clips
from pose_estimation.fusion import Fusion
from pose_estimation.settings import SceneSettings
from pose_estimation.sync.clip_alignment import ROUGHLY, restamped
from pose_estimation.sync.clock_map import ClockMap
from pose_estimation.sync.discontinuity import REWIND
from pose_estimation.sync.offset_choice import Hint, choose_offset
from pose_estimation.sync.trajectories import Trajectories

WINDOW = 20.0
"""Seconds of landmarks that are kept."""
RETRY = 3.0
"""Seconds between attempts. Each takes about half a second of one core, for two cameras."""
IMPROVEMENTS = (10.0, 10.0, 20.0)
"""Seconds from a rig's first estimate to each further one, by when the person has shown more."""
WARM_UP = 0.4
"""Seconds of past views with which a new rig's fit starts."""
BETTER = 0.7
"""A further estimate replaces the rig if it has at most this share of its uncertainty."""

log = logging.getLogger(__name__)


class LiveCalibration:
    """Call `add` with each view, on the thread that calls the `fusion`. The `worker` does the solving.

    It leaves alone a rig that came from elsewhere, as from tags, until one of its cameras is bumped.
    """

    def __init__(self, fusion: Fusion, cameras: Sequence[str], worker: Executor) -> None:
        self.status = ""
        """What the person must do; empty when all is well. Changes are logged."""
        self.calibration: PeopleCalibration | None = None
        self._fusion, self._worker = fusion, worker
        self._views: dict[str, deque[Landmarks]] = {name: deque() for name in cameras}
        self._job: Future[PeopleCalibration] | Future[Rig] | None = None
        self._state: tuple[Rig | None, frozenset[str]] = fusion.cameras.rig, frozenset()
        """The rig and its bumped cameras, which the views and the job are about."""
        given = fusion.cameras.rig.cameras if fusion.cameras.rig else ()
        self._stated_delays = {camera.name: camera.delay for camera in given}
        """A delay that is found belongs to one connection, so only these stay in a rig that may be saved."""
        self._last_try = math.inf
        self._improvements: list[float] = []
        self._height = 0.0
        """The person's, as measured before the bump."""

    def add(self, view: Landmarks) -> Rig | None:
        """Returns the new rig, if the fusion has just been given one. The poses' world stays as it was."""
        if len(self._views) < 2:
            return None
        rig = self._fusion.cameras.rig
        bumped = frozenset(name for name, health in self._fusion.health.items() if health.bumped)
        views = self._views[view.camera]
        if (rig, bumped) != self._state or (views and view.stamp < views[-1].stamp - REWIND):
            self._restart(rig, bumped)
        if rig and not bumped:
            self._height = next((fit.height for fit in self._fusion.fits.values()), self._height)
            if not self._improvements:
                return None
        if not views or view.stamp > views[-1].stamp:
            views.append(view)
        while views[0].stamp < view.stamp - WINDOW:
            views.popleft()

        self._last_try = min(self._last_try, view.stamp)
        wait = self._improvements[0] if self._improvements else RETRY
        if not self._job and view.stamp > self._last_try + wait:
            self._last_try, self._job = view.stamp, self._submit(rig, bumped)
        if not (self._job and self._job.done()):
            return None
        job, self._job, was_improving = self._job, None, bool(self._improvements)
        del self._improvements[:1]
        try:
            return self._adopt(job.result(), rig)
        except PoseError as error:
            if not was_improving and str(error) != self.status:
                self.status = str(error)
                log.info("%s", error)
            return None

    def _restart(self, rig: Rig | None, bumped: frozenset[str]) -> None:
        self._state, self._job, self._last_try = (rig, bumped), None, math.inf
        self._improvements, self.status = [], ""
        for views in self._views.values():
            views.clear()

    def _submit(self, rig: Rig | None, bumped: Collection[str]) -> Future[PeopleCalibration] | Future[Rig]:
        clips, settings = {name: list(views) for name, views in self._views.items()}, self._fusion.settings
        if not (rig and bumped):
            return self._worker.submit(_place, clips, settings, list(self._fusion.cameras.lenses.values()))
        health = self._fusion.health
        known = SceneSettings(
            height=self._height if 0.5 < self._height < 2.5 else 0.0,
            mirror=tuple(name for name in clips if health[name].mirrored),
        )
        rig = _with_delays(rig, {name: each.delay for name, each in health.items()})
        return self._worker.submit(relocated_rig, rig, clips, known, bumped)

    def _adopt(self, result: PeopleCalibration | Rig, before: Rig | None) -> Rig | None:
        if isinstance(result, Rig):
            rig = result
        elif before and result.rig.uncertainty > BETTER * before.uncertainty:
            return None
        else:
            rig, self.calibration = result.rig, replace(result, rig=_with_delays(result.rig, {}))
            if not before:
                self._improvements = list(IMPROVEMENTS)
                log.info("%s\nAll %d cameras are tracking.", result.report(), len(rig.cameras))
        self._fusion.set_rig(rig, keep_world=True)
        self._state, self.status = (rig, frozenset()), ""
        self._warm_up()
        return _with_delays(rig, self._stated_delays)

    def _warm_up(self) -> None:
        """A fit's first poses are its worst. So the new one starts in the past, and is aligned later."""
        *views, newest = sorted((v for own in self._views.values() for v in own), key=lambda v: v.stamp)
        self._fusion.anchor.is_catching_up = True
        for view in views:
            if view.stamp > newest.stamp - WARM_UP:
                self._fusion([view])


def _with_delays(rig: Rig, delays: Mapping[str, float]) -> Rig:
    return replace(rig, cameras=tuple(replace(c, delay=delays.get(c.name, 0.0)) for c in rig.cameras))


def _place(clips: Clips, settings: SceneSettings, lenses: Sequence[Camera]) -> PeopleCalibration:
    """Live cameras share a clock, but each has a latency of its own, which the motion shows."""
    delays = {}
    if all(any(view.people for view in clip) for clip in clips.values()):
        since_start, (first, *others) = ClockMap(-min(clip[0].stamp for clip in clips.values())), clips
        clips = {name: restamped(clip, since_start) for name, clip in clips.items()}
        reference, hint = Trajectories.of(clips[first]), Hint(0.0, ROUGHLY, 0.0, "", binding=True)
        for name in others:
            if clock := choose_offset(reference, Trajectories.of(clips[name]), [hint]).clock:
                clips[name], delays[name] = restamped(clips[name], clock), -clock.offset
    calibration = place_cameras(clips, settings, lenses)
    return replace(calibration, rig=_with_delays(calibration.rig, delays))

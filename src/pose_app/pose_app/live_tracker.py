"""The stages between live frames and poses. Each works on the newest input, so delay never builds up."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial, reduce
from time import monotonic

from pose_app.inputs import make_fusion
from pose_app.options import Options
from pose_app.summary import OnPoses
from pose_capture.calibration.keeper import RigKeeper
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.sources import Source
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.live.newest import Newest
from pose_core.pose import Poses
from pose_core.rig import Rig
from pose_estimation.landmarker import make_live_landmarker
from pose_estimation.live_calibration import LiveCalibration
from pose_estimation.live_fusion import LiveFusion
from pose_estimation.node_settings import SilenceSettings
from pose_estimation.settings import FusionSettings, LandmarkSettings

log = logging.getLogger(__name__)

CALIBRATION_PERIOD = 0.2
"""Seconds between steps of the calibration, which asks to be called a few times a second."""


class LiveTracker:
    """Landmarks on a thread for each camera, the fit on another, and the rig's upkeep on a third."""

    def __init__(self, sources: Sequence[Source], rig: Rig | None, options: Options) -> None:
        self._rig = rig
        self.failed = threading.Event()
        """Set when a stage has raised; `running` raises the same at its end."""
        names = [source.name for source in sources]
        search = options.of(LandmarkSettings)
        search.check_cameras(len(names))
        self.fusion = make_fusion(sources, rig, options.of(FusionSettings), search)
        self._live = LiveFusion(self.fusion, names, SilenceSettings().timeout)
        self._landmarkers = {name: make_live_landmarker(search, len(names)) for name in names}
        self._keeper = RigKeeper(options.of(CalibrationSettings), names, rig) if len(names) > 1 else None
        self._solver = ThreadPoolExecutor(1)
        self._from_people = LiveCalibration(self.fusion, names, self._solver)
        self._frames: dict[str, Newest[Frame]] = {name: Newest() for name in names}
        self._views: Newest[Landmarks] = Newest()
        self._new_rigs: Newest[Rig] = Newest()
        self._stop = threading.Event()

    @property
    def rig(self) -> Rig | None:
        """The rig in the poses' world. It changes when cameras calibrate themselves or are put right."""
        return self._rig and self.fusion.anchor.rig_in_recording(self._rig)

    @property
    def paired_rig(self) -> Rig | None:
        """The same rig with just these sources' cameras, under their names."""
        rig = self.fusion.cameras.rig
        return rig and self.fusion.anchor.rig_in_recording(rig)

    def offer(self, frame: Frame) -> None:
        """From any thread; returns at once."""
        self._frames[frame.camera].put(frame)
        if self._keeper:
            self._keeper.offer(frame)

    @contextmanager
    def running(self, on_view: Callable[[Frame, Landmarks], object], on_poses: OnPoses) -> Iterator[None]:
        """At the block's end, the frames on their way are still tracked."""
        stages = [partial(self._fuse, on_poses), partial(self._keep_rig)]
        stages += [partial(self._detect, name, on_view) for name in self._frames]
        with self._solver, ThreadPoolExecutor(len(stages)) as pool:
            jobs = [pool.submit(stage) for stage in stages]
            for job in jobs:
                job.add_done_callback(lambda job: self.failed.set() if job.exception() else None)
            try:
                yield
            finally:
                self._stop.set()
                for frames in self._frames.values():
                    frames.close()
                for job in jobs[1:]:
                    job.exception()  # waits for it
                self._views.close()
        for job in jobs:
            job.result()

    def _detect(self, camera: str, on_view: Callable[[Frame, Landmarks], object]) -> None:
        for frame in self._frames[camera]:
            landmarks = self._landmarkers[camera](frame)
            self._views.put(landmarks, camera)
            on_view(frame, landmarks)

    def _fuse(self, on_poses: OnPoses) -> None:
        for poses in filter(None, self._results()):
            on_poses(poses)
            for name, health in self.fusion.health.items():
                if health.bumped and self._keeper:
                    self._keeper.suspect(name)

    def _results(self) -> Iterator[Poses | None]:
        """Carries new rigs, views and the time to the live policy."""
        while True:
            due = self._live.due
            view = self._views.take(None if due is None else max(due - monotonic(), 0))
            if rig := self._new_rigs.take(0):
                self._rig = rig
                self.fusion.set_rig(rig.paired(list(self._frames)), keep_world=True)
            if view and (rig := self._from_people.add(view)):
                self._keep(rig)
            if view:
                yield self._live.add(view, monotonic())
            elif self._views.closed:
                yield self._live.flush()
                return
            else:
                yield self._live.tick(monotonic())

    def _keep(self, rig: Rig) -> None:
        """Takes a rig from the person. One that was given keeps its names and its other cameras."""
        if self._keeper and self._keeper.rig:
            rig = self._keeper.rig = reduce(Rig.updated, rig.cameras, self._keeper.rig)
        self._rig = rig

    def _keep_rig(self) -> None:
        while self._keeper and not self._stop.wait(CALIBRATION_PERIOD):
            if rig := self._keeper.step():
                if self._rig is None or self._rig.method.startswith("people"):
                    log.info("Calibrated from the tags. All %d cameras are tracking.", len(rig.cameras))
                self._new_rigs.put(rig)

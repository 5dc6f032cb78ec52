"""The stages between live frames and poses. Each works on the newest input, so delay never builds up."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from pose_app.inputs import make_fusion
from pose_app.options import Options
from pose_app.summary import OnPoses
from pose_capture.calibration.keeper import RigKeeper
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.sources import Source
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.live.newest import Newest
from pose_core.rig import Rig
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings
from pose_estimation.sync.synchronizer import ApproximateTimeSynchronizer, OneCamera

log = logging.getLogger(__name__)

CALIBRATION_PERIOD = 0.2


class LiveTracker:
    """Landmarks on a thread for each camera, the fit on another, and the rig's upkeep on a third."""

    def __init__(self, sources: Sequence[Source], rig: Rig | None, options: Options) -> None:
        self.rig = rig
        """The one in use. It changes when the cameras calibrate themselves, or a bumped one is put right."""
        self.failed = threading.Event()
        """Set when a stage has raised; `running` raises the same at its end."""
        names = [source.name for source in sources]
        options.of(LandmarkSettings).check_cameras(len(names))
        self._fusion = make_fusion(
            sources, rig, options.of(FusionSettings), options.of(LandmarkSettings).hands
        )
        self.paired_rig = rig and rig.paired(names)
        """Just these sources' cameras, under their names."""
        self._fitting = threading.Lock()
        self._landmarkers = {
            name: make_landmarker(options.of(LandmarkSettings), len(names)) for name in names
        }
        self._keeper = RigKeeper(options.of(CalibrationSettings), names, rig) if len(names) > 1 else None
        self._frames: dict[str, Newest[Frame]] = {name: Newest() for name in names}
        self._views: Newest[Landmarks] = Newest()
        self._stop = threading.Event()
        self._one_camera = OneCamera(names, on_change=self._fusion.reset)

    def offer(self, frame: Frame) -> None:
        """From any thread; returns at once."""
        self._frames[frame.camera].put(frame)
        if self._keeper:
            self._keeper.offer(frame)

    @contextmanager
    def running(self, on_view: Callable[[Frame, Landmarks], object], on_poses: OnPoses) -> Iterator[None]:
        """At the block's end, the frames on their way are still tracked."""
        stages = [partial(self._fit, on_poses), partial(self._keep_rig)]
        stages += [partial(self._find, name, on_view) for name in self._frames]
        with ThreadPoolExecutor(len(stages)) as pool:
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

    def _find(self, camera: str, on_view: Callable[[Frame, Landmarks], object]) -> None:
        for frame in self._frames[camera]:
            landmarks = self._landmarkers[camera](frame)
            self._views.put(landmarks, camera)
            on_view(frame, landmarks)

    def _fit(self, on_poses: OnPoses) -> None:
        latest = float("-inf")
        for views in self._groups():
            with self._fitting:
                views = views if self.rig else self._one_camera(views, time.monotonic())
                bodies = self._fusion(views) if views else None
                bumped = [name for name, health in self._fusion.health.items() if health.bumped]
            # A late camera's views inform the fit, but make no new moment.
            if bodies and bodies.stamp > latest:
                latest = bodies.stamp
                on_poses(bodies)
            if self._keeper:
                for name in bumped:
                    self._keeper.suspect(name)

    def _groups(self) -> Iterator[list[Landmarks]]:
        grouper = ApproximateTimeSynchronizer()
        while True:
            view = self._views.take(grouper.due and max(grouper.due - time.monotonic(), 0))
            if group := grouper.add(view, time.monotonic()) if view else grouper.flush():
                yield group
            elif view is None and self._views.closed:
                return

    def _keep_rig(self) -> None:
        while self._keeper and not self._stop.wait(CALIBRATION_PERIOD):
            if rig := self._keeper.step():
                if self.rig is None:
                    log.info("Calibrated from the tags. All %d cameras are tracking.", len(rig.cameras))
                with self._fitting:
                    self.rig, self.paired_rig = rig, rig.paired(list(self._frames))
                    self._fusion.set_rig(self.paired_rig)

"""Online calibration beside live tracking: makes a rig if there is none, and relocalises bumped cameras."""

import logging
import re
from collections.abc import Sequence
from math import inf

from pose_capture.calibration.bump_monitor import BumpMonitor
from pose_capture.calibration.calibrator import Calibrator
from pose_capture.calibration.needs import Needs
from pose_capture.calibration.result import Calibration
from pose_capture.calibration.settings import CalibrationSettings
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.live.newest import Newest
from pose_core.rig import Rig

FIRST_TRY, RETRY = 2.0, 4.0
"""Seconds of pictures before the first attempt to solve, and between attempts."""

log = logging.getLogger(__name__)


class RigKeeper:
    """Any thread may `offer`, `suspect` and `restart`; one thread calls `step`, a few times a second."""

    def __init__(self, settings: CalibrationSettings, cameras: Sequence[str], rig: Rig | None = None) -> None:
        self.rig = rig
        """The latest rig. It keeps any cameras that are not in use."""
        self.calibration: Calibration | None = None
        self.status = ""
        """What is missing; empty when all is well. Changes are logged."""
        self._settings, self._cameras = settings, tuple(cameras)
        self._calibrator = None if rig else Calibrator(settings, cameras)
        self._frames: Newest[Frame] = Newest()
        self._needs: tuple[Needs, ...] = tuple(Needs(name) for name in cameras)
        self._next_try = inf
        self._restarting = False
        self._bumps = BumpMonitor(cameras)

    def offer(self, frame: Frame) -> None:
        """Returns at once. Only each camera's newest frame is kept."""
        if frame.camera in self._cameras:
            self._frames.put(frame, frame.camera)

    def suspect(self, camera: str) -> None:
        """Check this camera's tags at once, because something else suggests that it was bumped."""
        self._bumps.suspects.add(camera)

    def restart(self, settings: CalibrationSettings | None = None) -> None:
        """Calibrate anew. The present rig holds until that succeeds."""
        self._settings, self._restarting = settings or self._settings, True

    @property
    def calibrating(self) -> bool:
        return self._restarting or self._calibrator is not None

    def needs(self) -> tuple[Needs, ...]:
        """What each camera saw at the last step."""
        return self._needs if self._calibrator else self._bumps.last_seen or self._needs

    def step(self) -> Rig | None:
        """Work on the frames offered since the last call. Returns the rig if it has changed."""
        if self._restarting:
            self._calibrator = Calibrator(self._settings, self._cameras)
            self._restarting, self._next_try = False, inf
        frames, before = self._frames.take_all(0), self.rig
        if frames and self._calibrator:
            self._calibrate(self._calibrator, frames)
        elif frames and self.rig:
            for frame in frames:
                self.rig = self._bumps.check(frame, self.rig, self._settings.tolerance)
            self._set_status("\n".join(self._bumps.troubles.values()))
        return None if self.rig is before else self.rig

    def _calibrate(self, calibrator: Calibrator, frames: Sequence[Frame]) -> None:
        now = max(frame.stamp for frame in frames)
        try:
            for frame in frames:
                calibrator.add(frame)
        except PoseError as error:
            self._set_status(str(error))
            self.restart()
            return
        self._needs = calibrator.needs()
        unmet = [str(each) for each in self._needs if each.advice]
        if unmet or self._next_try > now + RETRY:
            self._next_try = now + FIRST_TRY
            self._set_status("\n".join(unmet) or "Calibrating.")
        elif now >= self._next_try:
            self._next_try = now + RETRY
            try:
                self.calibration = calibrator.solve()
            except PoseError as error:
                self._set_status(str(error))
                return
            self.rig, self._calibrator = self.calibration.rig, None
            self._bumps = BumpMonitor(self._cameras)
            self._set_status("")

    def _set_status(self, status: str) -> None:
        # Figures differ a little at each attempt, which is no news.
        if status and _without_figures(status) != _without_figures(self.status):
            log.info("%s", status)
        self.status = status


def _without_figures(text: str) -> str:
    return re.sub(r"\d+\.\d+", "", text)

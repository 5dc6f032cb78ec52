"""The calibrator node: finds the rig from tags or a board, publishes it, and puts a bumped camera right."""

import logging
import time
from dataclasses import replace
from pathlib import Path

from std_srvs.srv import Trigger

from pose_capture.calibration.bump_monitor import CHECK_PERIOD
from pose_capture.calibration.calibrator import Calibrator
from pose_capture.calibration.keeper import RigKeeper
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.node_settings import RigOutputSettings
from pose_core.frame import Frame
from pose_core.io.image_files import png
from pose_core.io.output_files import OutputFile, check_rig_output
from pose_core.rig import Rig, read_rig, write_rig
from pose_ros.codecs.messages import Message
from pose_ros.names import namespace
from pose_ros.nodes.camera_topics import ImageSubscriber
from pose_ros.nodes.diagnostics import Diagnostics, Status, subscribe_to_bumps
from pose_ros.nodes.parameters import LiveSettings, declare
from pose_ros.nodes.rig_topics import RigPublisher
from pose_ros.nodes.stage_node import StageNode
from pose_ros.settings import CameraListSettings, FrameSettings, RigSettings, TransportSettings

log = logging.getLogger(__name__)


class CalibratorNode(StageNode):
    def __init__(self) -> None:
        super().__init__("calibrator")
        self._cameras, path = declare(self, CameraListSettings).cameras, declare(self, RigSettings).rig
        self._output = declare(self, RigOutputSettings).output
        if self._output:
            check_rig_output(Path(self._output))
        transport = declare(self, TransportSettings).transport
        rig = read_rig(Path(path)) if path else None
        self._settings = LiveSettings(self, CalibrationSettings, self._checked, self._on_settings)
        self._keeper = RigKeeper(self._settings.value, self._cameras, rig)
        self._reported = self._keeper.calibration
        self._sizes: dict[str, tuple[int, int]] = {}
        self._watchful_until = 0.0

        self._publisher = RigPublisher(self, self._cameras, declare(self, FrameSettings))
        self._listeners = {
            camera: ImageSubscriber(
                self, f"{namespace(camera)}/image_raw", camera, transport, self._on_frame, needed=not rig
            )
            for camera in self._cameras
        }
        subscribe_to_bumps(self, self._cameras, self._on_bump)
        self.create_timer(0.2, self._step)
        self._diagnostics = Diagnostics(self, wanted=lambda: self._keeper.calibrating, own=self._status)
        self.create_service(Trigger, "~/recalibrate", self._on_recalibrate)
        self._publish()

    def _checked(self, settings: CalibrationSettings) -> CalibrationSettings:
        Calibrator(settings, self._cameras)  # reads the board's and the lenses' files
        return settings

    def _on_settings(self, settings: CalibrationSettings) -> None:
        if self._keeper.calibrating:  # a rig in use is replaced only on request
            self._keeper.restart(settings)

    def _on_recalibrate(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._keeper.restart(self._settings.value)
        response.success = True
        response.message = (
            "Calibrating. The present rig holds until that succeeds; /diagnostics says what is missing."
        )
        return response

    def _status(self) -> Status:
        keeper = self._keeper
        trouble = keeper.status or "Calibrating." * keeper.calibrating
        return Status({"calibrated": keeper.rig is not None, "calibrating": keeper.calibrating}, trouble)

    def _on_frame(self, frame: Frame, _: Message) -> None:
        self._keeper.offer(frame)
        self._diagnostics.count(frame.stamp)
        if self._sizes.get(frame.camera) != frame.picture.size:
            self._sizes[frame.camera] = frame.picture.size
            self._publish()
        if not self._keeper.calibrating and time.monotonic() > self._watchful_until:
            self._listeners[frame.camera].rest(CHECK_PERIOD)  # all is well, and a glance now and then will do

    def _on_bump(self, camera: str) -> None:
        self._keeper.suspect(camera)
        self._watchful_until = time.monotonic() + CHECK_PERIOD

    def _step(self) -> None:
        if rig := self._keeper.step():
            self._publish()
            self._save(rig)

    def _publish(self) -> None:
        """With each lens fitted to the size of the pictures that its camera really sends."""
        if self._keeper.rig:
            rig = self._keeper.rig.paired(self._cameras)
            cameras = (rig.camera(c.name, self._sizes.get(c.name, c.size)) for c in rig.cameras)
            self._publisher.publish(replace(rig, cameras=tuple(cameras)))

    def _save(self, rig: Rig) -> None:
        if self._output:
            kept = write_rig(rig, Path(self._output))
            log.info(
                "Wrote %s.%s", Path(self._output).resolve(), f" The earlier rig is {kept}." if kept else ""
            )
        if (calibration := self._keeper.calibration) and calibration is not self._reported:
            self._reported = calibration
            log.info("Calibrated.\n%s", calibration.report())
            if self._output:
                with OutputFile(Path(f"{self._output}.png"), beside=Path(self._output)).writing() as draft:
                    draft.write_bytes(png(calibration.picture()))

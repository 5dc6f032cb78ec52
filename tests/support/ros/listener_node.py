"""A node that logs what `ImageSubscriber` hears, and takes a secret parameter. It loads no heavy stage."""

import logging

from pose_capture.node_settings import CameraSettings
from pose_capture.sources import redact
from pose_estimation.settings import FusionSettings
from pose_ros.nodes.camera_topics import ImageSubscriber
from pose_ros.nodes.depth_topics import DepthSubscriber
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import StageNode

log = logging.getLogger(__name__)


class Listener(StageNode):
    def __init__(self):
        super().__init__("listener")
        declare(self, FusionSettings)
        declare(self, CameraSettings, public=redact)
        ImageSubscriber(
            self, "image_raw", self.camera, "auto", DepthSubscriber(self, "image_raw", self.on_frame)
        )

    def on_frame(self, frame, header):
        log.info("%s from %s", type(frame.picture).__name__, header.frame_id)
        if frame.depth:
            log.info("%g m away", frame.depth.values.max() * frame.depth.unit)

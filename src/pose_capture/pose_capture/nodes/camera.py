"""The camera node: a webcam, a stream or a video file, as pictures on a topic."""

import logging
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

from pose_capture.node_settings import SOURCE_VARIABLE, CameraSettings, InStepSettings, PlaybackSettings
from pose_capture.nodes.in_step import in_step, thinned
from pose_capture.settings import SourceSettings
from pose_capture.sources import Source, open_source, redact
from pose_core.frame import Frame
from pose_ros.nodes.camera_topics import ImagePublisher
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import StageNode

log = logging.getLogger(__name__)


class CameraNode(StageNode):
    def __init__(self) -> None:
        super().__init__("camera")
        spec = declare(self, CameraSettings, public=redact).source
        settings, timing = declare(self, SourceSettings), declare(self, InStepSettings)
        playback = declare(self, PlaybackSettings)
        self._pictures = ImagePublisher(self)
        self._stop = Event()

        source = open_source(os.environ.get(SOURCE_VARIABLE) or spec, settings, self.camera)
        frames = source.frames() if source.live else self._clip(source, playback, timing)

        # Sources block, so they have a thread. Closing goes backwards: stop, wake the source, join.
        work = self.resources.enter_context(ThreadPoolExecutor(1)).submit(self._play, frames)
        if source.live:
            self.resources.callback(source.close)
        self.resources.callback(self._stop.set)
        self.create_timer(0.5, lambda: work.done() and work.result())  # raises what the thread raised

    def _clip(self, clip: Source, playback: PlaybackSettings, timing: InStepSettings) -> Iterator[Frame]:
        def frames_from(position: float) -> Iterator[Frame]:
            return thinned(clip.frames(position), playback.max_rate)

        longest = max([clip.duration or 0.0, *map(_duration, timing.in_step_with)])
        return in_step(
            frames_from, timing.start or time.time(), longest if playback.loop else None, self._stop
        )

    def _play(self, frames: Iterator[Frame]) -> None:
        for frame in frames:
            self._pictures.publish(frame)
        if not self._stop.is_set():
            log.info("The video has ended.")


def _duration(path: str) -> float:
    with closing(open_source(path, SourceSettings())) as clip:
        return clip.duration or 0.0

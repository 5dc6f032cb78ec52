"""The camera node: publishes the images of a webcam, a stream, a video file or numbered pictures."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from dataclasses import replace

from pose_capture.node_settings import SOURCE_VARIABLE, CameraSettings, InStepSettings, PlaybackSettings
from pose_capture.nodes.in_step import in_step, thinned
from pose_capture.nodes.playback_clock import PlaybackClock
from pose_capture.settings import SourceSettings
from pose_capture.sources import Source, open_source, redact
from pose_core.frame import Frame
from pose_ros.nodes.camera_topics import ImagePublisher
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import STEADY_CLOCK, StageNode

log = logging.getLogger(__name__)


class CameraNode(StageNode):
    def __init__(self) -> None:
        super().__init__("camera")
        spec = declare(self, CameraSettings, public=redact).source
        settings, timing = declare(self, SourceSettings), declare(self, InStepSettings)
        playback = declare(self, PlaybackSettings)
        self._images = ImagePublisher(self)
        self._playback = PlaybackClock(lambda: self.now() if self.get_clock().ros_time_is_active else None)

        source = open_source(self.environment.get(SOURCE_VARIABLE) or spec, settings, self.camera)
        if source.live:
            frames = self._live(source)
        else:
            longest = max(
                [source.duration or 0.0, *(_duration(each, settings) for each in timing.in_step_with)]
            )
            frames = self._clip(source, timing.start, longest if playback.loop else None, playback.max_rate)

        # Sources block, so they have a thread. Closing goes backwards: stop, wake the source, join.
        thread = self.resources.enter_context(ThreadPoolExecutor(1))
        work = thread.submit(copy_context().run, self._publish, frames)  # the context names the log
        if source.live:
            self.resources.callback(source.close)
        self.resources.callback(self._playback.stopped.set)
        # The timer raises what the thread raised.
        self.create_timer(0.5, lambda: work.done() and work.result(), clock=STEADY_CLOCK)

    def _live(self, camera: Source) -> Iterator[Frame]:
        """Under `use_sim_time`, frames get the simulated time, and none passes while that stands still."""
        latest = 0.0
        for frame in camera.frames():
            if not self._playback.simulated:
                yield frame
            elif (now := self._playback.now()) != latest:
                latest = now
                yield replace(frame, stamp=now)

    def _clip(self, clip: Source, start: float, period: float | None, max_rate: float) -> Iterator[Frame]:
        start = self._playback.from_system_time(start)
        yield from in_step(lambda at: thinned(clip.frames(at), max_rate), start, period, self._playback)

    def _publish(self, frames: Iterator[Frame]) -> None:
        for frame in frames:
            self._images.publish(replace(frame, stamp=self._playback.to_ros_time(frame.stamp)))
        if not self._playback.stopped.is_set():
            log.info("The video has ended.")


def _duration(spec: str, settings: SourceSettings) -> float:
    with closing(open_source(spec, settings)) as clip:
        return clip.duration or 0.0

"""Where frames come from: webcams, network streams, video files and numbered images.

Launch files import this with no PyAV or OpenCV at hand, so those are imported on opening a source.
"""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from pose_capture.settings import SourceSettings
from pose_capture.sources.devices import list_webcams, webcam_device
from pose_capture.sources.names import source_names
from pose_capture.sources.numbered_files import is_sequence
from pose_capture.sources.urls import is_url, redact
from pose_core import clock
from pose_core.io.files import as_path

if TYPE_CHECKING:
    from pose_core.frame import Frame

__all__ = [
    "Source",
    "SourceSettings",
    "is_recording",
    "list_webcams",
    "open_source",
    "paced",
    "redact",
    "source_names",
]


class Source(Protocol):
    name: str
    """The camera's name, by which a rig knows it."""
    live: bool
    duration: float | None
    """Seconds, as far as a file's header knows."""

    def frames(self, start: float = 0.0) -> Iterator["Frame"]:
        """A file gives every frame from `start` seconds on, anew at each call; its first is stamped zero.

        A live source gives its newest frame each time, until it is closed.
        """

    def close(self) -> None:
        """May be called from any thread, and more than once."""


def open_source(spec: str, settings: SourceSettings, name: str | None = None) -> Source:
    """Open a webcam (number, path or stable id), a URL, a video file, or a folder or pattern of images.

    Raises PoseError if it cannot.
    """
    from pose_capture.sources.live import LiveSource

    name = name or source_names([spec])[0]
    if is_url(spec):
        from pose_capture.sources.stream import Stream

        return LiveSource(name, Stream(spec).pictures)
    if device := webcam_device(spec):
        from pose_capture.sources.webcam import Webcam

        return LiveSource(name, Webcam(device, settings).pictures)
    if is_sequence(as_path(spec)):
        from pose_capture.sources.image_sequence import ImageSequence

        return ImageSequence(as_path(spec), name, settings.fps)

    from pose_capture.sources.video_file import VideoFile

    return VideoFile(as_path(spec), name)


def is_recording(spec: str) -> bool:
    """Whether it names a video file or numbered images."""
    return not (is_url(spec) or webcam_device(spec)) and (
        is_sequence(as_path(spec)) or as_path(spec).is_file()
    )


def paced(frames: Iterable["Frame"], start: float | None = None) -> Iterator["Frame"]:
    """Play a file's frames as a camera would give them: at their own pace, stamped on `pose_core.clock`.

    Clips that are given the same `start`, which is when their stamp zero plays, stay in step.
    """
    for frame in frames:
        if start is None:
            start = clock.now() - frame.stamp
        time.sleep(max(0.0, start + frame.stamp - clock.now()))
        yield replace(frame, stamp=start + frame.stamp)

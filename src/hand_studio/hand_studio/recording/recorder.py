"""Films a motion at exact time steps. One thread draws a frame while another writes the one before."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from hand_studio.animation import Motion, interpolate
from hand_studio.drawing.renderer import Renderer
from hand_studio.recording import names
from hand_studio.recording.looks import look_at_frame
from hand_studio.recording.writer import RecordingWriter, RenderedView
from hand_studio.settings import MAX_FRAMES, RecordSettings
from hand_studio.space import FRONT, OrbitAngles, rest_pose, studio_camera
from pose_core.errors import PoseError
from pose_core.hand_pose import HandPose
from pose_core.values import checked

LEAD_IN = 0.5
"""Seconds from the rest pose to a motion's start."""
USUAL_FRAMES = 90


class Recorder:
    """Call `step` until it returns False, then `close`. Closing sooner keeps the frames made so far."""

    def __init__(
        self,
        base: Path,
        motion: Motion,
        settings: RecordSettings,
        frames: int | None = None,
        orbit_angles: OrbitAngles = FRONT,
    ) -> None:
        """With no number of `frames`, a motion that has an end is filmed to it."""
        self._base, self._motion, self._settings, self._orbit_angles = base, motion, settings, orbit_angles
        self._lead_in = LEAD_IN if settings.from_rest else 0.0
        if frames is None:
            end = None if motion.duration is None else self._lead_in + motion.duration
            frames = USUAL_FRAMES if end is None else math.ceil(round(end * settings.fps, 6)) + 1
        self.frames, self.drawn = checked("frames", frames, int, within=(1, MAX_FRAMES)), 0
        if not settings.overwrite and (earlier := names.existing(base)):
            raise PoseError(
                f"A recording named {base} exists ({min(earlier).name}). "
                "Choose another name, or replace it with --overwrite."
            )
        self._renderer, self._writer = Renderer(), RecordingWriter(base, settings)
        # Signals reach only the main thread, so no interrupt can cut a frame's writing short.
        self._thread = ThreadPoolExecutor(1, "hand-recorder")
        self._writing: Future[None] | None = None

    @property
    def written(self) -> int:
        return self._writer.frames

    def summary(self) -> str:
        of_all = f" of {self.frames}" if self.written < self.frames else ""
        cameras = ", ".join(map(str, self._settings.camera_numbers()))
        return f"Wrote {self.written}{of_all} frames to {self._base}.*, from cameras {cameras}."

    def _pose_at(self, time: float) -> HandPose:
        pose = self._motion.pose_at(max(time - self._lead_in, 0))
        if time >= self._lead_in:
            return pose
        return replace(
            pose, values=interpolate(rest_pose(self._motion.hand).values, pose.values, time / self._lead_in)
        )

    def step(self) -> bool:
        """Film one frame with every camera. Returns whether there is more to do."""
        settings, time = self._settings, self.drawn / self._settings.fps
        posed, look = self._renderer.show(self._pose_at(time)), look_at_frame(settings, self.drawn)
        orbit_angles = self._orbit_angles.turned(math.radians(settings.orbit) * time)
        views = []
        for number in settings.camera_numbers():
            camera = studio_camera(number, settings.image_size(), settings.zoom, orbit_angles)
            labels = self._renderer.labels(camera, look) if settings.masks or settings.depth else None
            views.append(RenderedView(number, camera, self._renderer.image(camera, look), labels))
        if self._failure():
            return False
        self._writing = self._thread.submit(self._writer.add, posed, views)
        self.drawn += 1
        return self.drawn < self.frames

    def close(self) -> None:
        """Raises if any frame could not be written."""
        self._renderer.close()
        with self._thread:
            failure = self._thread.submit(self._finish).result()
        if isinstance(failure, OSError):
            kept = f"The first {self.written} frames are whole, but have no movies. " if self.written else ""
            raise PoseError(
                f"Cannot write the recording {self._base}: {failure.strerror}. "
                f"{kept}Free some space, or choose another place."
            )
        if failure:
            raise failure

    def _failure(self) -> BaseException | None:
        """Waits for the frame that is being written."""
        return self._writing.exception() if self._writing else None

    def _finish(self) -> BaseException | None:
        failure = self._failure()
        try:
            self._writer.finish(failure)
        except (OSError, PoseError) as error:
            return failure or error
        return failure


def record(
    base: str | Path,
    motion: Motion,
    settings: RecordSettings,
    frames: int | None = None,
    on_progress: Callable[[float], None] = lambda done: None,
) -> int:
    """Film the motion into files whose names start with `base`, and return the number of frames."""
    with closing(
        Recorder(names.checked_base(checked("base", base, str)), motion, settings, frames)
    ) as recorder:
        while recorder.step():
            on_progress(recorder.drawn / recorder.frames)
    return recorder.written

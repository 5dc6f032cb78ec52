"""The cameras' pictures for the outputs that show them, which come long after their landmarks were found."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from pose_app.footage.excerpts import frames_in
from pose_app.outputs.output import Output
from pose_app.threads import ahead
from pose_capture.sources import Source
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.time_range import TimeRange
from pose_estimation.cameras import CameraSet
from pose_estimation.clips import SAME_MOMENT
from pose_estimation.sync.clock_map import ClockMap

DECODED_AHEAD = 2
KEPT_PIXELS = 250_000_000
"""Two seconds of 1080p at 60 Hz, in 375 MB. The fit reads that far ahead at the start, to find what is up."""
FEWEST_KEPT = 24
"""With room for fewer frames than the search runs ahead, it would be full again and again."""


class Pictures:
    """Pairs each `Landmarks` with its frame. One that was not kept is decoded again."""

    def __init__(self, clips: Sequence[Source], outputs: Sequence[Output], keeps: bool) -> None:
        """It `keeps` frames only for a run whose poses follow the search closely."""
        self.clocks: Mapping[str, ClockMap] = {}
        """From the clips' own stamps to those of their landmarks, where the two differ."""
        self._clips = {clip.name: clip for clip in clips}
        self._outputs = [output for output in outputs if output.shows_views]
        self._unshown: dict[str, deque[Landmarks]] = {name: deque() for name in self._clips}
        self._keeps, self._is_full = keeps and bool(self._outputs), False
        self._kept: dict[float, Frame] = {}
        self._decoders: dict[str, Iterator[Frame]] = {}
        self._threads = ExitStack()

    def keep(self, frame: Frame) -> None:
        """Each frame of a lone clip, from the thread that searches it. Once full, it waits to be empty."""
        if self._keeps and (room := KEPT_PIXELS // math.prod(frame.picture.size)) >= FEWEST_KEPT:
            self._is_full = bool(self._kept) if self._is_full else len(self._kept) >= room
            if not self._is_full:
                self._kept[frame.stamp] = frame

    def noting(self, views: Iterable[Landmarks]) -> Iterator[Landmarks]:
        for view in views:
            if self._outputs:
                self._unshown[view.camera].append(view)
            yield view

    def show_until(self, stamp: float, cameras: CameraSet) -> None:
        """Gives the outputs each camera's newest picture by then, stamped with the moment that it shows."""
        for name, views in self._unshown.items():
            delay, latest = cameras.health_of(name).delay, None
            while views and views[0].stamp - delay <= stamp + SAME_MOMENT:
                view = views.popleft()
                latest = replace(self._frame_of(view), stamp=view.stamp - delay)
            if latest:
                for output in self._outputs:
                    output.show_view(latest, view)

    def close(self) -> None:
        self._threads.close()
        self._decoders.clear()

    def _frame_of(self, view: Landmarks) -> Frame:
        if frame := self._kept.pop(view.stamp, None):
            self.close()  # a decoder would fall behind
            return frame
        if (name := view.camera) not in self._decoders:
            start = self.clocks.get(name, ClockMap()).inverse()(view.stamp)
            frames = frames_in(self._clips[name], TimeRange(start))
            self._decoders[name] = iter(self._threads.enter_context(ahead(frames, DECODED_AHEAD)))
        return next(self._decoders[name])

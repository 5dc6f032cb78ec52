"""Decodes the clips again for the outputs that show the cameras, so that no picture need be kept."""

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
from pose_estimation.clips import SAME_MOMENT
from pose_estimation.fusion import Fusion
from pose_estimation.sync.clock_map import ClockMap

DECODED_AHEAD = 2


class Pictures:
    """Pairs each `Landmarks` with its frame, which is stamped with the moment that it shows."""

    def __init__(
        self,
        clips: Sequence[Source],
        clocks: Mapping[str, ClockMap],
        fusion: Fusion,
        outputs: Sequence[Output],
    ) -> None:
        """`clocks` map clips' own stamps to those of their landmarks, where the two differ."""
        self._clips, self._clocks, self._fusion = {clip.name: clip for clip in clips}, clocks, fusion
        self._outputs = [output for output in outputs if output.shows_views]
        self._unshown: dict[str, deque[Landmarks]] = {name: deque() for name in self._clips}
        self._frames: dict[str, Iterator[Frame]] = {}
        self._threads = ExitStack()

    def noting(self, views: Iterable[Landmarks]) -> Iterator[Landmarks]:
        for view in views:
            if self._outputs:
                self._unshown[view.camera].append(view)
            yield view

    def show_until(self, stamp: float) -> None:
        """Gives the outputs each camera's last picture up to that moment, unless they have it already."""
        for name, views in self._unshown.items():
            delay, latest = self._fusion.cameras.health_of(name).delay, None
            while views and views[0].stamp - delay <= stamp + SAME_MOMENT:
                view = views.popleft()
                latest = replace(self._next_frame(view), stamp=view.stamp - delay)
            if latest:
                for output in self._outputs:
                    output.show_view(latest, view)

    def close(self) -> None:
        self._threads.close()

    def _next_frame(self, view: Landmarks) -> Frame:
        if (name := view.camera) not in self._frames:
            start = self._clocks.get(name, ClockMap()).inverse()(view.stamp)
            frames = frames_in(self._clips[name], TimeRange(start))
            self._frames[name] = iter(self._threads.enter_context(ahead(frames, DECODED_AHEAD)))
        return next(self._frames[name])

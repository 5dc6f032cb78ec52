"""Approximate time synchronisation of a camera's colour frames with its depth images."""

from collections import deque
from dataclasses import replace
from typing import Generic, TypeVar

from pose_core.frame import DepthImage, Frame

TOLERANCE = 0.02
"""Seconds between stamps of one moment. It is over half a frame at 30 fps, since some sensors run freely."""
PATIENCE = 0.15
"""Seconds by which depth may arrive after its colour frame. Aligning it takes a driver a frame or two."""
_KEPT = 16

T = TypeVar("T")


class DepthPairing(Generic[T]):
    """Each frame comes out once and in order, with its depth if it has one, and with the tag that it had.

    A frame waits only while depth images are arriving.
    """

    def __init__(self) -> None:
        self._depths: deque[tuple[float, DepthImage]] = deque(maxlen=_KEPT)
        self._waiting: deque[tuple[Frame, T]] = deque()

    def add_frame(self, frame: Frame, tag: T) -> list[tuple[Frame, T]]:
        self._waiting.append((frame, tag))
        return self._ready()

    def add_depth(self, stamp: float, depth: DepthImage) -> list[tuple[Frame, T]]:
        self._depths.append((stamp, depth))
        return self._ready()

    def flush(self) -> list[tuple[Frame, T]]:
        """The frames that still wait."""
        return [self._next() for _ in range(len(self._waiting))]

    def _ready(self) -> list[tuple[Frame, T]]:
        ready = []
        while self._waiting and not self._may_come():
            ready.append(self._next())
        return ready

    def _may_come(self) -> bool:
        """Whether the first frame's depth may be on its way."""
        if not self._depths or len(self._waiting) > _KEPT:
            return False
        first, newest, depth = self._waiting[0][0].stamp, self._waiting[-1][0].stamp, self._depths[-1][0]
        return first - depth > TOLERANCE and 0 < newest - depth < PATIENCE + TOLERANCE

    def _next(self) -> tuple[Frame, T]:
        frame, tag = self._waiting.popleft()
        near = [each for each in self._depths if abs(each[0] - frame.stamp) <= TOLERANCE]
        if near:
            frame = replace(frame, depth=min(near, key=lambda each: abs(each[0] - frame.stamp))[1])
        return frame, tag

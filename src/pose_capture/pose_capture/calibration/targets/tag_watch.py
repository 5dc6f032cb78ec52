"""What one still camera has lately seen of the tags: where they lie, and whether anything has moved."""

from collections import Counter, deque
from dataclasses import dataclass
from math import inf

import cv2
import numpy as np

from pose_capture.calibration.targets.tags import WAYS, TagDetection, TagFinder, shift
from pose_core.arrays import Bytes, Floats

MOVED = 2.0
"""Pixels. The detector's own jitter stays well below this."""


@dataclass(frozen=True, eq=False)
class Look:
    stamp: float
    gray: Bytes
    detections: list[TagDetection]


class TagWatch:
    def __init__(self, finder: TagFinder, mirrored: bool = False, looks: int = 16) -> None:
        self.mirrored = mirrored
        """Whether the camera mirrors its pictures. They are kept flipped back."""
        self.looks: deque[Look] = deque(maxlen=looks)
        self.moved_at = -inf
        self.moved: set[int] = set()
        """The tags that changed place at `moved_at`."""
        self._finder = finder
        self._count = 0
        self._resting: dict[int, Floats] = {}

    def due(self, stamp: float, interval: float = 0.0) -> bool:
        """By default looks come quickly until there are enough, and then only keep up with changes."""
        interval = interval or (0.99 if len(self.looks) == self.looks.maxlen else 0.24)
        return not self.looks or not 0 <= stamp - self.looks[-1].stamp < interval

    def add(self, stamp: float, gray: Bytes) -> None:
        if self.looks and stamp < self.looks[-1].stamp:  # a clip that starts again
            self.looks.clear()
            self.moved_at = -inf
        self._count += 1
        ways = [WAYS[self._count % len(WAYS)]] if self.looks else WAYS  # in turns, to keep each look cheap
        gray = cv2.flip(gray, 1) if self.mirrored else gray
        detections = self._finder(gray, ways)
        # No tag can be read in a mirror, so tags that appear only when flipped show a mirrored camera.
        if not detections and self._count % 3 == 1 and (flipped := self._finder(cv2.flip(gray, 1), ways)):
            self.mirrored, gray, detections = not self.mirrored, cv2.flip(gray, 1), flipped
            self.looks.clear()
        self.looks.append(Look(stamp, gray, detections))
        self._notice_moves()

    def forget(self, before: float) -> None:
        while len(self.looks) > 1 and self.looks[0].stamp < before:
            self.looks.popleft()

    def places(self) -> dict[int, Floats]:
        """Corners (4, 2) of each tag that lies still."""
        places = {}
        for tag, series in self._series().items():
            middle = np.median(series, axis=0)
            if np.median([shift(corners, middle) for corners in series]) < MOVED / 2:
                places[tag] = middle
        return places

    def restless(self) -> list[int]:
        """Tags that are seen but do not lie still."""
        return sorted(self._series().keys() - self.places().keys())

    def repeated(self) -> list[int]:
        """Tags that one of the last few pictures shows more than once."""
        counts = (Counter(d.tag for d in look.detections) for look in list(self.looks)[-6:])
        return sorted({tag for count in counts for tag in count if count[tag] > 1})

    def _series(self) -> dict[int, list[Floats]]:
        series: dict[int, list[Floats]] = {}
        for look in self.looks:
            for detection in look.detections:
                series.setdefault(detection.tag, []).append(detection.corners)
        return series

    def _notice_moves(self) -> None:
        """A tag has moved when two looks in a row agree on a place other than where it rested."""
        moved = set()
        for tag, series in self._series().items():
            still = len(series) > 1 and shift(*series[-2:]) < MOVED / 2 and tag not in self.repeated()
            if still and shift(self._resting.setdefault(tag, series[-1]), series[-1]) > MOVED:
                self._resting[tag] = series[-1]
                moved.add(tag)
        if moved:
            self.moved, self.moved_at = moved, self.looks[-1].stamp
            self.forget(self.moved_at)
            self._resting = {tag: self._resting[tag] for tag in moved}

"""Tracks the tags in a still camera's recent images: where they lie, and whether anything has moved."""

from collections import Counter, deque
from dataclasses import dataclass
from math import inf

import cv2
import numpy as np

from pose_capture.calibration.targets.tags import PREPROCESSINGS, TagDetection, TagDetector, shift
from pose_core.arrays import Bytes, Floats

MOVED = 2.0
"""Pixels. The detector's own jitter stays well below this."""


@dataclass(frozen=True, eq=False)
class DetectedImage:
    stamp: float
    gray: Bytes
    detections: list[TagDetection]


class TagTracker:
    def __init__(self, detector: TagDetector, mirrored: bool = False, history: int = 16) -> None:
        self.mirrored = mirrored
        """Whether the camera mirrors its pictures. They are kept flipped back."""
        self.history: deque[DetectedImage] = deque(maxlen=history)
        self.moved_at = -inf
        self.moved: set[int] = set()
        """The tags that changed place at `moved_at`."""
        self._detector = detector
        self._count = 0
        self._rest_corners: dict[int, Floats] = {}

    def due(self, stamp: float, interval: float = 0.0) -> bool:
        """Whether to detect in this image. By default that is 4 a second, and 1 once history is full."""
        interval = interval or (0.99 if len(self.history) == self.history.maxlen else 0.24)
        return not self.history or not 0 <= stamp - self.history[-1].stamp < interval

    def add(self, stamp: float, gray: Bytes) -> None:
        if self.history and stamp < self.history[-1].stamp:  # a clip that starts again
            self.history.clear()
            self.moved_at = -inf
        self._count += 1
        # After the first image they take turns, which keeps each detection cheap.
        preprocessings = (
            [PREPROCESSINGS[self._count % len(PREPROCESSINGS)]] if self.history else PREPROCESSINGS
        )
        gray = cv2.flip(gray, 1) if self.mirrored else gray
        detections = self._detector(gray, preprocessings)
        # No tag can be read in a mirror, so tags that appear only when flipped show a mirrored camera.
        if (
            not detections
            and self._count % 3 == 1
            and (flipped := self._detector(cv2.flip(gray, 1), preprocessings))
        ):
            self.mirrored, gray, detections = not self.mirrored, cv2.flip(gray, 1), flipped
            self.history.clear()
        self.history.append(DetectedImage(stamp, gray, detections))
        self._detect_motion()

    def forget(self, before: float) -> None:
        while len(self.history) > 1 and self.history[0].stamp < before:
            self.history.popleft()

    def stable_corners(self) -> dict[int, Floats]:
        """The median corners (4, 2), in pixels, of each tag that lies still."""
        places = {}
        for tag, series in self._series().items():
            middle = np.median(series, axis=0)
            if np.median([shift(corners, middle) for corners in series]) < MOVED / 2:
                places[tag] = middle
        return places

    def moving_tags(self) -> list[int]:
        """The tags that are detected but do not lie still."""
        return sorted(self._series().keys() - self.stable_corners().keys())

    def repeated_tags(self) -> list[int]:
        """The tags that one of the last few images shows more than once."""
        counts = (Counter(d.tag for d in image.detections) for image in list(self.history)[-6:])
        return sorted({tag for count in counts for tag in count if count[tag] > 1})

    def _series(self) -> dict[int, list[Floats]]:
        series: dict[int, list[Floats]] = {}
        for image in self.history:
            for detection in image.detections:
                series.setdefault(detection.tag, []).append(detection.corners)
        return series

    def _detect_motion(self) -> None:
        """A tag has moved when two images in a row agree on a place other than where it rested."""
        moved = set()
        for tag, series in self._series().items():
            still = len(series) > 1 and shift(*series[-2:]) < MOVED / 2 and tag not in self.repeated_tags()
            if still and shift(self._rest_corners.setdefault(tag, series[-1]), series[-1]) > MOVED:
                self._rest_corners[tag] = series[-1]
                moved.add(tag)
        if moved:
            self.moved, self.moved_at = moved, self.history[-1].stamp
            self.forget(self.moved_at)
            self._rest_corners = {tag: self._rest_corners[tag] for tag in moved}

"""AprilTag detection for the family tag36h11. Corners are good to about half a pixel."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import pupil_apriltags

from pose_core.arrays import Bytes, Floats

CELLS = 8
"""The number of cells along the edge of a tag's black square."""
SQUARE = np.array([[-0.5, -0.5, 0], [0.5, -0.5, 0], [0.5, 0.5, 0], [-0.5, 0.5, 0]])
"""The corners of a tag of size 1, anticlockwise from the bottom left. Z points out of the print."""

Preprocessing = tuple[float, int]
PREPROCESSINGS: tuple[Preprocessing, ...] = ((0.0, 1), (1.5, 2), (1.5, 1))
"""Each is a sharpening, which helps with distant tags, and a vertical stretch, which helps with flat ones."""


@cache
def tag_cells(tag: int) -> Bytes:
    """(8, 8), the top row first: 0 for black and 1 for white."""
    family = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11)
    return cv2.aruco.generateImageMarker(family, tag, CELLS)[::-1, ::-1] // 255  # OpenCV's are upside down


@dataclass(frozen=True, eq=False)
class TagDetection:
    tag: int
    corners: Floats
    """(4, 2) pixels, in the order of `SQUARE`."""


def shift(corners: Floats, other: Floats) -> float:
    """Pixels by which at least three of a tag's four corners differ. A foot can bend the other one."""
    return float(np.sort(np.linalg.norm(corners - other, axis=1))[1])


def thickness(corners: Floats) -> float:
    """The shorter side of a tag's bounding rectangle, in pixels."""
    return min(cv2.minAreaRect(corners.astype(np.float32))[1])


class _Detector(pupil_apriltags.Detector):
    def __del__(self) -> None:
        # The library's own destructor frees the family first, which the detector then reads.
        if getattr(self, "tag_detector_ptr", None) is not None:
            self.libc.apriltag_detector_destroy(self.tag_detector_ptr)
            self.libc.tag36h11_destroy(self.tag_families["tag36h11"])


class TagDetector:
    """Only one thread at a time may use it."""

    def __init__(self) -> None:
        self._detector = _Detector(families="tag36h11", quad_decimate=1.0)

    def __call__(
        self, gray: Bytes, preprocessings: Sequence[Preprocessing] = PREPROCESSINGS
    ) -> list[TagDetection]:
        """Detects the tags in a grey image after each preprocessing, and merges the results."""
        if min(gray.shape) < 16:
            return []
        shrink = min(1.0, 1920 / max(gray.shape))
        small = cv2.resize(gray, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        found: list[TagDetection] = []
        for sharpening, stretch in preprocessings:
            picture = cv2.resize(
                _sharpen_edges(small, sharpening), None, fx=1, fy=stretch, interpolation=cv2.INTER_CUBIC
            )
            for each in self._detector.detect(picture):
                corners = each.corners / (shrink, shrink * stretch) - 0.5  # its pixel centres are at halves
                if all(shift(corners, other.corners) > thickness(corners) / 2 for other in found):
                    found.append(TagDetection(each.tag_id, corners))
        return found


def _sharpen_edges(gray: Bytes, sharpening: float) -> Bytes:
    """Unsharp masking where there is contrast, and smoothing elsewhere.

    Noise in flat regions makes countless specks, on which the detector would spend most of its time.
    """
    size = gray.shape[::-1]
    half = cv2.pyrDown(gray)
    busy = cv2.morphologyEx(half, cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8)) > 20
    sharp = cv2.addWeighted(gray, 1 + sharpening, cv2.GaussianBlur(gray, (7, 7), 1.2), -sharpening, 0)
    mask = cv2.resize(busy.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    return cv2.copyTo(sharp, mask, cv2.resize(cv2.blur(half, (7, 7)), size))

"""Shot boundary detection, by normalised cross-correlation of the thumbnails of successive frames."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from pose_core.arrays import Bytes, Floats
from pose_core.landmarks import Landmarks

CUT = 0.6
"""Below this share of the last correlation, a frame is a cut.

Of 378 cuts between the shared clips, all but one give less. Motion within their shots gives at least 0.83.
"""

_LEAP = 0.15, 6.0  # of a body's extent, and that a second: more than noise and a sprint can move it
_SIDE = 64  # pixels along a thumbnail; a pixel is about a degree, so a roll or a zoom changes little
_LONGEST_PAN = 12  # thumbnail pixels in a frame: 350 degrees a second at 30 fps
_ALIGNED = 0.8  # above this correlation, the thumbnails need no alignment
_CONTRAST = 1.0  # grey levels, below which detail is noise
_UNCLIPPED = 18, 232  # video's black and white are 16 and 235
_BLANK = 0.02  # the mean square of a thumbnail that shows too little to compare; a room has about 0.4
_WINDOW = np.ones((5, 5), np.uint8)


@dataclass(frozen=True, eq=False)
class Change:
    """How a frame differs from the one before."""

    cut: bool = False
    shift: Floats = field(default_factory=lambda: np.zeros(2))
    """(2,) pixels by which a fast pan has moved the picture, roughly."""


class CutDetector:
    """Thumbnails are normalised by their local contrast and aligned, so light and pans change little."""

    def __init__(self) -> None:
        self._last: tuple[Floats, Bytes] | None = None
        self._shape: tuple[int, ...] = ()
        self._correlation = 0.0

    def __call__(self, brightness: Bytes) -> Change:
        """Compare a (height, width) image with the last one that showed anything."""
        if brightness.shape != self._shape:
            had_frames, self._shape, self._last = bool(self._shape), brightness.shape, None
            return replace(self(brightness), cut=had_frames)
        step = max(round(max(brightness.shape) / (2 * _SIDE)), 1)
        detail, unclipped = _thumbnail(brightness[::step, ::step])
        if _is_blank(detail * unclipped):
            return Change()
        last, self._last = self._last, (detail, unclipped)
        if last is None:
            return Change()
        before, now = (each * (unclipped & last[1]) for each in (last[0], detail))
        if _is_blank(before) or _is_blank(now):
            return Change()
        correlation, shift = float(np.vdot(before, now) / cv2.norm(before) / cv2.norm(now)), np.zeros(2)
        if correlation < _ALIGNED:
            padded = np.pad(now, _LONGEST_PAN)
            _, correlation, _, corner = cv2.minMaxLoc(cv2.matchTemplate(padded, before, cv2.TM_CCORR_NORMED))
            shift = 2.0 * step * (np.array(corner) - _LONGEST_PAN)
        usual, self._correlation = self._correlation, correlation
        if usual > CUT and correlation < CUT * usual:  # a stretch of noise or blur is not a row of cuts
            return Change(cut=True)
        return Change(shift=shift)


def has_jumped(before: Landmarks, now: Landmarks) -> bool:
    """Whether everybody in both views has moved further than a person can. A jump cut shows only so."""
    reach = _LEAP[0] + _LEAP[1] * abs(now.stamp - before.stamp)
    pairs = [(a.pixels, b.pixels) for a in before.people for b in now.people if a.track == b.track]
    leaps = [np.linalg.norm(np.median(a - b, axis=0)) / (np.ptp(a, axis=0).max() + 1) for a, b in pairs]
    return bool(min(leaps, default=0) > reach)


def _thumbnail(samples: Bytes) -> tuple[Floats, Bytes]:
    """At half the size: the detail divided by its local contrast, and 1 where no black or white is near."""
    size = (samples.shape[1] + 1) // 2, (samples.shape[0] + 1) // 2
    grey = cv2.resize(np.ascontiguousarray(samples), size, interpolation=cv2.INTER_LINEAR)
    smooth = cv2.GaussianBlur(
        grey.astype(np.float32), (3, 3), 0
    )  # finer detail does not survive a small shift
    detail = smooth - cv2.blur(smooth, _WINDOW.shape)
    unclipped = cv2.erode(((grey > _UNCLIPPED[0]) & (grey < _UNCLIPPED[1])).view(np.uint8), _WINDOW)
    return detail / (cv2.blur(np.abs(detail), _WINDOW.shape) + _CONTRAST), unclipped


def _is_blank(detail: Floats) -> bool:
    return bool(np.vdot(detail, detail) < _BLANK * detail.size)

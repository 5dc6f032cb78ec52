"""Tiled search for small people: which squares of an image pyramid the detector should look at next."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from pose_core.arrays import Bytes, Floats

RATE = 2.5
"""Tiles a second, in the long run. The detector takes about 14 ms for each."""
BURST = 20
"""The most tiles in one frame: all but the finest ones of a 16:9 image. Four bursts cover those too."""

# The detector finds 3 people of 4 who span 0.28 of its input, half of those at 0.2, and none at 0.1.
# So each level halves the tile, and neighbours overlap by the size of the people whom the level is for.
_WIDTHS, _OVERLAP = (1, 1 / 2, 1 / 4), 0.3  # of the image's shorter side; of a tile
_SMALLEST = 200  # pixels: about the detector's input, so smaller tiles would show nothing more
_THUMBNAIL = 200  # pixels along its longer side, of which the smallest person covers about eight
_CHANGE = 12  # grey levels in the blurred thumbnail; more than a webcam's noise


class TileScheduler:
    """A tile is searched only if it shows something new. A token bucket bounds the cost."""

    def __init__(self, size: tuple[int, int]) -> None:
        widths = [share * min(size) for share in _WIDTHS if _SMALLEST <= share * min(size) < max(size)]
        tiles = [(x, y, w) for w in widths for x in _centres(size[0], w) for y in _centres(size[1], w)]
        self._tiles = np.array(tiles).reshape(-1, 3)
        self._step = math.ceil(max(size) / _THUMBNAIL)
        self._novelty, self._waited = np.zeros((2, len(tiles)))
        """How much each tile has changed since it was searched, and the number of calls since then."""
        self._thumbnail: Bytes | None = None
        self._tokens, self._stamp = float(len(tiles)), math.inf

    def due(self, brightness: Bytes, stamp: float, most: int) -> Iterator[tuple[Floats, float]]:
        """Centres (2,) and widths in pixels: first the tiles that are large and have waited long."""
        self._tokens = min(self._tokens + RATE * max(stamp - self._stamp, 0), len(self._tiles))
        self._stamp = stamp
        self._note_changes(brightness)
        self._waited += 1
        order = np.lexsort((-self._novelty, -self._waited * self._tiles[:, 2] ** 2))
        for index in order[self._novelty[order] > 0][: min(most, int(self._tokens))]:
            self._tokens -= 1
            self._novelty[index] = self._waited[index] = 0
            yield self._tiles[index, :2], self._tiles[index, 2]

    def has_changed(self, brightness: Bytes) -> bool:
        """Whether anything differs from the image that `due` was last given."""
        return (
            self._thumbnail is None
            or cv2.norm(self._shrunk(brightness), self._thumbnail, cv2.NORM_INF) > _CHANGE
        )

    def _note_changes(self, brightness: Bytes) -> None:
        """In the first image, all detail is new. It counts for less than the motion in later ones."""
        before, self._thumbnail = self._thumbnail, self._shrunk(brightness)
        change = cv2.absdiff(
            self._thumbnail, cv2.blur(self._thumbnail, (15, 15)) if before is None else before
        )
        weight = 0.01 if before is None else 1.0
        for index, (x, y, width) in enumerate(self._tiles / self._step):
            rows, columns = (slice(int(middle - width / 2), int(middle + width / 2)) for middle in (y, x))
            self._novelty[index] += max(int(change[rows, columns].max()) - _CHANGE, 0) * weight

    def _shrunk(self, brightness: Bytes) -> Bytes:
        return cv2.blur(np.ascontiguousarray(brightness[:: self._step, :: self._step]), (2, 2))


def _centres(length: int, width: float) -> Floats:
    count = 1 + math.ceil((length - width) / ((1 - _OVERLAP) * width) - 0.05)
    return np.linspace(width / 2, length - width / 2, count)

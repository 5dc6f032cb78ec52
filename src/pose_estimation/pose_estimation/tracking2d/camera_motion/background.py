"""Corners in the background: finding them, tracking them, and checking that they have not moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pose_core.arrays import Bytes, Flags, Floats
from pose_core.frame import Picture, brightness, grey_crop
from pose_core.landmarks import Sighting
from pose_estimation.tracking2d.optical_flow import PATCH, lucas_kanade

SIDE = 400
"""Pixels along the longer side of the image in which corners are tracked. Lengths are in those pixels."""

_FEWEST, _NARROWEST = 10, 0.4  # corners, and their share of the width: more than a bystander or a shadow has
_CELL = 25  # each cell gives at most one corner, so that no busy spot outvotes the rest
_FAINTEST = 4e-5  # the least eigenvalue of a corner; about a step of 6 grey levels
_MISMATCH = 0.7  # of a patch's contrast; two patches of noise differ by 1.4
_MARGIN = 0.22  # metres around the landmarks that hair, clothes and hands may reach
_SAMPLES = np.indices((6, 6)).reshape(2, -1).T * 2 - 5
_STEPS = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
_PROBES = 40  # corners that the stillness check looks at
_TOSS_UP = 1.1  # in dim light, noise alone makes a shifted copy fit so much better
_RELATED = 0.35  # twice the standard deviation of the correlation of two patches of noise


@dataclass(frozen=True, eq=False)
class Background:
    """A frame without its people. Points are (n, 2) pixels from the centre of the shrunk image."""

    picture: Picture
    people: Sequence[Sighting]

    @property
    def scale(self) -> float:
        """Pixels of the picture to one of the shrunk image."""
        return max(*self.picture.size, SIDE) / SIDE

    @cached_property
    def size(self) -> tuple[int, int]:
        width, height = (max(int(side / self.scale), 1) for side in self.picture.size)
        return width, height

    @cached_property
    def normalised(self) -> Bytes:
        """The shrunk image divided by its local mean, so that a change of light leaves it the same."""
        return cv2.divide(self._grey, cv2.blur(self._grey, (2 * PATCH + 1,) * 2), scale=128)

    def in_picture(self, points: Floats) -> Floats:
        return points * self.scale + (np.array(self.picture.size) - 1) / 2

    def is_shown_by(self, points: Floats) -> bool:
        """Whether these points are enough to tell the camera's motion."""
        return len(points) >= _FEWEST and bool(np.ptp(points[:, 0]) > _NARROWEST * self.size[0])

    def corners(self) -> Floats:
        """The best Shi-Tomasi corner of each cell of a grid, the strongest first."""
        quality = cv2.cornerMinEigenVal(cv2.blur(self._grey, (3, 3)), 5) * self._free
        rows, columns = (-(-side // _CELL) for side in quality.shape)
        quality = np.pad(quality, [(0, -side % _CELL) for side in quality.shape])
        cells = quality.reshape(rows, _CELL, columns, _CELL).swapaxes(1, 2).reshape(rows * columns, -1)
        best = np.argsort(-cells.max(1))[: (cells.max(1) > _FAINTEST).sum()]
        y, x = np.array(np.divmod(best, columns)) * _CELL + np.divmod(cells[best].argmax(1), _CELL)
        return np.column_stack([x, y]) - self._centre

    def find(self, earlier: Bytes, points: Floats, guesses: Floats) -> tuple[Floats, Flags]:
        """Lucas-Kanade flow of points in an earlier `normalised` image: their places, and which are found."""
        starts = points + self._centre
        ends, found, mismatch = lucas_kanade(
            earlier, self.normalised, starts, guesses + self._centre, levels=2
        )
        patches = _sampled(earlier, starts[:, None] + _SAMPLES)
        contrast = np.abs(patches - patches.mean(1, keepdims=True)).mean(1)
        found &= (mismatch < _MISMATCH * contrast) & (_sampled(self._free, ends) > 0)
        return ends - self._centre, found

    @property
    def _centre(self) -> Floats:
        return (np.array(self.size) - 1) / 2

    @cached_property
    def _grey(self) -> Bytes:
        picture_from_grey = np.column_stack([np.eye(2) * self.scale, self.in_picture(-self._centre)])
        return grey_crop(self.picture, picture_from_grey, self.size)

    @cached_property
    def _free(self) -> Bytes:
        """1 where a patch shows nobody, and lies within the image."""
        free, edge = np.zeros(self.size[::-1], np.uint8), PATCH // 2 + 1
        free[edge:-edge, edge:-edge] = 1
        for person in self.people:
            points = person.pixels / self.scale
            metre = np.sqrt(points.var(0).sum() / (person.metric[:, :2].var(0).sum() + 1e-9))
            hull = cv2.convexHull(points.clip(-10 * SIDE, 10 * SIDE).astype(np.int32))
            cv2.fillConvexPoly(free, hull, (0,))
            cv2.polylines(free, [hull], True, (0,), int(min(2 * _MARGIN * metre, SIDE)) + PATCH)
        return free


class StillnessCheck:
    """Template matching at a few corners, straight in the decoder's memory. It takes about 0.1 ms.

    A corner has stayed if its patch correlates better with the old one than with that one's shifted copies.
    This holds in any light, and notices half a pixel.
    """

    def __init__(self, background: Background, corners: Floats) -> None:
        self._corners = corners[:: -(-len(corners) // _PROBES)]
        self._places = np.rint(background.in_picture(self._corners[:, None] + _SAMPLES))
        shifted = self._places + _STEPS[:, None, None] * round(background.scale)
        self._templates = _standardised(_sampled(brightness(background.picture), shifted))

    def __call__(self, picture: Picture) -> bool:
        patches = _standardised(_sampled(brightness(picture), self._places))
        misses = 1 - np.einsum("sij,ij->si", self._templates, patches)
        stayed = (misses[0] < _TOSS_UP * misses[1:].min(0)) & (misses[0] < 1 - _RELATED)
        return speak_for_all(self._corners, stayed)


def speak_for_all(points: Floats, chosen: Flags) -> bool:
    """Whether the chosen points are a third of all, and spread as widely as a background is."""
    return bool(3 * chosen.sum() >= len(points) and 2 * area(points[chosen]) >= area(points))


def area(points: Floats) -> float:
    """The area of the points' convex hull."""
    return cv2.contourArea(cv2.convexHull(points.astype(np.float32))) if len(points) else 0.0


def _sampled(image: Bytes, points: Floats) -> Floats:
    """The values (...) at the pixels nearest to the points (..., 2)."""
    x, y = (points[..., axis].astype(int).clip(0, image.shape[1 - axis] - 1) for axis in (0, 1))
    return image[y, x].astype(np.float32)


def _standardised(patches: Floats) -> Floats:
    patches = patches - patches.mean(-1, keepdims=True)
    return patches / np.sqrt((patches * patches).sum(-1, keepdims=True) + 1e-6)

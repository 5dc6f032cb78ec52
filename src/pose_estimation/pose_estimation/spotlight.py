"""Pictures with people greyed out, for when a network prefers somebody's neighbour."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pose_core.arrays import Bytes, Floats
from pose_core.frame import Picture
from pose_core.landmarks import CONNECTIONS
from pose_estimation.reading import Reading

_GREY = 128


def spotlight(picture: Picture, on: Reading) -> Picture:
    """Shows only where that person was."""
    return _Masked(picture, [on], width=0.25, shown=True)


def without(picture: Picture, people: Sequence[Reading]) -> Picture:
    """Shows all but those people. The detector overlooks most who stand beside somebody clearer."""
    return _Masked(picture, people, width=0.33, shown=False) if people else picture


@dataclass(frozen=True)
class _Masked:
    picture: Picture
    people: Sequence[Reading]
    width: float
    """Of the band around each limb, in radii."""
    shown: bool
    """Whether it is the bands that show, or the rest."""

    @property
    def size(self) -> tuple[int, int]:
        return self.picture.size

    def rgb(self) -> Bytes:
        return self.crop(np.eye(2, 3), self.size)

    def crop(self, picture_from_crop: Floats, size: tuple[int, int], extend: bool = False) -> Bytes:
        crop_from_picture = cv2.invertAffineTransform(picture_from_crop)
        scale = self.width * np.linalg.norm(crop_from_picture[:, 0])
        widths = [1 + int(scale * person.region.radius) for person in self.people]
        bands = np.zeros(size[::-1], np.float32)
        for person, width in zip(self.people, widths, strict=True):
            points = person.pixels @ crop_from_picture[:, :2].T + crop_from_picture[:, 2]
            cv2.polylines(bands, list(points[np.array(CONNECTIONS)].astype(np.int32)), False, (1,), width)
        bands = cv2.blur(bands, (min(widths) // 3 + 1,) * 2)[..., None]
        lit = bands if self.shown else 1 - bands
        return (self.picture.crop(picture_from_crop, size, extend) * lit + _GREY * (1 - lit)).astype(np.uint8)

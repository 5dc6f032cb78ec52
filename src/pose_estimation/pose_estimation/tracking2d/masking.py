"""Masking: pictures with people greyed out, for when a network prefers somebody's neighbour."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pose_core.arrays import Bytes, Floats
from pose_core.frame import Picture
from pose_core.landmarks import CONNECTIONS
from pose_estimation.detection.detection import Detection

_GREY = 128
_WIDE, _BODY, _CORE = 0.33, 0.25, 0.15  # radii across a band: with loose clothes, a trunk, and a limb

Band = tuple[Detection, float, int]
"""Whose limbs, how wide, and 1 to show them or 0 to hide them."""


def only(picture: Picture, on: Detection) -> Picture:
    """Shows only where that person was."""
    return _Masked(picture, 0, [(on, _BODY, 1)])


def without(picture: Picture, people: Sequence[Detection]) -> Picture:
    """Shows all but those people. The detector overlooks most who stand beside somebody clearer."""
    return _Masked(picture, 1, [(person, _WIDE, 0) for person in people]) if people else picture


def apart(
    picture: Picture, person: Detection, before: Sequence[Detection], rest: Sequence[Detection]
) -> Picture:
    """Hides the neighbours: those `before` a person wholly, and the `rest` but for that one's limbs."""
    bands = (
        [(other, _BODY, 0) for other in rest] + [(person, _CORE, 1)] + [(other, _BODY, 0) for other in before]
    )
    return _Masked(picture, 1, bands) if before or rest else picture


@dataclass(frozen=True)
class _Masked:
    picture: Picture
    ground: int
    """1 to show what no band covers."""
    bands: Sequence[Band]
    """Later ones lie on top."""

    @property
    def size(self) -> tuple[int, int]:
        return self.picture.size

    def rgb(self) -> Bytes:
        return self.crop(np.eye(2, 3), self.size)

    def crop(self, picture_from_crop: Floats, size: tuple[int, int], extend: bool = False) -> Bytes:
        crop_from_picture = cv2.invertAffineTransform(picture_from_crop)
        lit = np.full(size[::-1], self.ground, np.float32)
        for person, share, shown in self.bands:
            points = person.pixels @ crop_from_picture[:, :2].T + crop_from_picture[:, 2]
            width = 1 + int(share * person.region.radius * np.linalg.norm(crop_from_picture[:, 0]))
            cv2.polylines(lit, list(points[np.array(CONNECTIONS)].astype(np.int32)), False, (shown,), width)
        lit = cv2.blur(lit, (width // 3 + 1,) * 2)
        crop = self.picture.crop(picture_from_crop, size, extend)
        return cv2.blendLinear(crop, np.full_like(crop, _GREY), lit, 1 - lit)

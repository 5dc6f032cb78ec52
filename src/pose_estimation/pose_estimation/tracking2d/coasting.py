"""Follows a person whom the network cannot read, as when they lie with their head behind their knees.

People do not vanish. While optical flow finds their last good landmarks, and their colours are there,
they are still in view.
"""

from dataclasses import replace

import cv2
import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.frame import Picture, grey_crop
from pose_core.landmarks import SEEN
from pose_estimation.detection.appearance import compare_parts, describe
from pose_estimation.detection.detection import MAIN_JOINTS, Detection
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.optical_flow import CROP_SIDE, lucas_kanade

FOLLOWED, HIDDEN = 0.6, 0.3
"""The confidence of a landmark that flow still finds, and the most for one that is hidden behind those."""

_FEWEST = 6  # landmarks: those of two feet
_SHOWN = 0.4  # of the person's colours; legs or a trunk alone are half
_LEVELS = 3  # of the pyramid, which reaches half a metre: a fall at 15 frames a second
_MISMATCH = 20.0  # grey levels by which a patch may change, on average
_STILL = 0.5  # pixels of the crop, about 5 mm; flow's noise on a still body is less


class Coasting:
    def __init__(self, detection: Detection, picture: Picture, appearance: Floats) -> None:
        """`detection` is the last one, in that picture, of somebody whose colours are `appearance`."""
        self._detection, self._picture, self._appearance = detection, picture, appearance
        self._found = detection.confidence > SEEN

    def __call__(self, picture: Picture) -> Detection | None:
        """The person in the next picture, or None if they are gone."""
        last = self._detection
        moves, matched = landmark_flow(last, self._picture, picture)
        self._found &= matched
        if self._found.sum() < _FEWEST:
            return None
        common = np.median(moves[self._found], axis=0)
        pixels = last.pixels + np.where(self._found[:, None], moves, common)
        self._found &= ((pixels >= 0) & (pixels < picture.size)).all(1)
        region = Region(last.region.centre + common, last.region.up)
        picture_from_crop = region.picture_from_crop(CROP_SIDE)
        crop = picture.crop(picture_from_crop, (CROP_SIDE, CROP_SIDE))
        appearance = describe(crop, _in_crop(pixels, picture_from_crop), last.confidence)
        alike, hidden = compare_parts(self._appearance, appearance)
        seen = self._found & ~hidden
        if alike < _SHOWN or seen.sum() < _FEWEST:
            return None
        moved = replace(last, pixels=pixels, region=region)
        if np.abs(moves[self._found]).max(initial=0) > _STILL * np.hypot(*picture_from_crop[:, 0]):
            self._detection, self._picture = moved, picture  # otherwise noise would add up
        return replace(moved, confidence=np.where(seen, FOLLOWED, HIDDEN * last.confidence))


def is_moving(detection: Detection, picture: Picture, before: Picture) -> bool:
    """Whether a quarter of the main joints in this picture were elsewhere in the one before."""
    moves, _ = landmark_flow(detection, picture, before)
    still = np.hypot(*moves.T) < _STILL * np.hypot(*detection.region.picture_from_crop(CROP_SIDE)[:, 0])
    weights = detection.confidence[MAIN_JOINTS] + 1e-9
    return bool(np.average(~still[MAIN_JOINTS], weights=weights) > 0.25)


def landmark_flow(detection: Detection, picture: Picture, other: Picture) -> tuple[Floats, Flags]:
    """(33, 2) pixels by which the landmarks have moved in the other picture, and (33,) which match there."""
    picture_from_crop = detection.region.picture_from_crop(CROP_SIDE)
    first, second = (grey_crop(each, picture_from_crop, (CROP_SIDE, CROP_SIDE)) for each in (picture, other))
    starts = _in_crop(detection.pixels, picture_from_crop)
    ends, found, mismatch = lucas_kanade(first, second, starts, starts, _LEVELS)
    moves = np.where(found[:, None], ends - starts, 0) @ picture_from_crop[:, :2].T
    return moves, ~found | (mismatch < _MISMATCH)  # a patch with no texture is not found, and stays put


def _in_crop(pixels: Floats, picture_from_crop: Floats) -> Floats:
    return cv2.transform(pixels[None], cv2.invertAffineTransform(picture_from_crop))[0]

"""Looks for people in a frame: the detector proposes, and the pose network checks."""

import itertools
from collections.abc import Callable

import numpy as np

from pose_core.arrays import Floats
from pose_core.frame import Frame, Picture
from pose_estimation.detection.detection import FAINT, Detection
from pose_estimation.detection.region import Region

Detect = Callable[[Picture, Floats, float], list[Region]]
Read = Callable[[Picture, Region], Detection]

_MAX_CANDIDATES = 3
_DECOY_TIME = 2.0  # seconds
_SAME_PLACE = 0.3  # radii
_SETTLED = 0.1  # radii


class PersonSearch:
    def __init__(self, detect: Detect, read: Read) -> None:
        self._detect, self._read = detect, read
        self._close_ups = itertools.cycle((0.5, None, 0.0, None, 1.0, None))
        self._decoys: list[tuple[float, Region]] = []
        """When and where the detector lately saw something that proved to be no person."""

    def anywhere(self, frame: Frame, thoroughly: bool = True) -> list[Detection]:
        """Far people show only in a part of a wide picture, so every other vain search also tries one."""
        size = np.array(frame.picture.size)
        found = self._within(frame, size / 2, size.max())
        is_wide = size.max() >= 1.2 * size.min()
        if found or not (thoroughly and is_wide) or (along := next(self._close_ups)) is None:
            return found
        return self._within(frame, size.min() / 2 + (size - size.min()) * along, size.min())

    def near(self, frame: Frame, region: Region) -> list[Detection]:
        """Around somebody who was just lost, and who may be hard to see."""
        self._decoys.clear()
        size, width = np.array(frame.picture.size), 6 * region.radius
        if width > size.max():
            return self._within(frame, size / 2, size.max())
        return self._within(frame, region.centre, width)

    def _within(self, frame: Frame, centre: Floats, width: float) -> list[Detection]:
        self._decoys = [(at, decoy) for at, decoy in self._decoys if 0 <= frame.stamp - at < _DECOY_TIME]
        regions = [
            region for region in self._detect(frame.picture, centre, width) if not self._is_decoy(region)
        ]
        regions.sort(key=lambda region: -prominence(region, frame.picture.size))
        detections = []
        for region in regions[:_MAX_CANDIDATES]:
            detection = self._settle(frame.picture, region)
            if detection.presence < 0.5 or detection.clarity < FAINT:
                self._decoys.append((frame.stamp, region))
            else:
                detections.append(detection)
        return detections

    def _is_decoy(self, region: Region) -> bool:
        """It takes two failures, since a real person may fail once."""
        return sum(decoy.distance(region) < _SAME_PLACE for _, decoy in self._decoys) >= 2

    def _settle(self, picture: Picture, region: Region) -> Detection:
        """The detector's regions are rough, so read again where the pose network says."""
        for _ in range(3):
            detection = self._read(picture, region)
            hopeless = detection.presence < 0.1 or detection.clarity < 0.25
            if hopeless or region.distance(detection.region) < _SETTLED:
                break
            region = detection.region
        return detection


def prominence(region: Region, size: tuple[int, int]) -> float:
    """Size, of which somebody at the left or right edge keeps half."""
    return region.radius * (1 - min(abs(region.centre[0] / size[0] - 0.5), 0.5))

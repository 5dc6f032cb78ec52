"""Looks for people in a frame: the detector proposes regions, and the pose network checks them."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.frame import Frame, Picture, brightness
from pose_estimation.detection.detection import CLEAR, FAINT, HAZY, PRESENT, Detection
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.masking import without
from pose_estimation.tracking2d.tiles import TileScheduler

Detect = Callable[[Picture, Floats, float], list[Region]]
DetectPeople = Callable[[Picture, Floats, float, float], list[Region]]
Read = Callable[[Picture, Region], Detection]

_MAX_CANDIDATES = 3  # it bounds the time of one search
_NEARBY = 6  # radii across the square around a lost person, so that they span a third of it
_DECOY_TIME, _SAME_PLACE = 2.0, 0.3  # seconds and radii within which a failed region is not read again
_SETTLED = 0.1  # radii: the noise of the network's own region


class PersonSearch:
    """For one shot. Each search greys out the people who are `known`."""

    def __init__(self, detect: DetectPeople, read: Read) -> None:
        self._detect, self._read = detect, read
        self._angle = 0.0
        self._tiles: TileScheduler | None = None
        self._decoys: list[tuple[float, Region]] = []
        """When and where the detector lately saw something that proved to be no person."""

    def anywhere(self, frame: Frame, known: Sequence[Detection] = ()) -> list[Detection]:
        """The detector often finds a lying person from one side only, so each vain search turns the next."""
        size = np.array(frame.picture.size)
        found = self._within(frame, known, size / 2, size.max(), self._angle)
        self._angle += 0 if any(detection.clarity >= CLEAR for detection in found) else math.pi / 2
        return found

    def near(self, frame: Frame, known: Sequence[Detection], region: Region) -> list[Detection]:
        """Around somebody who was just lost, and who may be hard to see."""
        self._decoys.clear()
        if (width := _NEARBY * region.radius) > max(frame.picture.size):
            return self.anywhere(frame, known)
        return self._within(frame, known, region.centre, width)

    def in_tiles(self, frame: Frame, known: Sequence[Detection], most: int) -> list[Detection]:
        """The people in the first of at most so many tiles that shows any.

        Parts of a large person may pass for a small one. So people must fit in their tile, and in all
        but the largest tiles they must be clear.
        """
        self._tiles = self._tiles or TileScheduler(frame.picture.size)
        for centre, width in self._tiles.due(brightness(frame.picture), frame.stamp, most):
            least = CLEAR if width < min(frame.picture.size) else HAZY
            detections = self._within(frame, known, centre, width, largest=width / 2)
            if found := [detection for detection in detections if detection.clarity >= least]:
                return found
        return []

    def has_changed(self, frame: Frame) -> bool:
        """Whether the picture differs from the last one that was searched in tiles."""
        return not self._tiles or self._tiles.has_changed(brightness(frame.picture))

    def _within(
        self,
        frame: Frame,
        known: Sequence[Detection],
        centre: Floats,
        width: float,
        angle: float = 0.0,
        largest: float = math.inf,
    ) -> list[Detection]:
        picture = without(frame.picture, known)
        self._decoys = [(at, decoy) for at, decoy in self._decoys if 0 <= frame.stamp - at < _DECOY_TIME]
        regions = [
            r
            for r in self._detect(picture, centre, width, angle)
            if r.radius < largest and not self._is_decoy(r)
        ]
        regions.sort(key=lambda region: -prominence(region, picture.size))
        detections = []
        for region in regions[:_MAX_CANDIDATES]:
            detection = self._refine(picture, region)
            if detection.presence < PRESENT or detection.clarity < FAINT:
                self._decoys.append((frame.stamp, region))
            else:
                detections.append(detection)
        return detections

    def _is_decoy(self, region: Region) -> bool:
        """It takes two failures, since a real person may fail once."""
        return sum(decoy.distance(region) < _SAME_PLACE for _, decoy in self._decoys) >= 2

    def _refine(self, picture: Picture, region: Region) -> Detection:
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

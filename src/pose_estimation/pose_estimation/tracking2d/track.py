"""What one view remembers of each person it follows, and whom a reading shows."""

import math
from collections.abc import Sequence

import numpy as np

from pose_estimation.detection.appearance import likeness
from pose_estimation.detection.detection import CLEAR, Detection
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.constant_velocity import ConstantVelocityModel, spine
from pose_estimation.tracking2d.optical_flow import OpticalFlowTracker

ALIKE = 0.77
"""Likeness from which colours are one person's: mostly above 0.9 for the same, and below 0.7 for another."""
_UNMISTAKABLE = 0.9
_LEARNING_TIME = 1.5  # seconds over which colours may change, as when somebody turns or walks into shade
_STILL = 0.1  # radii
_SPEED = 4.0  # radii a second: a run
_MAX_REACH = 2.5  # radii
_MAX_GROWTH = 1.7
_TOUCH = 0.3  # radii between the nearest landmarks of two people
_NEARER = 0.05  # radii between the heights of two people's feet
_ONE_BODY = 0.12  # radii between two readings


class Track2D:
    def __init__(self, track: int, reading: Detection, stamp: float) -> None:
        self.track = track
        self.region = reading.region
        """Where to look next."""
        self.last = reading
        """The last reading whose colours were this person's."""
        self.clarity = reading.clarity
        """Its recent mean."""
        self.proven = reading.clarity >= CLEAR
        """Whether it has ever been clear that this is a person."""
        self.glide = OpticalFlowTracker()
        self.stamp = self._first_stamp = stamp
        """Of the latest reading."""
        self._appearance, self._latest = reading.appearance, reading
        self.course = ConstantVelocityModel(reading, stamp)
        self._lost_at: float | None = None

    @property
    def age(self) -> float:
        """Seconds from the first reading to the last."""
        return self.stamp - self._first_stamp

    def lost_for(self, stamp: float) -> float:
        """Seconds since the first frame that did not show them."""
        return 0.0 if self._lost_at is None else stamp - self._lost_at

    def lose(self, stamp: float) -> None:
        self._lost_at = stamp if self._lost_at is None else self._lost_at

    def expected(self, stamp: float) -> Region:
        """Where they are, if they have gone on as they were going."""
        return Region(self.region.centre + self.course.drift(stamp), self.region.up)

    def touches(self, other: "Track2D", stamp: float) -> bool:
        """Whether the two overlap in the picture, or nearly."""
        gaps = (self._latest.pixels + self.course.drift(stamp))[:, None] - other._latest.pixels
        return bool((gaps * gaps).sum(2).min() < (_TOUCH * self.region.radius) ** 2)

    def is_before(self, other: "Track2D") -> bool:
        """Whether they are clearly the nearer of the two."""
        return self.course.nearness > other.course.nearness + _NEARER * self.region.radius

    def coincides(self, reading: Detection) -> bool:
        """Whether a reading lies on their latest."""
        gaps = np.linalg.norm(spine(reading) - spine(self._latest), axis=1)
        return bool(gaps[:-1].mean() < _ONE_BODY * self._latest.region.radius)  # feet are often made up

    def unlikeness(self, reading: Detection, stamp: float) -> float:
        """How far a reading is from what is expected of them, in place and colours. Zero is perfect."""
        return self.course.miss(reading, stamp) / reading.region.radius + 1 - self.likeness(reading)

    def likeness(self, reading: Detection) -> float:
        return likeness(self._appearance, reading.appearance)

    def is_in(self, reading: Detection, stamp: float) -> bool:
        """Whether place and colours say that the reading shows this person."""
        alike = self.likeness(reading)
        if reading.presence < 0.5 and (alike < _UNMISTAKABLE or reading.clarity < 0.4):
            return False
        radius = self.last.region.radius
        trunk_moved = np.linalg.norm((spine(reading) - spine(self.last))[:2], axis=1).max() / radius
        if alike < ALIKE:  # the light changed, or they hold something up; a passer-by would move on
            return bool(trunk_moved < _STILL)
        reach = min(0.5 + _SPEED * abs(stamp - self.stamp), _MAX_REACH)
        return bool(trunk_moved < reach) and 1 / _MAX_GROWTH < reading.region.radius / radius < _MAX_GROWTH

    def update(self, reading: Detection, stamp: float, crowded: bool = False) -> None:
        """Take a reading that `is_in` accepted. It is `crowded` if somebody else overlaps it."""
        # What follows a gap counts for no more than any other frame.
        weight = 1 - math.exp(-min(abs(stamp - self.stamp), 0.2) / _LEARNING_TIME)
        self.clarity += (reading.clarity - self.clarity) * weight
        self.proven |= self.clarity >= CLEAR
        if self.likeness(reading) >= ALIKE:
            self.last = reading
        else:
            weight /= 2
        self._appearance = self._appearance + (reading.appearance - self._appearance) * weight
        self.region = self.region.towards(reading.region)
        self.course.update(reading, stamp, crowded)
        self.stamp, self._latest, self._lost_at = stamp, reading, None


def owner(people: Sequence[Track2D], reading: Detection, stamp: float) -> Track2D | None:
    """The likeliest of those whom the reading may show."""
    possible = [person for person in people if person.is_in(reading, stamp)]
    if len(possible) > 1:
        possible.sort(key=lambda person: person.unlikeness(reading, stamp))
    return possible[0] if possible else None

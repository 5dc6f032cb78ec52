"""A 2D track: what one view remembers of a person, and the gate that says whether a detection shows them."""

import math
from collections.abc import Sequence

import numpy as np

from pose_core.frame import Frame
from pose_estimation.detection.appearance import likeness
from pose_estimation.detection.detection import CLEAR, FAINT, HAZY, PRESENT, Detection
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.coasting import Coasting
from pose_estimation.tracking2d.constant_velocity import ConstantVelocityModel, midline
from pose_estimation.tracking2d.optical_flow import OpticalFlowTracker

ALIKE = 0.77
"""Likeness from which colours are one person's: mostly above 0.9 for the same, and below 0.7 for another."""
_UNMISTAKABLE = 0.9  # from there, colours overrule a network that doubts that anybody is present
_LEARNING_TIME = 1.5  # seconds over which colours may change, as when somebody turns or walks into shade
# Lengths are in radii of a person's region, of about a metre each. They come from the size of a body.
_STILL = 0.1  # the network's noise on a trunk
_SPEED = 4.0  # a second: a run
_MAX_REACH = 2.5  # half a second of that run; further away, colours alone would decide
_MAX_GROWTH = 1.7  # the ratio of the radii of a standing and a crouching person
_TOUCH = 0.3  # between the nearest landmarks of two people: a trunk's width
_NEARER = 0.05  # between the heights of two people's feet: the lift of a foot in a step
_ONE_BODY = 0.12  # between two detections: half a trunk's depth


class Track2D:
    def __init__(self, number: int, detection: Detection, stamp: float) -> None:
        self.number = number
        self.region = detection.region
        """Where to look next."""
        self.last = detection
        """The last detection whose colours were this person's."""
        self.clarity = detection.clarity
        """The recent mean of the detections' clarity."""
        self.proven = detection.clarity >= CLEAR
        """Whether it has ever been clear that this is a person."""
        self.flow = OpticalFlowTracker()
        self.stamp = self._first_stamp = stamp
        """The time of the latest detection."""
        self._appearance, self._latest = detection.appearance, detection
        self.motion = ConstantVelocityModel(detection, stamp)
        self.coasted: Detection | None = None
        """Where optical flow has them in the present frame, if the network cannot read them."""
        self._coasting: Coasting | None = None
        self._lost_at: float | None = None

    @property
    def age(self) -> float:
        """Seconds from the first detection to the last."""
        return self.stamp - self._first_stamp

    def lost_for(self, stamp: float) -> float:
        """Seconds since the first frame that did not show them."""
        return 0.0 if self._lost_at is None else stamp - self._lost_at

    def lose(self, stamp: float) -> None:
        self._lost_at = stamp if self._lost_at is None else self._lost_at

    def coast(self, before: Frame, frame: Frame, allowed: bool) -> bool:
        """Carry them on from the frame before by optical flow alone. Returns whether they are still there."""
        if not (allowed and self.proven and self._lost_at is None):
            self._coasting = None
        elif not self._coasting:
            self._coasting = Coasting(self._latest, before.picture, self._appearance)
        self.coasted = self._coasting(frame.picture) if self._coasting else None
        if self.coasted:
            self.region = self.coasted.region
        else:
            self._coasting = None
        return self.coasted is not None

    def least_clarity(self, detection: Detection) -> float:
        """The clarity from which a detection is better than coasting."""
        return HAZY if self.coasted or self.likeness(detection) < ALIKE else FAINT

    def expected(self, stamp: float) -> Region:
        """Where they are, if they have gone on as they were going."""
        return Region(self.region.centre + self.motion.drift(stamp), self.region.up)

    def touches(self, other: "Track2D", stamp: float) -> bool:
        """Whether the two overlap in the picture, or nearly."""
        gaps = (self._latest.pixels + self.motion.drift(stamp))[:, None] - other._latest.pixels
        return bool((gaps * gaps).sum(2).min() < (_TOUCH * self.region.radius) ** 2)

    def is_before(self, other: "Track2D") -> bool:
        """Whether they are clearly the nearer of the two."""
        return self.motion.nearness > other.motion.nearness + _NEARER * self.region.radius

    def coincides(self, detection: Detection) -> bool:
        """Whether a detection lies on their latest."""
        gaps = np.linalg.norm(midline(detection) - midline(self._latest), axis=1)
        return bool(gaps[:-1].mean() < _ONE_BODY * self._latest.region.radius)  # feet are often made up

    def unlikeness(self, detection: Detection, stamp: float) -> float:
        """How far a detection is from what is expected of them, in place and colours. Zero is perfect."""
        return self.motion.miss(detection, stamp) / detection.region.radius + 1 - self.likeness(detection)

    def likeness(self, detection: Detection) -> float:
        return likeness(self._appearance, detection.appearance)

    def is_in(self, detection: Detection, stamp: float) -> bool:
        """Whether place and colours say that the detection shows this person."""
        alike = self.likeness(detection)
        if detection.presence < PRESENT and (alike < _UNMISTAKABLE or detection.clarity < 0.4):
            return False
        radius = self.last.region.radius
        trunk_moved = np.linalg.norm((midline(detection) - midline(self.last))[:2], axis=1).max() / radius
        if alike < ALIKE:  # the light changed, or they hold something up; a passer-by would move on
            return bool(trunk_moved < _STILL)
        reach = min(0.5 + _SPEED * abs(stamp - self.stamp), _MAX_REACH)
        return bool(trunk_moved < reach) and 1 / _MAX_GROWTH < detection.region.radius / radius < _MAX_GROWTH

    def update(self, detection: Detection, stamp: float, crowded: bool = False) -> None:
        """Take a detection that `is_in` accepted. It is `crowded` if somebody else overlaps it."""
        # What follows a gap counts for no more than any other frame.
        weight = 1 - math.exp(-min(abs(stamp - self.stamp), 0.2) / _LEARNING_TIME)
        self.clarity += (detection.clarity - self.clarity) * weight
        self.proven |= self.clarity >= CLEAR
        if self.likeness(detection) >= ALIKE:
            self.last = detection
        else:
            weight /= 2
        self._appearance = self._appearance + (detection.appearance - self._appearance) * weight
        self.region = self.region.towards(detection.region)
        self.motion.update(detection, stamp, crowded)
        self.stamp, self._latest, self._lost_at = stamp, detection, None
        self.coasted = self._coasting = None


def owner(people: Sequence[Track2D], detection: Detection, stamp: float) -> Track2D | None:
    """The likeliest of those whom the detection may show."""
    possible = [person for person in people if person.is_in(detection, stamp)]
    if len(possible) > 1:
        possible.sort(key=lambda person: person.unlikeness(detection, stamp))
    return possible[0] if possible else None

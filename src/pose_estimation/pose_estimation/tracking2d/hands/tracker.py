"""Follows everybody's hands through one camera's frames."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pose_core.frame import Frame, Picture
from pose_core.humanoid import SIDES
from pose_core.landmarks import HandSighting, Landmarks, Sighting
from pose_estimation.detection.mediapipe.hand import HandDetection
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.hands.phantoms import Belief
from pose_estimation.tracking2d.hands.wrists import Wrists
from pose_estimation.tracking2d.search import Detect

PRESENT, PRESENT_AT_WRIST = 0.5, 0.3
"""The presence from which a reading counts. A wrist speaks for the hand at its end."""
PALM_INTERVAL, PALM_AFTERTHOUGHT = 0.2, 1.0
"""Seconds between searches for palms: with nothing in view; and beside one hand or a body with no hands."""
RETRY = 0.1
"""A wrist that has shown no hand for some time is left alone for this share of that time."""
_HINT = 0.1  # the presence that earns a rough region a second look
_LONGEST_PAUSE = 0.2  # seconds
_ZOOMS = (0.55, 0.7, 0.45)  # hand lengths around a wrist's hand: what fails at one often works at the next
_SIDE_MEMORY = 1.0  # seconds
_SAME_HAND = 0.25  # radii between the landmarks of two readings
_SETTLED = 0.35  # radii between where the network looked and where it would rather have

Read = Callable[[Picture, Region], HandDetection]


@dataclass
class _Hand:
    reading: HandDetection
    region: Region
    rightness: float
    """Its mean of late."""
    age: float = 0.0
    side: str | None = None
    """Which of the body's wrists it is at."""


class HandTracker:
    """Adds the hands to a view's bodies."""

    def __init__(
        self, find_bodies: Callable[[Frame], Landmarks], detect: Detect, read: Read, read_quickly: Read
    ) -> None:
        """A body's hands share each frame's time with the pose network, so those are `read_quickly`."""
        self._find_bodies, self._reads = find_bodies, (read, read_quickly)
        self._first = _Pair(detect, *self._reads)
        """The only pair that looks for hands with no body. The others come from the wrists alone."""
        self._pairs: dict[int, _Pair] = {}
        """By their bodies' tracks."""

    def __call__(self, frame: Frame) -> Landmarks:
        view = Landmarks(frame.camera, frame.stamp, frame.picture.size, ())
        if self._others_in_view() or self._first.wants_body(frame.stamp):
            view = self._find_bodies(frame)
        self._pairs = {
            body.track: self._pairs[body.track] for body in view.people if body.track in self._pairs
        }
        if not view.people:
            return self._first(frame, view)
        people: list[Sighting] = []
        hands: list[HandSighting] = []
        for body in view.people:
            if body.track not in self._pairs:
                taken = self._first in self._pairs.values()
                self._pairs[body.track] = _Pair(lambda *_: [], *self._reads) if taken else self._first
            pair = self._pairs[body.track]
            own = pair(frame, replace(view, people=(body,)))
            people += own.people
            hands += [hand for hand in own.hands if hand.track is not None or pair is self._first]
        return replace(view, people=tuple(people), hands=tuple(hands))

    def _others_in_view(self) -> bool:
        return any(pair is not self._first for pair in self._pairs.values())


class _Pair:
    """A hand is read where it was in the last frame. New ones come from a wrist or the palm detector."""

    def __init__(self, detect: Detect, read: Read, read_quickly: Read) -> None:
        self._detect, self._read, self._read_quickly = detect, read, read_quickly
        self._close_ups = itertools.cycle((0.5, 0.0, 0.5, 1.0))
        self._stamp = -math.inf
        self._forget()

    def _forget(self) -> None:
        self._hands: list[_Hand] = []
        self._belief = Belief()
        self._searched_at = -math.inf
        self._missed: dict[str, tuple[float, float, int]] = {}
        """For each side, when its wrist was first and last read in vain, and how often."""

    def wants_body(self, stamp: float) -> bool:
        return stamp < self._stamp or self._belief.worth_seeking(stamp, has_hands=bool(self._hands))

    def __call__(self, frame: Frame, view: Landmarks) -> Landmarks:
        """`view` shows one body or none. It comes back with the hands, and without a body that they belie."""
        seconds, self._stamp = frame.stamp - self._stamp, frame.stamp
        if seconds < 0:
            self._forget()
        had, self._hands = self._hands, []
        for hand in had:
            self._follow(hand, frame.picture, seconds)
        wrists = self._belief(view, [hand.reading for hand in self._hands])
        self._claim(wrists)
        if wrists:
            self._try_wrists(wrists, frame)
        if not any(hand.side for hand in self._hands):
            self._try_palms(frame, hurry=len(self._hands) < len(had) and not wrists, body=bool(wrists))
        if wrists and any(hand.age == 0 for hand in self._hands):
            wrists = self._belief(view, [hand.reading for hand in self._hands])
            self._claim(wrists)
        return replace(view, people=view.people if wrists else (), hands=self._sightings(view))

    def _follow(self, hand: _Hand, picture: Picture, seconds: float) -> None:
        if reading := self._settle(picture, hand.region, at_wrist=bool(hand.side), new=False):
            hand.reading, hand.region = reading, hand.region.towards(reading.region)
            hand.age += seconds
            share = seconds / (min(hand.age, _SIDE_MEMORY) + seconds + 1e-9)
            hand.rightness += share * (reading.rightness - hand.rightness)
            self._hands.append(hand)

    def _try_wrists(self, wrists: Wrists, frame: Frame) -> None:
        for side in SIDES:
            first, last, tries = self._missed.get(side, (frame.stamp, frame.stamp, 0))
            followed = any(hand.side == side for hand in self._hands)
            if followed or not (region := wrists.region(side, _ZOOMS[tries % len(_ZOOMS)])):
                self._missed.pop(side, None)
            elif frame.stamp - last >= min(RETRY * (last - first), _LONGEST_PAUSE):
                self._missed[side] = first, frame.stamp, tries + 1
                self._adopt(frame.picture, region, at_wrist=True)
                self._claim(wrists)
                if any(hand.side == side for hand in self._hands):
                    del self._missed[side]

    def _try_palms(self, frame: Frame, hurry: bool, body: bool) -> None:
        interval = PALM_AFTERTHOUGHT if body or self._hands else PALM_INTERVAL
        if len(self._hands) > 1 or not (hurry or frame.stamp - self._searched_at > interval - 1e-3):
            return
        self._searched_at, size = frame.stamp, np.array(frame.picture.size)
        regions = self._detect(frame.picture, size / 2, size.max())
        if not (regions or body or self._hands) and size.max() > 1.2 * size.min():
            centre = size.min() / 2 + (size - size.min()) * next(self._close_ups)
            regions = self._detect(frame.picture, centre, size.min())
        for region in regions[:2]:
            near = any(math.dist(region.centre, h.region.centre) < h.region.radius / 2 for h in self._hands)
            if len(self._hands) < 2 and not near:
                self._adopt(frame.picture, region, at_wrist=False)

    def _adopt(self, picture: Picture, region: Region, at_wrist: bool) -> None:
        if reading := self._settle(picture, region, at_wrist, new=True):
            self._hands.append(_Hand(reading, reading.region, reading.rightness))

    def _settle(self, picture: Picture, region: Region, at_wrist: bool, new: bool) -> HandDetection | None:
        """A hand that is not yet known, read again where the network says if the region was far off."""
        read, present = (self._read_at_wrist, PRESENT_AT_WRIST) if at_wrist else (self._read, PRESENT)
        tries, least, settled = (3, _HINT, _SETTLED) if new else (2, present, 2 * _SETTLED)
        for _ in range(tries):
            reading = read(picture, region)
            if reading.presence < least or (
                reading.presence >= present and region.distance(reading.region) < settled
            ):
                break
            region = reading.region
        gaps = (np.linalg.norm(hand.reading.pixels - reading.pixels, axis=1).mean() for hand in self._hands)
        known = any(gap < _SAME_HAND * region.radius for gap in gaps)
        return reading if reading.presence >= present and not known else None

    def _read_at_wrist(self, picture: Picture, region: Region) -> HandDetection:
        """The slower network settles what the quick one is unsure of."""
        reading = self._read_quickly(picture, region)
        return self._read(picture, region) if _HINT / 2 < reading.presence < PRESENT_AT_WRIST else reading

    def _claim(self, wrists: Wrists | None) -> None:
        """Give each wrist the nearest hand. Where two are about as near, the hands' own looks decide."""
        for hand in self._hands:
            hand.side = None
        if not wrists:
            return
        pairs = [
            (gap + 0.3 * abs(hand.rightness - (side == "right")), side, hand)
            for side in SIDES
            for hand in self._hands
            if (gap := wrists.gap(side, hand.reading)) < 1
        ]
        for _, side, hand in sorted(pairs, key=lambda pair: pair[0]):
            if not hand.side and all(other.side != side for other in self._hands):
                hand.side = side
        # The others are somebody else's, but no body that shows no hands may stop a close-up.
        own = [hand for hand in self._hands if hand.side]
        self._hands = own or [hand for hand in self._hands if wrists.is_close_up(hand.reading)][:2]

    def _sightings(self, view: Landmarks) -> tuple[HandSighting, ...]:
        sightings = []
        for rank, hand in enumerate(sorted(self._hands, key=lambda hand: hand.rightness)):
            side = hand.side or SIDES[rank if len(self._hands) > 1 else hand.rightness > 0.5]
            reading, track = hand.reading, view.people[0].track if hand.side else None
            agreement = reading.rightness if side == "right" else 1 - reading.rightness
            sightings.append(
                HandSighting(side, track, reading.pixels, reading.presence * agreement, reading.metric)
            )
        return tuple(sightings)

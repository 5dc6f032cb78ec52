"""Tracking by detection: follows everybody's hands through one camera's frames."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pose_core.cameras.camera import Camera
from pose_core.frame import Frame, Picture
from pose_core.humanoid import SIDES
from pose_core.landmarks import CameraMotion, HandSighting, Landmarks
from pose_estimation.detection.hand_detection import HandDetection
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.assignment import greedy_assignment
from pose_estimation.tracking2d.hands.arms import CLOSE_UP, Arms
from pose_estimation.tracking2d.hands.close_up import with_hands
from pose_estimation.tracking2d.hands.phantoms import PhantomFilter
from pose_estimation.tracking2d.hands.search import PalmSearch, WristSearch
from pose_estimation.tracking2d.optical_flow import Bridges
from pose_estimation.tracking2d.rigid_flow import RigidFlow
from pose_estimation.tracking2d.search import Detect
from pose_estimation.tracking2d.tracker import IDLE_INTERVAL, SEARCH_INTERVAL

PRESENT, PRESENT_AT_WRIST = 0.5, 0.3
"""The presence from which a detection counts: MediaPipe's own, and less where a wrist speaks for it."""
# These were tuned on renders and on the five real clips of `bench/hands.py`.
_HINT = 0.1  # the presence that earns a rough region a second look
_SAME_HAND = 0.25  # radii between the landmarks of two detections
_SETTLED = 0.35  # radii between where the network looked and where it would rather have
_SIDE_MEMORY = 1.0  # seconds over which a hand's looks are averaged

ReadHand = Callable[[Picture, Region], HandDetection]
Wrist = tuple[int, str]
"""A body's track, and a side."""


@dataclass(eq=False)
class HandTrack2D:
    detection: HandDetection
    region: Region
    """Where to look next."""
    rightness: float
    """Its recent mean."""
    age: float = 0.0
    wrist: Wrist | None = None
    flow: RigidFlow | None = None

    def update(self, detection: HandDetection, seconds: float) -> None:
        self.detection, self.region = detection, self.region.towards(detection.region)
        self.age += seconds
        share = seconds / (min(self.age, _SIDE_MEMORY) + seconds + 1e-9)
        self.rightness += share * (detection.rightness - self.rightness)

    def explains(self, other: HandDetection, region: Region, at_wrist: bool) -> bool:
        """Whether a detection in `region` is this hand again or, with no wrist of its own, a part of it."""
        own = self.detection
        gaps = np.linalg.norm(other.pixels[:, None] - own.pixels, axis=2)
        is_part = not at_wrist and np.median(gaps.min(1)) < _SAME_HAND * own.region.radius
        return bool(is_part or gaps.diagonal().mean() < _SAME_HAND * region.radius)


class HandTracker:
    """A hand is read where it was in the last frame. New ones come from a wrist or the palm detector."""

    def __init__(
        self,
        find_bodies: Callable[[Frame], Landmarks],
        detect: Detect,
        read_quickly: ReadHand,
        read: ReadHand | None = None,
        bridges: Bridges = (),
    ) -> None:
        """With the slower network `read`, views get everybody's hands, and hands that have no body.

        Without it, hands are looked for only where a close-up cuts a forearm off, to place that arm. With
        `bridges`, optical flow stands in for the network on a body's calm hands.
        """
        self._find_bodies, self._detect = find_bodies, detect
        self._read_quickly, self._read, self._bridges = read_quickly, read, bridges
        self._stamp = math.inf

    def _start(self) -> None:
        self._hands: list[HandTrack2D] = []
        self._bodies: list[Arms] = []
        """Those of the present frame that are no phantoms."""
        self._phantoms, self._palm_search = PhantomFilter(), PalmSearch(self._detect)
        self._wrist_searches: dict[Wrist, WristSearch] = {}
        self._motion = CameraMotion()

    def __call__(self, frame: Frame) -> Landmarks:
        seconds, self._stamp, size = frame.stamp - self._stamp, frame.stamp, frame.picture.size
        if seconds < 0:
            self._start()
        view = Landmarks(frame.camera, frame.stamp, size, ())
        if not self._read or self._phantoms.is_worth_seeking(frame.stamp, bool(self._hands)):
            view = self._find_bodies(frame)
        bodies = [Arms(body, size) for body in view.people]
        if not (self._read or any(arms.cut_off for arms in bodies)):
            self._hands = []
            return view

        had, self._hands = self._hands, []
        for hand in had:
            hand.region = hand.region.towards(self._with_wrist(hand, bodies))
            if detection := self._follow(hand, frame, self._is_at_wrist(hand, bodies)):
                hand.update(detection, seconds)
                self._hands.append(hand)
        self._associate(bodies, frame)
        self._try_wrists(frame)
        if self._try_palms(frame, lost=len(self._hands) < len(had)):
            self._associate(self._bodies, frame)

        lens = Camera.ideal(frame.camera, size)
        placed = {arms.body: with_hands(arms, self._hands_of(arms), lens) for arms in self._bodies}
        if not self._read:
            return replace(view, people=tuple(placed.get(body, body) for body in view.people))
        # With no body the camera is taken to stand still, since a lone hand would pass for a pan or a cut.
        self._motion = (
            view.camera_motion if placed else replace(self._motion, focal_length=frame.focal_length)
        )
        return replace(
            view, people=tuple(placed.values()), hands=self._sightings(), camera_motion=self._motion
        )

    def detections(self) -> list[HandDetection]:
        """The hands of the last frame, whether or not views get them."""
        return [hand.detection for hand in self._hands]

    def _with_wrist(self, hand: HandTrack2D, bodies: list[Arms]) -> Region:
        """The hand's region, moved as far as its wrist has since the last frame, if that is well seen."""
        places = [
            arms.wrist(hand.wrist[1])
            for arms in (*self._bodies, *bodies)
            if hand.wrist and arms.body.track == hand.wrist[0] and hand.wrist[1] not in arms.unseen
        ]
        move = places[1] - places[0] if len(places) == 2 else 0
        return Region(hand.region.centre + move, hand.region.up)

    def _follow(self, hand: HandTrack2D, frame: Frame, at_wrist: bool) -> HandDetection | None:
        if at_wrist and hand.flow and (pixels := hand.flow.carry(frame, self._bridges)) is not None:
            return replace(hand.detection, pixels=pixels)
        if detection := self._settle(frame.picture, hand.region, at_wrist, new=False):
            hand.flow = RigidFlow(frame, detection.region, detection.pixels)
        return detection

    def _associate(self, bodies: list[Arms], frame: Frame) -> None:
        """Drop the phantoms among the bodies, and give each wrist of the others its likeliest hand."""
        self._bodies = self._phantoms(bodies, self.detections(), frame.stamp)
        wrists = greedy_assignment(
            (cost, hand, (arms.body.track, side))
            for arms in self._bodies
            for side in SIDES
            for hand in self._hands
            if (cost := arms.cost(side, hand.detection, hand.rightness)) < math.inf
        )
        for hand in self._hands:
            hand.wrist = wrists.get(hand)
        # The others are somebody else's, but no body that shows no hands may stop a close-up of a hand.
        least = CLOSE_UP * min(frame.picture.size) * bool(self._bodies)
        owned = [hand for hand in self._hands if hand.wrist]
        self._hands = owned or [hand for hand in self._hands if hand.detection.length >= least][:2]

    def _try_wrists(self, frame: Frame) -> None:
        searches, self._wrist_searches = self._wrist_searches, {}
        for arms in self._bodies:
            for side in SIDES if self._read else arms.cut_off:
                if side in self._hands_of(arms) or not arms.region(side, 1):
                    continue
                wrist = arms.body.track, side
                search = self._wrist_searches[wrist] = searches.get(wrist) or WristSearch(frame.stamp)
                region = (zoom := search.zoom(frame.stamp)) and arms.region(side, zoom)
                if region and self._adopt(frame.picture, region, at_wrist=side not in arms.unseen):
                    self._associate(self._bodies, frame)

    def _try_palms(self, frame: Frame, lost: bool) -> bool:
        """Returns whether that found a hand. One that has just been `lost` is looked for at once."""
        awaited = [arms.length for arms in self._bodies if set(arms.unseen) - set(self._hands_of(arms))]
        if not awaited and (len(self._hands) > 1 or any(hand.wrist for hand in self._hands)):
            return False
        empty = not (self._bodies or self._hands)
        interval, known = SEARCH_INTERVAL if empty else IDLE_INTERVAL, len(self._hands)
        if lost and (awaited or not self._bodies):
            interval = 0
        for region in self._palm_search(frame, interval, min(awaited, default=0), thoroughly=empty)[:2]:
            near = any(math.dist(region.centre, h.region.centre) < h.region.radius / 2 for h in self._hands)
            if not near and (awaited or len(self._hands) < 2):
                self._adopt(frame.picture, region, at_wrist=False)
        return len(self._hands) > known

    def _adopt(self, picture: Picture, region: Region, at_wrist: bool) -> bool:
        if detection := self._settle(picture, region, at_wrist, new=True):
            self._hands.append(HandTrack2D(detection, detection.region, detection.rightness))
        return detection is not None

    def _settle(self, picture: Picture, region: Region, at_wrist: bool, new: bool) -> HandDetection | None:
        """A hand that is not yet known, read again where the network says if the region was far off."""
        present = PRESENT_AT_WRIST if at_wrist else PRESENT
        tries, least, settled = (3, _HINT, _SETTLED) if new else (2, present, 2 * _SETTLED)
        for _ in range(tries):
            found = self._detection(picture, region, present)
            if found.presence < least or (
                found.presence >= present and region.distance(found.region) < settled
            ):
                break
            region = found.region
        known = any(hand.explains(found, region, at_wrist) for hand in self._hands)
        return found if found.presence >= present and not known else None

    def _detection(self, picture: Picture, region: Region, present: float) -> HandDetection:
        """A body's hands share the frame's time with the body, so the slow network only settles doubts."""
        if self._read and present == PRESENT and not any(arms.unseen for arms in self._bodies):
            return self._read(picture, region)
        quick = self._read_quickly(picture, region)
        return self._read(picture, region) if self._read and _HINT / 2 < quick.presence < present else quick

    @staticmethod
    def _is_at_wrist(hand: HandTrack2D, bodies: list[Arms]) -> bool:
        unseen = [(arms.body.track, side) for arms in bodies for side in arms.unseen]
        return hand.wrist is not None and hand.wrist not in unseen

    def _hands_of(self, arms: Arms) -> dict[str, HandDetection]:
        return {h.wrist[1]: h.detection for h in self._hands if h.wrist and h.wrist[0] == arms.body.track}

    def _sightings(self) -> tuple[HandSighting, ...]:
        sightings = []
        for rank, hand in enumerate(sorted(self._hands, key=lambda h: (h.wrist or (), h.rightness))):
            track, side = hand.wrist or (None, SIDES[rank if len(self._hands) > 1 else hand.rightness > 0.5])
            found = hand.detection
            confidence = found.presence * (found.rightness if side == "right" else 1 - found.rightness)
            sightings.append(HandSighting(side, track, found.pixels, confidence, found.metric))
        return tuple(sightings)

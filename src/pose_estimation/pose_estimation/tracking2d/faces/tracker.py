"""Tracking by detection: follows everybody's face through one camera's frames."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.face import SHAPES
from pose_core.frame import Frame, Picture
from pose_core.landmarks import FaceSighting, Landmarks
from pose_core.live.one_euro import OneEuroFilter
from pose_estimation.detection.face_detection import FACE_SCALE, READABLE, FaceDetection
from pose_estimation.detection.hand_detection import HandDetection
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.assignment import greedy_assignment
from pose_estimation.tracking2d.backoff import Backoff
from pose_estimation.tracking2d.faces.heads import SMALLEST, Head
from pose_estimation.tracking2d.faces.readability import readability
from pose_estimation.tracking2d.optical_flow import Bridges
from pose_estimation.tracking2d.rigid_flow import RigidFlow
from pose_estimation.tracking2d.search import Detect
from pose_estimation.tracking2d.tracker import IDLE_INTERVAL, SEARCH_INTERVAL

CLOSE_UP = 0.4
"""The radius of a face that fills two thirds of the picture's shorter side, as a share of that side.

The pose network then has to imagine the body, and may put its head anywhere.
"""
STEADYING = 0.05, 80.0
"""The cutoff and beta with which MediaPipe steadies a mesh for the shape network, in face sizes."""
BACKOFF = 1.0, 0.3
"""See `Backoff`, for a head that shows no face. It is a choice between delay and CPU time."""
_SETTLED = 0.3  # radii between where the network looked and where it would rather have
_SHRUNK = 0.8  # a face that is followed may get so much smaller than one that is looked for
_SAME_FACE = 0.7  # radii from the middle of a face, which reach to its edge


@dataclass(eq=False)
class FaceTrack2D:
    detection: FaceDetection
    body: int | None = None
    flow: RigidFlow | None = None
    """Only while the expression cannot be read, and just the head's rotation is wanted."""
    steadying: OneEuroFilter = field(default_factory=lambda: OneEuroFilter(*STEADYING))


class FaceTracker:
    """A face is read where it was in the last frame. New ones come from a body's head or the detector."""

    def __init__(
        self,
        find_bodies: Callable[[Frame], Landmarks],
        detect: Detect,
        read: Callable[[Picture, Region], FaceDetection],
        read_shapes: Callable[[Floats], Floats],
        hands: Callable[[], Sequence[HandDetection]] = tuple,
        bridges: Bridges = (),
    ) -> None:
        """`hands` gives those that `find_bodies` has just seen. See `RigidFlow` for the `bridges`."""
        self._find_bodies, self._hands, self._bridges = find_bodies, hands, bridges
        self._detect, self._read, self._read_shapes = detect, read, read_shapes
        self._stamp = math.inf

    def _start(self) -> None:
        self._faces: list[FaceTrack2D] = []
        self._head_searches: dict[int, Backoff] = {}
        self._searched_at = -math.inf

    def __call__(self, frame: Frame) -> Landmarks:
        if frame.stamp < self._stamp:
            self._start()
        self._stamp, view = frame.stamp, self._find_bodies(frame)
        heads = [Head(body) for body in view.people]
        had, self._faces = self._faces, []
        for face in had:
            if detection := self._follow(face, frame):
                face.detection = detection
                self._faces.append(face)
        self._associate(heads, frame)
        self._try_heads(heads, frame)
        self._try_detector(heads, frame)
        if not self._faces:
            return view
        return replace(view, faces=tuple(self._sighting(face, frame, view) for face in self._faces))

    def _follow(self, face: FaceTrack2D, frame: Frame) -> FaceDetection | None:
        last = face.detection
        if face.flow and (pixels := face.flow.carry(frame, self._bridges)) is not None:
            return replace(last, points=np.column_stack([pixels, last.points[:, 2]]))
        face.flow = None
        return self._settle(frame.picture, last.region)

    def _associate(self, heads: list[Head], frame: Frame) -> None:
        """Give each head the face that its nose is on. Where there is no body, one face is kept by itself."""
        bodies = greedy_assignment(
            (miss, face, head.track)
            for head in heads
            for face in self._faces
            if (miss := head.miss(face.detection)) < _SAME_FACE or _is_close_up(face.detection.region, frame)
        )
        for face in self._faces:
            face.body = bodies.get(face)
        self._faces = [face for face in self._faces if face in bodies] if heads else self._faces[:1]

    def _try_heads(self, heads: list[Head], frame: Frame) -> None:
        searches, self._head_searches = self._head_searches, {}
        for head in heads:
            if head.may_show_face and all(face.body != head.track for face in self._faces):
                search = self._head_searches[head.track] = searches.get(head.track) or Backoff(
                    frame.stamp, *BACKOFF
                )
                if search.is_due(frame.stamp):
                    self._adopt(head.region(), heads, frame)

    def _try_detector(self, heads: list[Head], frame: Frame) -> None:
        if self._faces or frame.stamp - self._searched_at < (IDLE_INTERVAL if heads else SEARCH_INTERVAL):
            return
        self._searched_at, size = frame.stamp, np.array(frame.picture.size)
        for region in self._detect(frame.picture, size / 2, max(size.max(), FACE_SCALE * size.min()))[:1]:
            if not heads or _is_close_up(region, frame):
                self._adopt(region, heads, frame)

    def _adopt(self, region: Region, heads: list[Head], frame: Frame) -> None:
        if detection := self._settle(frame.picture, region, new=True):
            self._faces.append(FaceTrack2D(detection))
            self._associate(heads, frame)

    def _settle(self, picture: Picture, region: Region, new: bool = False) -> FaceDetection | None:
        """A face that is not yet known, read again where the network says if the region was far off."""
        found = self._read(picture, region)
        if found.logit > 0 and (new or region.distance(found.region) > _SETTLED):
            found = self._read(picture, found.region)
        known = any(found.region.distance(face.detection.region) < _SETTLED for face in self._faces)
        return found if found.logit > 0 and found.span >= _SHRUNK * SMALLEST and not known else None

    def _sighting(self, face: FaceTrack2D, frame: Frame, view: Landmarks) -> FaceSighting:
        found = face.detection
        steady = face.steadying(found.pixels, frame.stamp, np.ptp(found.pixels, axis=0).mean())
        confidence = readability(frame.picture, found, self._hands(), view.people)
        is_readable = confidence >= READABLE
        face.flow = None if is_readable else face.flow or RigidFlow(frame, found.region, found.pixels)
        shapes = self._read_shapes(steady) if is_readable else np.zeros(len(SHAPES))
        return FaceSighting(face.body, found.pixels, confidence, found.metric, shapes)


def _is_close_up(region: Region, frame: Frame) -> bool:
    return region.radius > CLOSE_UP * min(frame.picture.size)

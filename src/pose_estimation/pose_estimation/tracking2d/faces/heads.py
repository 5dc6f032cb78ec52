"""What a body's landmarks in one view say of its face: where to look, and whether a face is its own."""

import math

import numpy as np

from pose_core.geometry.vectors import unit
from pose_core.landmarks import JOINTS, Sighting
from pose_estimation.detection.face_detection import EYES_APART, FaceDetection, face_region
from pose_estimation.detection.hand_detection import pixels_per_metre
from pose_estimation.detection.region import Region

SMALLEST = 22
"""Pixels between the outer corners of the eyes, under which the mesh lost rendered faces half the time."""
FACE_HEIGHT = 0.18
"""Metres from the chin to the top of the mesh, on MediaPipe's canonical face."""
_AVERTED = -0.3  # the cosine of a head's turn from the camera, well past the profile

_HEAD = slice(JOINTS.index("left_shoulder"))
_NOSE = JOINTS.index("nose")
_EYES, _EARS = ([JOINTS.index(f"{side}_{name}") for side in ("left", "right")] for name in ("eye", "ear"))
_MOUTH = [JOINTS.index("mouth_left"), JOINTS.index("mouth_right")]


class Head:
    def __init__(self, body: Sighting) -> None:
        self.track, self._body = body.track, body
        self._nose = body.pixels[_NOSE]
        self._scale = pixels_per_metre(body.pixels[_HEAD], body.metric[_HEAD])
        """In pixels a metre."""

    @property
    def may_show_face(self) -> bool:
        """Whether it is large enough, and not turned away."""
        forward = unit(self._body.metric[_NOSE] - self._body.metric[_EARS].mean(0))
        return bool(self._scale * EYES_APART >= SMALLEST and -forward[2] > _AVERTED)

    def region(self) -> Region:
        pixels = self._body.pixels
        eyes, mouth, ears = (pixels[rows].mean(0) for rows in (_EYES, _MOUTH, _EARS))
        x, y = mouth - eyes
        return face_region((2 * eyes + mouth + ears) / 4, np.array([y, -x]), FACE_HEIGHT * self._scale)

    def miss(self, face: FaceDetection) -> float:
        """How far the body's nose is from the middle of that face, in the face's radii."""
        return math.dist(self._nose, face.region.centre) / face.region.radius

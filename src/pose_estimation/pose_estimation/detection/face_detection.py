"""What the face mesh network makes of one region of a picture."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pose_core.arrays import Floats
from pose_core.face_mesh import rows
from pose_estimation.detection.region import MARGIN, Region

FACE_SCALE = 1.5
"""The side of the network's crop over that of the box around the face, as in MediaPipe's own graph."""
EYES_APART = 0.089
"""Metres between the outer corners of the eyes, on MediaPipe's canonical face."""
READABLE = 0.5
"""The `FaceSighting.confidence` from which its shapes mean something."""
EYE_CORNERS = rows(33, 263)
"""The outer ones, right and left."""


def face_region(centre: Floats, across: Floats, side: float) -> Region:
    """For a face in a box of this `side`. `across` (2,) leads from its right eye to its left, in pixels."""
    up = np.array([across[1], -across[0]]) / (np.hypot(*across) + 1e-9)
    return Region(centre, up * side * FACE_SCALE / (2 * MARGIN))


@dataclass(frozen=True, eq=False)
class FaceDetection:
    points: Floats
    """(146, 3) `face_mesh.POINTS` in the picture, and their depths, all in pixels."""
    logit: float
    """Of the chance that the region holds a face."""

    @property
    def pixels(self) -> Floats:
        return self.points[:, :2]

    @cached_property
    def span(self) -> float:
        """Pixels between the outer corners of the eyes, if the face were seen squarely."""
        return float(np.linalg.norm(np.subtract(*self.points[EYE_CORNERS]))) + 1e-9

    @property
    def turn(self) -> float:
        """Radians to either side of the camera."""
        return math.asin(abs(np.subtract(*self.points[EYE_CORNERS, 2])) / self.span)

    @cached_property
    def metric(self) -> Floats:
        return (self.points - self.points.mean(0)) * EYES_APART / self.span

    @cached_property
    def region(self) -> Region:
        """Where the network would rather have looked."""
        right, left = self.pixels[EYE_CORNERS]
        low, high = self.pixels.min(0), self.pixels.max(0)
        return face_region((low + high) / 2, left - right, (high - low).max())

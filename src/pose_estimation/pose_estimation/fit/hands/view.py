"""What one camera says of one hand, as rays."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import dots
from pose_core.humanoid import SIDES
from pose_core.landmarks import HandSighting
from pose_estimation.detection.hand_detection import HAND_LENGTH, pixels_per_metre
from pose_estimation.fit.camera_rays import CameraRays, cast
from pose_estimation.fit.hands.model import PALM

HALF_TRUSTED = 60
"""The length in pixels at which a hand's landmarks count half. It was tuned with `HandFit`'s constants."""


@dataclass(frozen=True, eq=False)
class HandView(CameraRays):
    """Rows follow `KEYPOINTS`. `confidence` says only which lie in the picture."""

    side: str
    agreement: float
    """From 0 to 1: how much it looks like a hand of that side. Where it does not, its landmarks are poor."""
    sharpness: float
    """From 0 to 1: what its landmarks count for beside those of a close-up."""
    track: int | None
    """That of its body in this camera; None if it was seen with no body."""

    @classmethod
    def of(cls, hand: HandSighting, camera: Camera, stamp: float, mirrored: bool = False) -> "HandView":
        arrays = cast(camera, hand.pixels, np.ones(len(hand.pixels)), hand.metric, PALM, mirrored)
        side = SIDES[SIDES.index(hand.side) ^ mirrored]
        area = (HAND_LENGTH * pixels_per_metre(hand.pixels, hand.metric)) ** 2
        return cls(camera, stamp, *arrays, side, hand.confidence, area / (area + HALF_TRUSTED**2), hand.track)

    @property
    def alone(self) -> bool:
        return self.track is None

    @property
    def usable(self) -> bool:
        """Whether the numbers are sound, and most of the hand is in the picture."""
        is_sound = math.isfinite(np.vdot(self.rays, self.shape))
        spread = min(np.abs(each - each[0]).max() for each in (self.rays, self.shape))
        return bool(is_sound and 2 * self.confidence.sum() > len(self.rays) and spread > 1e-3)

    def taken_for(self, side: str) -> "HandView":
        return self if side == self.side else replace(self, side=side, agreement=1 - self.agreement)

    def across(self, positions: Floats) -> Floats:
        """(21, 3) from each ray straight to its position (21, 3)."""
        offsets = positions - self.origin
        return offsets - self.rays * dots(offsets, self.rays)[:, None]

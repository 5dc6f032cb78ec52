"""What one camera says of one person, as rays."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import unit
from pose_core.humanoid import SIDES
from pose_core.landmarks import CameraMotion, Sighting
from pose_estimation.detection.keypoint_model import KeypointModel
from pose_estimation.detection.keypoint_models import keypoint_models
from pose_estimation.fit.camera_rays import CameraRays, cast
from pose_estimation.fit.faces.view import FaceView
from pose_estimation.fit.model import LANDMARKS, OTHER_SIDE, PRIOR_POINTS, TRUNK, points
from pose_estimation.prior.body_points import SEGMENTS
from pose_estimation.prior.history import Sample

STILL = CameraMotion()

_STARTS, _ENDS = PRIOR_POINTS[SEGMENTS].T
_WRISTS, _PINKIES, _INDICES = points("wrist"), points("pinky"), points("index")
_HANDS, _EARS = np.column_stack([_WRISTS, _PINKIES, _INDICES]), points("ear")
_NO_RANGES, _UNPLACED = np.zeros(len(LANDMARKS)), np.full(len(LANDMARKS), np.nan)


@dataclass(frozen=True, eq=False)
class View(CameraRays):
    """Rows follow `POINTS`."""

    sighting: Sighting
    mirrored: bool
    motion: CameraMotion
    """Of a lone camera. The lens has been turned by it already."""
    hand_depths: Floats
    """(points,) metres behind the ears of the points that the hand network has placed; NaN for the others."""
    ranges: Floats
    """(points,) metres along each ray to the surface that a depth camera sees; 0 where there is none."""
    face: FaceView | None = None
    """The one that was found on this body."""

    @classmethod
    def of(
        cls,
        sighting: Sighting,
        camera: Camera,
        stamp: float,
        mirrored: bool = False,
        motion: CameraMotion = STILL,
    ) -> "View":
        rows = LANDMARKS[OTHER_SIDE] if mirrored else LANDMARKS
        pixels, metric = keypoint_models()[sighting.model].corrected(sighting.pixels, sighting.metric)
        rays, confidence, shape, axes = cast(
            camera, pixels.take(rows, 0), sighting.confidence[rows], metric.take(rows, 0), TRUNK, mirrored
        )
        # Fingers in the image show where the wrist is, even beyond its edge.
        confidence[_WRISTS] = np.maximum(
            confidence[_WRISTS], np.minimum(confidence[_PINKIES], confidence[_INDICES])
        )
        depths = _UNPLACED.copy() if sighting.placed_hands else _UNPLACED
        for side in sighting.placed_hands:
            hand = _HANDS[SIDES.index(side) ^ mirrored]
            depths[hand] = sighting.metric[rows[hand], 2] - sighting.metric[rows[_EARS], 2].mean()
            confidence[hand] = sighting.confidence[rows[hand]]  # the fingers show where the rest is
        ranges = _NO_RANGES
        if sighting.depths is not None:
            ranges = sighting.depths[rows] / (rays @ camera.rotation[:, 2])
        return cls(camera, stamp, rays, confidence, shape, axes, sighting, mirrored, motion, depths, ranges)

    @property
    def placed(self) -> Flags:
        return ~np.isnan(self.hand_depths)

    @property
    def has_ranges(self) -> bool:
        return self.sighting.depths is not None and bool(self.ranges.any())

    @property
    def track(self) -> int:
        return self.sighting.track

    @property
    def model(self) -> KeypointModel:
        return keypoint_models()[self.sighting.model]

    @property
    def usable(self) -> bool:
        """Whether the numbers are sound, and enough of the person shows to place them."""
        return math.isfinite(np.vdot(self.rays, self.shape)) and bool(self.confidence.sum() > 3)

    @property
    def prominence(self) -> float:
        """How large and how clear the person is in the image."""
        return float(np.ptp(self.rays[TRUNK], axis=0).max() * self.confidence.sum())

    def flipped(self) -> "View":
        return View.of(self.sighting, self.lens, self.stamp, not self.mirrored, self.motion)

    def relabelled(self, order: Ints) -> "View":
        by_point = "rays", "confidence", "shape", "hand_depths", "ranges"
        return replace(self, **{name: getattr(self, name)[order] for name in by_point})

    def sample(self, trust: Floats, down: Floats, with_depth: bool = True) -> Sample:
        """For the prior, with the `trust` (points,) in each ray. `down` (3,) need only be rough."""
        table = np.concatenate([self.rays, trust[:, None]], 1).take(PRIOR_POINTS, 0)
        directions = unit(self.shape.take(_ENDS, 0) - self.shape.take(_STARTS, 0)) * with_depth
        return Sample(self.camera, self.stamp, table, directions, down, self.motion.translating)

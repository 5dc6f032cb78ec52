"""What one camera says of one person, as rays."""

from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import unit
from pose_core.landmarks import CameraMotion, Sighting
from pose_estimation.detection.keypoint_model import KeypointModel
from pose_estimation.detection.keypoint_models import keypoint_models
from pose_estimation.fit.camera_rays import CameraRays, cast
from pose_estimation.fit.model import LANDMARKS, OTHER_SIDE, PRIOR_POINTS, TRUNK, points
from pose_estimation.prior.body_points import SEGMENTS
from pose_estimation.prior.history import Sample

_STARTS, _ENDS = PRIOR_POINTS[SEGMENTS].T
_WRISTS, _FINGERS = points("wrist"), points("pinky", "index").reshape(2, 2)
_STILL = CameraMotion()


@dataclass(frozen=True, eq=False)
class View(CameraRays):
    """Rows follow `POINTS`."""

    sighting: Sighting
    mirrored: bool
    motion: CameraMotion
    """Of a lone camera. The lens has been turned by it already."""

    @classmethod
    def of(
        cls,
        sighting: Sighting,
        camera: Camera,
        stamp: float,
        mirrored: bool = False,
        motion: CameraMotion = _STILL,
    ) -> "View":
        rows = LANDMARKS[OTHER_SIDE] if mirrored else LANDMARKS
        pixels, metric = keypoint_models()[sighting.model].corrected(sighting.pixels, sighting.metric)
        rays, confidence, shape, axes = cast(
            camera, pixels[rows], sighting.confidence[rows], metric[rows], TRUNK, mirrored
        )
        # Fingers in the image show where the wrist is, even beyond its edge.
        confidence[_WRISTS] = np.maximum(confidence[_WRISTS], confidence[_FINGERS].min(0))
        return cls(camera, stamp, rays, confidence, shape, axes, sighting, mirrored, motion)

    @property
    def track(self) -> int:
        return self.sighting.track

    @property
    def model(self) -> KeypointModel:
        return keypoint_models()[self.sighting.model]

    @property
    def usable(self) -> bool:
        """Whether the numbers are sound, and enough of the person shows to place them."""
        return bool(np.isfinite(self.rays + self.shape).all() and self.confidence.sum() > 3)

    @property
    def prominence(self) -> float:
        """How large and how clear the person is in the image."""
        return float(np.ptp(self.rays[TRUNK], axis=0).max() * self.confidence.sum())

    def flipped(self) -> "View":
        return View.of(self.sighting, self.lens, self.stamp, not self.mirrored, self.motion)

    def relabelled(self, order: Ints) -> "View":
        return replace(
            self, rays=self.rays[order], confidence=self.confidence[order], shape=self.shape[order]
        )

    def sample(self, trust: Floats, down: Floats, with_depth: bool = True) -> Sample:
        """For the prior, with the `trust` (points,) in each ray. `down` (3,) need only be rough."""
        table = np.concatenate([self.rays, trust[:, None]], 1).take(PRIOR_POINTS, 0)
        directions = unit(self.shape.take(_ENDS, 0) - self.shape.take(_STARTS, 0)) * with_depth
        return Sample(self.camera, self.stamp, table, directions, down, self.motion.translating)

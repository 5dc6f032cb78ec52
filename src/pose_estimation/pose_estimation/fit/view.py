"""What one camera says of one person, as rays."""

from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Ints
from pose_core.cameras.camera import Camera
from pose_core.landmarks import Sighting
from pose_estimation.fit.camera_rays import CameraRays, cast
from pose_estimation.fit.depth_bias import unbiased
from pose_estimation.fit.model import LANDMARKS, OTHER_SIDE, TRUNK, UNDRAWN


@dataclass(frozen=True, eq=False)
class View(CameraRays):
    """Rows follow `POINTS`."""

    sighting: Sighting
    mirrored: bool

    @classmethod
    def of(cls, sighting: Sighting, camera: Camera, stamp: float, mirrored: bool = False) -> "View":
        rows = LANDMARKS[OTHER_SIDE] if mirrored else LANDMARKS
        metric = unbiased(sighting.metric[LANDMARKS])[OTHER_SIDE if mirrored else slice(None)]
        seen = UNDRAWN @ sighting.pixels[rows], sighting.confidence[rows], metric
        return cls(camera, stamp, *cast(camera, *seen, TRUNK, mirrored), sighting, mirrored)

    @property
    def track(self) -> int:
        return self.sighting.track

    @property
    def usable(self) -> bool:
        """Whether the numbers are sound, and enough of the person shows to place them."""
        return bool(np.isfinite(self.rays + self.shape).all() and self.confidence.sum() > 3)

    @property
    def prominence(self) -> float:
        """How large and how clear the person is in the picture."""
        return float(np.ptp(self.rays[TRUNK], axis=0).max() * self.confidence.sum())

    def flipped(self) -> "View":
        return View.of(self.sighting, self.lens, self.stamp, not self.mirrored)

    def relabelled(self, order: Ints) -> "View":
        return replace(
            self, rays=self.rays[order], confidence=self.confidence[order], shape=self.shape[order]
        )

"""What all fits in one world share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pose_core.arrays import Floats
from pose_core.person import BONES, HEIGHT
from pose_core.solver import Solver
from pose_estimation.fit.lone_camera import LoneCamera
from pose_estimation.fit.model import CAMERA, LINKS, SKELETON


@dataclass(frozen=True)
class FitContext:
    solver: Solver
    lone_camera: LoneCamera | None
    """None when the cameras are calibrated."""
    has_floor: bool
    height: float
    """The person's, where the cameras cannot measure it; else 0."""

    @cached_property
    def known(self) -> tuple[Floats, Floats]:
        """(coordinates,) the values of those that need no fitting, and flags that say which they are."""
        known = {"size": np.log(self.height / HEIGHT)} if self.height else {}
        known |= {} if self.lone_camera else dict.fromkeys(CAMERA, 0.0)
        return SKELETON.coordinates(known), SKELETON.coordinates(dict.fromkeys(known, 1))

    def locate(self, x: Floats) -> Floats:
        """The landmarks of the skeleton, which stands at `x`, in the frame of the views."""
        positions = self.solver.kinematics.positions.take(LINKS, 0)
        return self.lone_camera.locate(x, positions) if self.lone_camera else positions

    def bones(self, x: Floats) -> tuple[Floats, Floats]:
        """A `Pose`'s translations and rotations of the skeleton, which stands at `x`."""
        kinematics = self.solver.kinematics
        translations = np.concatenate([x[None, :3], kinematics.offsets[1 : len(BONES)]])
        return translations, kinematics.rotations()[: len(BONES)]

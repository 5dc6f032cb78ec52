"""What all fits in one world share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.geometry import quaternions
from pose_core.person import BONES, HEIGHT
from pose_core.solver import Solver
from pose_estimation.fit.lone_camera import LoneCamera, placed, turned
from pose_estimation.fit.model import CAMERA, LINKS, SKELETON
from pose_estimation.fit.view import View

_IMAGE_DOWN = np.array([0, 1.0, 0])


@dataclass(frozen=True)
class FitContext:
    solver: Solver
    lone_camera: LoneCamera | None
    """None when the cameras are calibrated."""
    has_floor: bool
    height: float
    """The person's, where the cameras cannot measure it; else 0."""

    @cached_property
    def known(self) -> tuple[Floats, Flags]:
        """(coordinates,) the values of those that need no fitting, and flags that say which they are."""
        known = {"size": np.log(self.height / HEIGHT)} if self.height else {}
        known |= {} if self.lone_camera else dict.fromkeys(CAMERA, 0.0)
        return SKELETON.coordinates(known), SKELETON.coordinates(dict.fromkeys(known, 1)) > 0

    def down(self, view: View) -> Floats:
        """(3,) whichever of the image's four edges lies lowest, as a direction in the views' frame."""
        if self.lone_camera:
            return _IMAGE_DOWN
        right, down, _ = view.lens.rotation.T
        if not self.has_floor or down[2] - 0.5 <= min(
            -abs(right[2]), -down[2]
        ):  # upright, unless clearly not
            return down
        return min(right, -right, -down, key=lambda edge: edge[2])

    def locate(self, x: Floats) -> Floats:
        """The points (points, 3) of the skeleton, which stands at `x`, among the views' rays."""
        positions = self.solver.kinematics.positions.take(LINKS, 0)
        return placed(x, turned(x, positions), self.lone_camera.cast_zoom) if self.lone_camera else positions

    def bones(self, x: Floats) -> tuple[Floats, Floats]:
        """A `Pose`'s translations and rotations of the skeleton, which stands at `x`.

        Where one camera guesses the distance, the last of any sinking is taken out by lifting the whole body.
        """
        kinematics = self.solver.kinematics
        translations = np.concatenate([x[None, :3], kinematics.offsets[1 : len(BONES)]])
        if self.has_floor and (self.height or self.lone_camera):
            translations[0, 2] -= min(kinematics.positions[:, 2].min(), 0)
        rotations = kinematics.rotations()
        rotations[0] = quaternions.multiply(rotations[-1], rotations[0])
        return translations, rotations[: len(BONES)]

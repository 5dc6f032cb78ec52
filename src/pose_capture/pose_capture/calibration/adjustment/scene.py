"""The data of bundle adjustment: observations of planar targets, and the poses that should explain them."""

from dataclasses import dataclass, field, replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.cameras.up_direction import moved

Target = int | tuple[str, int]
"""A tag's id, or the board at one moment: a camera's name if only that one can have seen it, and a number."""


@dataclass(frozen=True, eq=False)
class Observation:
    """One camera's observation of one target."""

    camera: str
    target: Target
    points: Floats
    """(n, 3) on the target, in metres."""
    pixels: Floats
    """(n, 2)."""
    covariance: Floats
    """(2n, 2n) of the flattened pixels."""
    velocity: Floats | float = 0.0
    """(n, 2) pixels a second, for a board that was moving."""

    @property
    def of_tag(self) -> bool:
        return isinstance(self.target, int)


@dataclass(frozen=True, eq=False)
class Scene:
    cameras: dict[str, Camera]
    targets: dict[Target, Floats]
    """`world_from_target` (4, 4)."""
    floor: frozenset[Target] = field(default_factory=frozenset)
    """The tags that lie on z = 0."""

    def corners(self, target: Target, points: Floats) -> Floats:
        """Points (n, 3) of a target, in the world."""
        return points @ self.targets[target][:3, :3].T + self.targets[target][:3, 3]

    def error(self, observation: Observation) -> float:
        """The root mean square reprojection error, in pixels."""
        camera = self.cameras[observation.camera]
        expected = camera.project(self.corners(observation.target, observation.points))
        errors = expected - observation.pixels - observation.velocity * camera.delay
        return float(np.sqrt(np.mean(np.sum(errors**2, axis=1))))

    def moved(self, new_from_old: Floats) -> "Scene":
        cameras = dict(zip(self.cameras, moved(list(self.cameras.values()), new_from_old), strict=True))
        return replace(self, cameras=cameras, targets={k: new_from_old @ v for k, v in self.targets.items()})

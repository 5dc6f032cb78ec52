"""Gaussian priors on a camera's intrinsics: exact ones from a file, or the usual range of webcams."""

from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera

PARAMETERS = ("focal", "aspect", "cx", "cy", "k1", "k2", "p1", "p2", "k3", "delay")
"""A camera's parameters besides its extrinsics. The focal length is fx, and the aspect fy - fx."""


def lens_parameters(camera: Camera) -> Floats:
    (fx, _, cx), (_, fy, cy) = camera.matrix[:2]
    return np.array([fx, fy - fx, cx, cy, *camera.distortions[:5], camera.delay])


def with_lens_parameters(camera: Camera, values: Floats) -> Camera:
    focal, aspect, cx, cy = values[:4]
    matrix = np.array([[focal, 0, cx], [0, focal + aspect, cy], [0, 0, 1]])
    distortions = np.concatenate([values[4:9], camera.distortions[5:]])
    return replace(camera, matrix=matrix, distortions=distortions, delay=float(values[9]))


@dataclass(frozen=True, eq=False)
class LensPrior:
    camera: Camera
    sigmas: Floats
    """The standard deviation of each of `PARAMETERS` around the camera's own; zero holds a term fixed."""

    @property
    def known(self) -> bool:
        return not self.sigmas[0]

    @classmethod
    def exact(cls, camera: Camera) -> "LensPrior":
        return cls(replace(camera, delay=0.0), np.zeros(len(PARAMETERS)))

    @classmethod
    def webcam(cls, name: str, size: tuple[int, int], board: bool) -> "LensPrior":
        """Tags show a focal length and some radial distortion; a board shows everything."""
        side = max(size)
        if board:
            sigmas = [side, 0.003 * side, 0.02 * side, 0.02 * side, 0.3, 0.3, 0.003, 0.003, 0.2, 0]
        else:
            sigmas = [side, 0, 0, 0, 0.25, 0.15, 0, 0, 0, 0]
        return cls(Camera.ideal(name, size), np.array(sigmas))

    def freeing(self, **sigmas: float) -> "LensPrior":
        return replace(
            self, sigmas=np.array([sigmas.get(t, s) for t, s in zip(PARAMETERS, self.sigmas, strict=True)])
        )

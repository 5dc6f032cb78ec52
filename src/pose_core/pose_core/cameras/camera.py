"""A pinhole camera with OpenCV's distortion model, and its place in the world."""

from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from pose_core.arrays import Floats
from pose_core.geometry.vectors import rigid, unit

WEBCAM_DIAGONAL_FOV = np.radians(70)

# OpenCV's default of five rounds leaves pixels of error in a wide lens. Version 4 has its own name for more.
_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-6)
_undistort: Any = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)


@dataclass(frozen=True, eq=False)
class Camera:
    """Axes are OpenCV's (X right, Y down, Z forward), with pixel centres at whole numbers."""

    name: str
    size: tuple[int, int]
    """Width and height in pixels."""
    matrix: Floats
    """(3, 3) intrinsics."""
    distortions: Floats = field(default_factory=lambda: np.zeros(5))
    """k1, k2, p1, p2, k3, and any further terms of OpenCV's model."""
    world_from_camera: Floats = field(default_factory=lambda: np.eye(4))
    """(4, 4), in metres."""
    delay: float = 0.0
    """Seconds by which this camera's stamps are later than the moment they show."""

    @classmethod
    def ideal(cls, name: str, size: tuple[int, int], diagonal_fov: float = WEBCAM_DIAGONAL_FOV) -> "Camera":
        """A centred lens with no distortion, at the world's origin."""
        width, height = size
        focal = np.hypot(width, height) / 2 / np.tan(diagonal_fov / 2)
        matrix = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        return cls(name, size, matrix)

    @property
    def position(self) -> Floats:
        return self.world_from_camera[:3, 3]

    @property
    def rotation(self) -> Floats:
        """(3, 3) world from camera."""
        return self.world_from_camera[:3, :3]

    def scaled(self, scale: float, size: tuple[int, int]) -> "Camera":
        """For pictures enlarged by `scale`, and then cut or padded to `size` at the right and bottom."""
        shift = (scale - 1) / 2
        resize = np.array([[scale, 0, shift], [0, scale, shift], [0, 0, 1]])
        return replace(self, size=size, matrix=resize @ self.matrix)

    def project(self, points: Floats) -> Floats:
        """World points (n, 3) to pixels (n, 2)."""
        local = (points - self.position) @ self.rotation
        pixels = cv2.projectPoints(local, np.zeros(3), np.zeros(3), self.matrix, self.distortions)[0]
        return pixels.reshape(-1, 2)

    def undistort(self, pixels: Floats) -> Floats:
        """Pixels (n, 2) to points (n, 2) on the plane one metre in front of the camera."""
        points = np.asarray(pixels, float).reshape(-1, 1, 2)
        rays = _undistort(points, self.matrix, self.distortions, R=None, P=None, criteria=_CONVERGED)
        return rays.reshape(-1, 2)


def look_at(position: ArrayLike, target: ArrayLike) -> Floats:
    """`world_from_camera` (4, 4) of a camera with a level horizon."""
    forward = np.subtract(target, position, dtype=float)
    right = np.cross(forward, (0, 0, 1))
    axes = np.array([right, np.cross(forward, right), forward])
    return rigid(unit(axes).T, position)

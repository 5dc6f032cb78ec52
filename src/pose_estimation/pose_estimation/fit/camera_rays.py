"""A network's landmarks in one picture, as rays from the camera: of a body and of a hand alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import centroid, dots, unit


@dataclass(frozen=True, eq=False)
class CameraRays:
    """Axes are the rig's."""

    lens: Camera
    stamp: float
    rays: Floats
    """(points, 3) unit directions."""
    confidence: Floats
    """(points,) zero outside the picture."""
    shape: Floats
    """(points, 3) the network's own 3D estimate, in metres."""
    axes: Floats
    """(3, 3) rows that point right, down and away in the network's crop."""

    @property
    def camera(self) -> str:
        return self.lens.name

    @property
    def origin(self) -> Floats:
        return self.lens.position

    @property
    def has_depth(self) -> bool:
        """Whether the network gives a 3D estimate. If not, `shape` is all zeros."""
        return bool(self.shape.any())

    def misses(self, positions: Floats) -> Floats:
        """(..., points) how far each position (..., points, 3) lies from its ray."""
        return ray_distances(positions - self.origin, self.rays)


def stacked(views: Sequence[CameraRays]) -> tuple[Floats, Floats]:
    """The views' origins (views, 1, 3) and rays (views, points, 3)."""
    return np.array([view.origin for view in views])[:, None], np.array([view.rays for view in views])


def ray_distances(offsets: Floats, rays: Floats) -> Floats:
    """How far points lie from their rays (..., 3). `offsets` (..., 3) lead to them from the rays' origins."""
    along = np.maximum(dots(offsets, rays), 0)
    return np.sqrt(np.maximum(dots(offsets, offsets) - along * along, 0))


def crop_axes(middle: Floats) -> Floats:
    """(3, 3) rows right, down and away: a network takes the ray (x, y, 1) to its crop's middle for Z."""
    x, y, _ = middle.tolist()
    right, away = 1 / math.hypot(1, x), 1 / math.hypot(1, x, y)
    down = right * away
    return np.array(
        [(right, 0, -x * right), (-x * y * down, away / right, -y * down), (x * away, y * away, away)]
    )


def cast(
    camera: Camera, pixels: Floats, confidence: Floats, metric: Floats, middle: Ints, mirrored: bool
) -> tuple[Floats, Floats, Floats, Floats]:
    """The arrays of `CameraRays`, from a sighting's. The crop was centred on the landmarks `middle`."""
    pixels, shape = pixels.astype(float), metric.astype(float)
    if mirrored:
        pixels[:, 0] = camera.size[0] - 1 - pixels[:, 0]
        shape[:, 0] *= -1
    inside = np.minimum(np.maximum(pixels, 0), camera.size)
    rays = np.ones((len(pixels), 3))
    rays[:, :2] = camera.undistort(inside)
    if np.count_nonzero(beyond := pixels - inside):
        confidence = confidence * ~beyond.any(1)
        # A lens's distortion is known only inside its picture, so beyond that the rays spread evenly.
        rays[:, :2] += beyond / camera.matrix[0, 0]
    camera_from_world = camera.rotation.T
    axes = crop_axes(centroid(rays.take(middle, 0))) @ camera_from_world
    return unit(rays) @ camera_from_world, confidence, shape @ axes, axes


def place(shape: Floats, views: Sequence[CameraRays]) -> Floats:
    """The shift (3,) that brings a shape (points, 3) nearest to the views' rays."""
    origins, rays = stacked(views)
    weights = (np.array([view.confidence for view in views]).ravel() + 1e-3) ** 2
    gaps, rays = (origins - shape).reshape(-1, 3), rays.reshape(-1, 3)
    weighted = rays.T * weights
    # The tiny excess keeps rays that are all alike from leaving the distance undefined.
    hessian = np.eye(3) * (weights.sum() * (1 + 1e-12)) - weighted @ rays
    return np.linalg.solve(hessian, weights @ gaps - weighted @ dots(gaps, rays))

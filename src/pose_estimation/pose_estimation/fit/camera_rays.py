"""A network's landmarks in one picture, as rays from the camera: of a body and of a hand alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import unit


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
        offsets = positions - self.origin
        along = np.maximum((offsets * self.rays).sum(-1), 0)
        return np.sqrt(np.maximum((offsets * offsets).sum(-1) - along * along, 0))


def crop_axes(middle: Floats) -> Floats:
    """(3, 3) rows right, down and away: a network takes the ray (x, y, 1) to its crop's middle for Z."""
    x, y, _ = middle.tolist()
    return unit(np.array([(1, 0, -x), (-x * y, 1 + x * x, -y), (x, y, 1)]))


def cast(
    camera: Camera, pixels: Floats, confidence: Floats, metric: Floats, middle: Ints, mirrored: bool
) -> tuple[Floats, Floats, Floats, Floats]:
    """The arrays of `CameraRays`, from a sighting's. The crop was centred on the landmarks `middle`."""
    pixels, shape = pixels.astype(float), metric.astype(float)
    if mirrored:
        pixels[:, 0] = camera.size[0] - 1 - pixels[:, 0]
        shape[:, 0] *= -1
    inside = pixels.clip(0, camera.size)
    confidence = confidence * (inside == pixels).all(1)
    # A lens's distortion is known only inside its picture, so beyond that the rays spread evenly.
    rays = np.ones((len(pixels), 3))
    rays[:, :2] = camera.undistort(inside) + (pixels - inside) / camera.matrix[0, 0]
    axes = crop_axes(rays[middle].mean(0)) @ camera.rotation.T
    rays = unit(rays) @ camera.rotation.T
    return rays, confidence, shape @ axes, axes


def place(shape: Floats, views: Sequence[CameraRays]) -> Floats:
    """The shift (3,) that brings a shape (points, 3) nearest to the views' rays."""
    rays = np.array([view.rays for view in views])
    trust = np.array([view.confidence + 1e-3 for view in views])
    across = (np.eye(3) - rays[..., :, None] * rays[..., None, :]) * trust[..., None, None]
    gaps = (across @ np.array([view.origin - shape for view in views])[..., None]).ravel()
    return np.linalg.lstsq(across.reshape(-1, 3), gaps, rcond=None)[0]

"""Reprojection: from the world of the fusion's poses back to the pixels of a camera's own images."""

from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import rigid
from pose_core.landmarks import Landmarks
from pose_core.pose import Pose
from pose_estimation.fit import lone_camera
from pose_estimation.fusion import Fusion

NEAREST = 0.05
"""Metres in front of the camera from which a point has a pixel."""
ROUND_TRIP = 0.02
"""How far, at one metre, a pixel's ray may miss the point that gave the pixel."""


@dataclass(frozen=True, eq=False)
class Projection:
    lens: Camera
    """In the frame of the fit's rays."""
    views_from_world: Floats
    """(4, 4). For a lone camera it is affine, since it also holds the focal length that the fit has found."""
    mirrored: bool
    scale: Floats | float = 1.0
    """Of the image that is drawn on, across and down."""

    def resized(self, scale: Floats) -> "Projection":
        return replace(self, scale=scale)

    def __call__(self, points: Floats) -> Floats:
        """World points (..., 3) to pixels (..., 2). They are NaN where the lens cannot show a point."""
        lens, transform = self.lens, self.views_from_world
        in_views = points.reshape(-1, 3) @ transform[:3, :3].T + transform[:3, 3]
        local, pixels = (in_views - lens.position) @ lens.rotation, lens.project(in_views)
        hidden = local[:, 2] < NEAREST
        if lens.distortions.any():  # Far outside the image, the polynomial folds points back into it.
            misses = lens.undistort(pixels) * local[:, 2:] - local[:, :2]
            hidden |= ~(np.hypot(*misses.T) < ROUND_TRIP * local[:, 2])
        if self.mirrored:
            pixels[:, 0] = lens.size[0] - 1 - pixels[:, 0]
        pixels[hidden] = np.nan
        return pixels.reshape(*points.shape[:-1], 2) * self.scale


def projections(fusion: Fusion, view: Landmarks, pose: Pose) -> tuple[Projection, Projection]:
    """Those of a person's body and of their hands into one image. `pose` is one of the fusion's last."""
    cameras, fit_from_world = fusion.cameras, np.linalg.inv(fusion.anchor.recording_from_fit)
    mirrored = cameras.health_of(view.camera).mirrored
    if cameras.rig:
        camera = cameras.rig.camera(view.camera, view.size)
        if view.world_from_camera is not None:
            camera = replace(camera, world_from_camera=view.world_from_camera)
        return (both := Projection(camera, fit_from_world, mirrored)), both
    lens, coordinates = fusion.placement
    assert lens
    x = coordinates.get(pose.person)
    body = hands = np.linalg.inv(fusion.world_from_views(x)) @ fit_from_world
    if x is not None:
        # Hands are fitted to the rays as they were cast, and the body through a focal length of its own.
        # The pose may also have been lifted out of the floor, so it is carried by its hips.
        zoom = lone_camera.zoom_of(lens)
        hips, *ends = lone_camera.placed(x, lone_camera.turned(x, x[:3] + np.eye(4, 3, -1)), zoom)
        linear = np.transpose(ends - hips) @ fit_from_world[:3, :3]
        body = rigid(linear, hips - linear @ pose.translations[0])
    return Projection(lens, body, mirrored), Projection(lens, hands, mirrored)

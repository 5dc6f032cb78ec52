"""Carries a calibration over to pictures of another resolution or orientation, where that can be told."""

from dataclasses import replace

import numpy as np

from pose_core.cameras.camera import Camera
from pose_core.errors import PoseError
from pose_core.geometry.vectors import rigid

PADDING = 15
"""Pixels that codecs add or drop at the right or bottom edge, as between 1080 and 1088."""


def fitted_to(camera: Camera, size: tuple[int, int]) -> Camera:
    """The same camera for pictures of that width and height."""
    if camera.size == size:
        return camera
    fitted = _scaled(camera, size)
    # A camera calibrated lying on its side can have been turned upright in only one way.
    rightward_rise = camera.rotation[2, 0]
    if fitted is None and abs(rightward_rise) > 2 * abs(camera.rotation[2, 1]) + 0.2:
        fitted = _scaled(_turned(camera, clockwise=rightward_rise < 0), size)
    if fitted is not None:
        return fitted
    turned = (size[0] > size[1]) != (camera.size[0] > camera.size[1])
    raise PoseError(
        f"Camera {camera.name} was calibrated at {camera.size[0]}x{camera.size[1]}, but its pictures are "
        f"{size[0]}x{size[1]}, and how they were {'turned' if turned else 'cropped'} cannot be told. "
        "Record at the calibrated size and orientation, or calibrate again."
    )


def _scaled(camera: Camera, size: tuple[int, int]) -> Camera | None:
    long_side = int(np.argmax(camera.size))
    scale = size[long_side] / camera.size[long_side]
    same_shape = np.abs(np.divide(size, scale) - camera.size).max() <= PADDING
    # Far from the centre, the principal point shows that the stated size is not the matrix's.
    centred = np.abs(camera.matrix[:2, 2] / camera.size - 0.5).max() < 0.12
    return camera.scaled(scale, size) if same_shape and centred else None


def _turned(camera: Camera, clockwise: bool) -> Camera:
    """The camera whose pictures are this one's turned by a quarter."""
    (width, height), sign = camera.size, 1 if clockwise else -1
    (fx, _, cx), (_, fy, cy) = camera.matrix[:2]
    cx, cy = (height - 1 - cy, cx) if clockwise else (cy, width - 1 - cx)
    old_from_new = rigid([[0, sign, 0], [-sign, 0, 0], [0, 0, 1]])
    distortions = camera.distortions[:8].copy()
    distortions[2:4] = sign * distortions[3], -sign * distortions[2]
    return replace(
        camera,
        size=(height, width),
        matrix=np.array([[fy, 0, cx], [0, fx, cy], [0, 0, 1]]),
        distortions=distortions,
        world_from_camera=camera.world_from_camera @ old_from_new,
    )

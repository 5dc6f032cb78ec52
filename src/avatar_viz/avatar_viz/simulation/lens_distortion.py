"""Simulates lens distortion by remapping the image of a pinhole camera."""

from dataclasses import replace

import cv2
import numpy as np

from pose_core.arrays import Bytes
from pose_core.cameras.camera import Camera
from pose_core.errors import PoseError

CELL = 8
"""Pixels between the points at which the lens is worked out exactly."""


class LensDistortion:
    def __init__(self, camera: Camera) -> None:
        width, height = camera.size
        columns, rows = ((np.arange(-1, side // CELL + 2) + 0.5) * CELL - 0.5 for side in camera.size)
        pixels = np.stack(np.meshgrid(columns, rows), -1).reshape(-1, 2)
        at_origin = replace(camera, world_from_camera=np.eye(4))
        rays = first = camera.undistort(pixels)
        for _ in range(6):  # OpenCV's inverse stops short in the corners of a strong lens
            reached = at_origin.project(np.column_stack([rays, np.ones(len(rays))]))
            rays = rays + first - camera.undistort(reached)
        valid = np.linalg.norm(reached - pixels, axis=1) < 0.5  # a polynomial lens can fold back on itself
        if valid.mean() < 0.5:
            raise PoseError(f"Camera {camera.name} has distortions that no lens has. Calibrate it again.")

        sources = rays * camera.matrix.diagonal()[:2]
        reach = np.array(camera.size)
        corner = np.floor(sources[valid].min(0).clip(-reach, reach))
        size = np.ceil(sources[valid].max(0).clip(-reach, reach) - corner).astype(int) + 1
        matrix = camera.matrix.copy()
        matrix[:2, 2] = -corner
        self.pinhole = replace(camera, size=tuple(size.tolist()), matrix=matrix, distortions=np.zeros(5))
        """A camera with no distortion that sees all that this one does."""
        coarse = np.where(valid[:, None], sources - corner, -1e4).reshape(len(rows), len(columns), 2)
        fine = cv2.resize(coarse.astype(np.float32), None, fx=CELL, fy=CELL)
        self._map = fine[CELL : CELL + height, CELL : CELL + width].copy()

    def warp(self, pinhole_image: Bytes) -> Bytes:
        return cv2.remap(pinhole_image, self._map, None, cv2.INTER_LINEAR)

"""A virtual stereo depth camera, with the noise and the holes of a RealSense D435."""

from collections.abc import Iterator
from contextlib import closing

import cv2
import numpy as np
from panda3d import core as p3d

from avatar_viz.rendering.canvas import FAR, NEAR, Canvas
from avatar_viz.rendering.stage import Stage
from bench.inputs.shoots import Shoot
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.frame import DepthImage

FOCAL_BASELINE = 445 * 0.05
"""Pixels times metres, at 848x480."""
DISPARITY_NOISE, DISPARITY_STEP = 0.08, 1 / 32
"""Pixels. That gives 32 mm at 3 m, in patches."""
DROPOUTS = 0.12
"""The share of the image that is lost in patches, as on dark or shiny cloth. Outlines are lost besides."""
WALL = 7.0


def true_depths(shoot: Shoot, index: int, times: list[float]) -> Iterator[Floats]:
    """(height, width) metres to the person, the floor, or a wall."""
    camera, stage, texture = shoot.cameras[index], Stage(shoot.avatar), p3d.Texture()
    room = _room(camera)
    stage.backdrop.hide()
    with closing(Canvas(stage.root, camera.size)) as canvas:
        canvas.output.add_render_texture(
            texture, p3d.GraphicsOutput.RTM_copy_ram, p3d.GraphicsOutput.RTP_depth
        )
        canvas.look_through(camera)
        for time in times:
            stage.show([shoot.truth(time)])
            canvas.draw()
            kind = np.float32 if texture.component_type == p3d.Texture.T_float else np.uint32
            buffer = np.frombuffer(texture.get_ram_image(), kind).reshape(camera.size[::-1])[::-1]
            fractions = buffer / (1 if kind is np.float32 else 2**32)
            yield np.minimum(FAR * NEAR / (FAR - fractions * (FAR - NEAR)), room)


def sensed(depths: Floats, random: np.random.Generator) -> DepthImage:
    """What the sensor makes of true depths: 16 bits of millimetres."""

    def patches(across: int) -> Floats:
        field = random.standard_normal((depths.shape[0] // across, depths.shape[1] // across), np.float32)
        return 1.15 * cv2.resize(field, depths.shape[::-1], interpolation=cv2.INTER_CUBIC)

    disparities = (FOCAL_BASELINE / depths).astype(np.float32)
    outlines = cv2.morphologyEx(disparities, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0.5
    shadows = cv2.dilate(disparities, np.ones((1, 9), np.uint8), anchor=(0, 0)) > disparities + 1
    measured = cv2.blur(disparities, (3, 3)) + DISPARITY_NOISE * patches(12)  # with flying pixels
    millimetres = 1000 * FOCAL_BASELINE / (np.round(measured / DISPARITY_STEP) * DISPARITY_STEP)
    lost = patches(24)
    holes = shadows | (outlines & (patches(6) > 0)) | (lost > np.quantile(lost[::8, ::8], 1 - DROPOUTS))
    return DepthImage(np.where(holes, 0, millimetres).astype(np.uint16), 0.001)


def _room(camera: Camera) -> Floats:
    pixels = np.dstack([*np.meshgrid(*map(np.arange, camera.size)), np.ones(camera.size[::-1])])
    falls = -pixels @ (camera.rotation @ np.linalg.inv(camera.matrix))[2]
    return camera.position[2] / np.maximum(falls, camera.position[2] / WALL)

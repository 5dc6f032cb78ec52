"""Flat images in the scene, such as the AprilTags on the demo's floor."""

from dataclasses import dataclass

import cv2
import numpy as np
from panda3d import core as p3d

from avatar_viz.rendering import graphics
from pose_core.arrays import Bytes, Floats

PAPER, INK = 245, 20


@dataclass(frozen=True, eq=False)
class Placard:
    image: Bytes
    """Grey (height, width) or RGB (height, width, 3). Each pixel is drawn as a sharp rectangle."""
    world_from_placard: Floats
    """(4, 4). The origin is the image's centre, X its right, Y its top; Z points at the reader."""
    size: tuple[float, float]
    """Width and height in metres."""

    def node(self) -> p3d.NodePath:
        rgb = cv2.cvtColor(self.image, cv2.COLOR_GRAY2RGB) if self.image.ndim == 2 else self.image
        texture = graphics.texture(rgb)
        texture.minfilter = texture.magfilter = p3d.SamplerState.FT_nearest
        node = graphics.textured_quad(texture)
        node.set_mat(graphics.matrix(self.world_from_placard * (self.size[0] / 2, self.size[1] / 2, 1, 1)))
        return node


def tag_placard(tag: int, size: float, x: float, y: float, yaw: float) -> Placard:
    """A tag36h11 on white paper on the floor. `size` is the black square's edge; its top is +Y at yaw 0."""
    family = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11)
    cells = cv2.aruco.generateImageMarker(family, tag, 8)[::-1, ::-1]  # OpenCV keeps them upside down
    image = np.pad(cells, 2, constant_values=255).clip(INK, PAPER)
    world_from_placard = np.eye(4)
    world_from_placard[:2] = (np.cos(yaw), -np.sin(yaw), 0, x), (np.sin(yaw), np.cos(yaw), 0, y)
    paper = size * len(image) / len(cells)
    return Placard(image, world_from_placard, (paper, paper))

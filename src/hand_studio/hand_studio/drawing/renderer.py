"""Off-screen rendering of the hand through a pinhole camera: colour, part mask and depth."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np
from panda3d import core as p3d

from avatar_viz.rendering.canvas import Canvas
from avatar_viz.rendering.offscreen import over
from hand_studio.drawing.figure import HandFigure
from hand_studio.drawing.look import Look, backdrop
from hand_studio.skin import skin_of
from pose_core.arrays import Bytes, Floats, Ints
from pose_core.cameras.camera import Camera
from pose_core.hand_pose import HandModel, HandPose
from pose_core.humanoid import SIDES

DEPTH_STEP = 1e-4
"""Metres."""
SMOOTH_UP_TO = 1280 * 960
"""Images of up to this many pixels are supersampled: drawn twice as large, and then shrunk."""
_CANVAS_STEP = 64
_CANVASES = 6
_TO_LIGHT = np.array([-0.4, -0.5, -0.77])  # in the camera's axes


@dataclass(frozen=True, eq=False)
class PosedHand:
    """A pose, and where it puts the hand in the world."""

    pose: HandPose
    frames: Floats
    """(22, 4, 4), as `HandModel.frames` gives them."""
    transforms: Floats

    @property
    def keypoints(self) -> Floats:
        """(21, 3)."""
        return self.frames[1:, :3, 3]

    @cached_property
    def vertices(self) -> Floats:
        """(v, 3)."""
        return skin_of(self.pose.side).vertices(self.transforms)

    @cached_property
    def box(self) -> Floats:
        """(2, 3): the least and the greatest coordinates of the hand, which ends at the wrist."""
        hand = self.vertices[skin_of(self.pose.side).hand_vertices].T.astype(float, order="C")
        return np.array([hand.min(axis=1), hand.max(axis=1)])


@dataclass(frozen=True, eq=False)
class LabelImages:
    parts: Bytes
    """(height, width): 0 for the background, and otherwise 1 plus an index into `PARTS`."""
    depth: Ints
    """(height, width) 16-bit steps of `DEPTH_STEP` along the camera's Z; 0 for the background."""


class Renderer:
    """Call `show`, then draw from any number of cameras. It belongs to the thread that first draws."""

    def __init__(self) -> None:
        self._models = {side: HandModel(side, coupled=False) for side in SIDES}
        self._figures: dict[str, HandFigure] = {}
        self._canvases: dict[tuple[int, int], tuple[Canvas, p3d.NodePath]] = {}
        self._backdrop = lru_cache(maxsize=12)(backdrop)

    def show(self, pose: HandPose) -> PosedHand:
        skin, frames = skin_of(pose.side), self._models[pose.side].frames(pose)
        if pose.side not in self._figures:
            self._figures[pose.side] = HandFigure(skin)
        self._figure = self._figures[pose.side]
        posed = PosedHand(pose, frames, skin.transforms(frames, pose.size))
        self._figure.set_pose(posed.transforms, pose.size)
        return posed

    def image(self, camera: Camera, look: Look) -> Bytes:
        """RGB (height, width, 3)."""
        scale = 2 if camera.size[0] * camera.size[1] <= SMOOTH_UP_TO else 1
        to_light = camera.rotation @ _TO_LIGHT if look.to_light is None else look.to_light
        node = self._figure.image(look, scale)
        node.set_shader_input("to_light", p3d.LVector3f(*to_light))
        layer = self._draw(node, camera, scale)
        layer = cv2.flip(cv2.resize(layer, camera.size, interpolation=cv2.INTER_AREA), 0)
        return over(layer, self._backdrop(look.background, look.clutter, camera.size))

    def labels(self, camera: Camera, look: Look) -> LabelImages:
        node = self._figure.labels(look)
        node.set_shader_input("to_light", p3d.LVector3f(0, 0, 1))
        layer = self._draw(node, camera, 1)[::-1]
        return LabelImages(layer[..., 2].copy(), layer.view("<u2")[..., 0].copy())

    def close(self) -> None:
        while self._canvases:
            self._canvases.popitem()[1][0].close()

    def _draw(self, node: p3d.NodePath, camera: Camera, scale: int) -> Bytes:
        """BGRA, bottom row first, `scale` times the camera's size; valid until the next drawing."""
        width, height = scale * camera.size[0], scale * camera.size[1]
        # A canvas is slow to make, so one serves all the sizes through which a window's edge is dragged.
        size = -(-width // _CANVAS_STEP) * _CANVAS_STEP, -(-height // _CANVAS_STEP) * _CANVAS_STEP
        canvas, scene = self._canvases[size] = self._take_canvas(size)
        canvas.look_through(camera.scaled(scale, size))
        node.reparent_to(scene)
        canvas.draw(overlay=False)
        node.remove_node()
        return canvas.pixels()[-height:, :width]

    def _take_canvas(self, size: tuple[int, int]) -> tuple[Canvas, p3d.NodePath]:
        """A least-recently-used cache. The caller puts the canvas back, which makes it the newest."""
        if size in self._canvases:
            return self._canvases.pop(size)
        if len(self._canvases) >= _CANVASES:
            self._canvases.pop(next(iter(self._canvases)))[0].close()
        scene = p3d.NodePath("studio")
        return Canvas(scene, size), scene

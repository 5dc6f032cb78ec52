"""Offscreen rendering of a stage, cheap enough to do without a GPU."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
from panda3d import core as p3d

from avatar_viz.rendering.canvas import Canvas
from avatar_viz.rendering.stage import Stage
from avatar_viz.simulation.placard import Placard
from pose_core.arrays import Bytes
from pose_core.cameras.camera import Camera

# Sixteen places in a pixel, each in a row and a column of its own, centred on its middle.
_SUBPIXELS = (np.outer(np.arange(16), (1, 5)) % 16 - 7.5) / 16


class OffscreenRenderer:
    """Draws each image whole, which suits a camera that keeps moving."""

    def __init__(self, stage: Stage, size: tuple[int, int]) -> None:
        self.stage = stage
        self.canvas = Canvas(stage.root, size)

    def look_through(self, camera: Camera, mirrored: bool = False) -> None:
        self.canvas.look_through(camera, mirrored)

    def render(self) -> Bytes:
        """RGB (height, width, 3)."""
        self.canvas.draw()
        return cv2.flip(cv2.cvtColor(self.canvas.pixels(), cv2.COLOR_BGRA2RGB), 0)


class LayeredRenderer(OffscreenRenderer):
    """Composites the figures over a cached background, which suits a camera that mostly stands still.

    Filling a whole image costs a software renderer more than the figure does. So the background is drawn once
    for each camera position.
    """

    def __init__(self, stage: Stage, size: tuple[int, int], placards: Sequence[Placard] = ()) -> None:
        super().__init__(stage, size)
        self._placards = stage.root.attach_new_node("placards")
        for placard in placards:
            placard.node().reparent_to(self._placards)
        self._background: Bytes = np.zeros((size[1], size[0], 3), np.uint8)

    def look_through(self, camera: Camera, mirrored: bool = False) -> None:
        """Move the camera, and draw what stands still."""
        self.stage.cast.hide()
        self._placards.hide()
        self.stage.backdrop.show()
        self.canvas.look_through(camera, mirrored)
        self._background = cv2.cvtColor(self._draw_scene(), cv2.COLOR_BGRA2RGB)
        self.stage.backdrop.hide()
        if self._placards.children:
            self._add_placards(camera, mirrored)
        self.stage.cast.show()

    def render(self) -> Bytes:
        self.canvas.draw()
        image = self._background.copy()
        _composite(image, self.canvas.pixels(), smooth=True)
        return cv2.flip(image, 0, dst=image)

    def _draw_scene(self) -> Bytes:
        self.canvas.draw(overlay=False)
        return self.canvas.pixels()

    def _add_placards(self, camera: Camera, mirrored: bool) -> None:
        """Supersamples the placards with jitter, since calibration reads edges to a fraction of a pixel."""
        self._placards.show()
        self._placards.clear_attrib(p3d.ColorWriteAttrib)
        total = np.zeros((*self._background.shape[:2], 4), np.uint16)
        for shift in _SUBPIXELS:
            matrix = camera.matrix.copy()
            matrix[:2, 2] += shift
            self.canvas.look_through(replace(camera, matrix=matrix), mirrored)
            total += self._draw_scene()
        _composite(self._background, cv2.convertScaleAbs(total, alpha=1 / len(_SUBPIXELS)), smooth=False)
        self.canvas.look_through(camera, mirrored)
        # From now on they only hide what is behind them.
        self._placards.set_attrib(p3d.ColorWriteAttrib.make(p3d.ColorWriteAttrib.C_off))
        self._placards.set_bin("background", 3)


def _boxes(layer: Bytes) -> Iterator[tuple[slice, slice]]:
    """Yields bounding boxes, side by side and with a margin, around all that was drawn."""
    drawn = layer.view(np.uint32)[..., 0]
    columns = np.convolve(drawn.max(0) > 0, np.ones(5), "same") > 0
    for left, right in np.flatnonzero(np.diff(columns, prepend=False, append=False)).reshape(-1, 2):
        rows = np.flatnonzero(drawn[:, left:right].max(1))
        yield np.s_[max(rows[0] - 2, 0) : rows[-1] + 3, left:right]


def over(layer: Bytes, background: Bytes) -> Bytes:
    """Alpha compositing: premultiplied BGRA over RGB of the same size. Returns RGB."""
    transparency = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(layer, 3)), cv2.COLOR_GRAY2RGB)
    behind = cv2.multiply(background, transparency, scale=1 / 255)
    return cv2.add(behind, cv2.cvtColor(layer, cv2.COLOR_BGRA2RGB))


def _composite(image: Bytes, layer: Bytes, smooth: bool) -> None:
    """Puts the layer `over` the image, in place. `smooth` anti-aliases the layer's outline."""
    for box in _boxes(layer):
        blend = over(layer[box], image[box])
        if smooth:
            alpha = cv2.extractChannel(layer[box], 3)
            steps = cv2.morphologyEx(alpha, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
            cv2.copyTo(cv2.GaussianBlur(blend, (3, 3), 0), (steps > 160).view(np.uint8), blend)
        image[box] = blend

"""While calibrating: each camera's picture, the tags found in it, and what it still needs."""

import math
import textwrap
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from panda3d.core import NodePath

from avatar_viz.display.overlay import Inset, Label, Overlay
from avatar_viz.display.thumbnail import thumbnail
from avatar_viz.display.window import Window
from avatar_viz.viewer import AMBER
from pose_capture.calibration.needs import Needs
from pose_core.arrays import Bytes
from pose_core.frame import Frame

GREEN = (40, 230, 90)
LETTERS = 18
"""Their height in pixels."""
MAX_LINES = 5


class CalibrationWindow:
    def __init__(self, cameras: Sequence[str]) -> None:
        self._columns = math.ceil(math.sqrt(len(cameras)))
        self._rows = math.ceil(len(cameras) / self._columns)
        self._overlay = Overlay()
        self._window = Window(NodePath("nothing"), (1280, 720 * self._rows // self._columns))
        self._window.canvas.set_overlay(self._overlay.camera)
        self._insets = [Inset(self._overlay) for _ in cameras]
        self._titles = [Label(self._overlay) for _ in cameras]
        self._advice = [[Label(self._overlay, AMBER) for _ in range(MAX_LINES)] for _ in cameras]

    def draw(self, frames: Mapping[str, Frame], needs: Sequence[Needs], status: str) -> bool:
        """`status` is shown when no camera has advice of its own. False once the user has closed it."""
        if {"q", "escape"} & set(self._window.presses()) or not self._window.is_open:
            return False
        size = self._window.canvas.size
        width, height = max(size[0] // self._columns, 64), max(size[1] // self._rows, 64)
        self._overlay.resize(*size)
        for index, each in enumerate(needs):
            pixels = _outlined(frames.get(each.camera), each, (width, height))
            row, column = divmod(index, self._columns)
            left = column * width + (width - pixels.shape[1]) // 2
            top = row * height + (height - pixels.shape[0]) // 2
            self._insets[index].set_pixels(pixels)
            self._insets[index].show(left, top)
            title = f"{each.camera}: {len(each.tags)} tags"
            title += f", {each.board_views} views of the board" if each.board_views else ""
            self._titles[index].show(title, left, top + 1.5 * LETTERS, LETTERS)
            advice = each.advice if any(other.advice for other in needs) else status
            lines = textwrap.wrap(advice, width * 2 // LETTERS, max_lines=MAX_LINES, placeholder="...")
            for number, label in enumerate(self._advice[index]):
                bottom = top + pixels.shape[0] - 1.3 * LETTERS * (len(lines) - 1 - number)
                label.show(lines[number] if number < len(lines) else "", left, bottom, LETTERS)
        self._window.canvas.draw()
        return True

    def close(self) -> None:
        self._window.canvas.close()


def _outlined(frame: Frame | None, needs: Needs, box: tuple[int, int]) -> Bytes:
    pixels = thumbnail(frame, None, box)
    if frame:
        scale = pixels.shape[1] / frame.picture.size[0]
        outlines = [np.rint(outline * scale).astype(np.int32) for outline in needs.outlines]
        cv2.polylines(pixels, outlines, True, GREEN, 2, cv2.LINE_AA)
    return pixels

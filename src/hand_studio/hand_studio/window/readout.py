"""The panel of present values: the hand's, and the main view's camera's."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from hand_studio.settings import CAMERAS
from hand_studio.space import CENTRE, DISPLAY_SCALE
from hand_studio.window.controls import set_help
from hand_studio.window.scene import Scene
from hand_studio.window.view import View


def _line(title: str, values: Iterable[float], decimals: int = 1) -> str:
    return f"{title:9}" + "".join(f"{round(value, decimals) + 0:7.{decimals}f}" for value in values)


class Readout(QWidget):
    def __init__(self, scene: Scene, view: View) -> None:
        super().__init__()
        self._scene, self._view = scene, view
        self.fingers, self.wrist, self.camera = labels = QLabel(), QLabel(), QLabel()
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(11)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        for label in labels:
            label.setFont(font)
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            layout.addWidget(label)
        set_help(self, "The present values, in metres and degrees. They can be selected and copied.")
        scene.changed.connect(self._refresh)
        view.resized.connect(self._refresh)

    def _refresh(self) -> None:
        pose, viewport, camera = self._scene.studio.pose, self._scene.viewports[0], self._view.camera()
        values = pose.values * DISPLAY_SCALE
        fingers = zip(("index", "middle", "ring", "little"), values[11:].reshape(4, 4), strict=True)
        heading = " " * 9 + "".join(f"{word:>7}" for word in ("MCP", "abd.", "PIP", "DIP"))
        self.fingers.setText("\n".join([heading, *(_line(*finger) for finger in fingers)]))
        wrist = [
            f"{pose.side} hand, size {pose.size:.2f}",
            _line("position", values[:3], 3),
            _line("wrist", values[3:6]),
            _line("thumb CMC", values[6:8]),
            _line("MCP, IP", values[8:11]),
        ]
        self.wrist.setText("\n".join(wrist))
        x, y, z = camera.position - CENTRE
        lens = [
            f"camera {viewport.camera}, {CAMERAS[viewport.camera]}",
            _line("position", camera.position, 3),
            _line("az., el.", np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])),
            _line("f, cx, cy", camera.matrix[(0, 0, 1), (0, 2, 2)], 0),
            _line("zoom", [viewport.zoom], 2),
        ]
        self.camera.setText("\n".join(lens))

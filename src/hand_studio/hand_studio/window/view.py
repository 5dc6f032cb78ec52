"""One view of the hand, and what the pointer does in it."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from hand_studio.drawing.renderer import DEPTH_STEP
from hand_studio.recording.visibility import in_image, project_points
from hand_studio.settings import CAMERAS, ORBIT, ZOOMS
from hand_studio.space import studio_camera
from hand_studio.window.application import ACCENT
from hand_studio.window.scene import Scene
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera

TIPS = (4, 8, 12, 16, 20)
GRIP = 14
"""Pixels from a fingertip within which it can be taken."""


class View(QWidget):
    resized = Signal()

    def __init__(self, scene: Scene, index: int) -> None:
        """View 0 is the main one."""
        super().__init__()
        self._scene, self._index = scene, index
        self._drawn: object = None
        self._tip: int | None = None
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a click takes the keys back from a number field
        self.setMouseTracking(True)
        self.setMinimumSize(120, 90)
        self.setStatusTip(
            "Drag a fingertip to pose it, or elsewhere to orbit with camera 8. Scroll to zoom."
            + (" Double-click to enlarge." if index else "")
        )
        scene.changed.connect(self.update)

    def camera(self, scale: float = 1.0) -> Camera:
        viewport = self._scene.viewports[self._index]
        size = round(scale * self.width()), round(scale * self.height())
        return studio_camera(viewport.camera, size, viewport.zoom, self._scene.orbit_angles)

    def tips(self) -> Floats:
        """(5, 2) where the fingertips are in the widget, whose pixel centres lie at halves."""
        return self.camera().project(self._scene.posed.keypoints[list(TIPS)]) + 0.5

    def paintEvent(self, event: QPaintEvent) -> None:
        scene, viewport = self._scene, self._scene.viewports[self._index]
        look, camera = scene.look(self._index), self.camera(self.devicePixelRatioF())
        wanted = scene.posed, viewport, look, camera.size, viewport.camera == ORBIT and scene.orbit_angles
        if wanted != self._drawn:
            self._drawn, self._pixels = wanted, scene.renderer.image(camera, look)
        image = QImage(self._pixels.data, *camera.size, 3 * camera.size[0], QImage.Format.Format_RGB888)
        with QPainter(self) as painter:
            painter.drawImage(self.rect(), image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self._index:
                self._draw_handles(painter)
                if scene.switches["numbers"]:
                    self._draw_numbers(painter)
            title = f" {viewport.camera}  {CAMERAS[viewport.camera]} "
            box = painter.boundingRect(self.rect().adjusted(4, 0, 0, -4), Qt.AlignmentFlag.AlignBottom, title)
            painter.fillRect(box, QColor(*look.background, 210))
            painter.setPen(self.palette().text().color())
            painter.drawText(box, title)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer, self._tip = event.position(), self._tip_at(event.position())
        if self._tip is not None:
            # The tip moves in the plane that faces the camera, and keeps its offset from the pointer.
            self._start = project_points(self._scene.posed.keypoints[[self._tip]], self.camera())[:, 0]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            over_tip = self._tip_at(event.position()) is not None
            self.setCursor(Qt.CursorShape.OpenHandCursor if over_tip else Qt.CursorShape.ArrowCursor)
            return
        moved = event.position() - self._pointer
        if self._tip is not None:
            camera, (column, row, depth) = self.camera(), self._start
            ray = np.linalg.solve(camera.matrix, (column + moved.x(), row + moved.y(), 1))
            self._scene.studio.drag(self._tip, camera.position + camera.rotation @ ray * depth)
        elif self._scene.viewports[self._index].camera == ORBIT:
            self._pointer = event.position()
            self._scene.orbit(-4 * moved.x() / self.height(), 4 * moved.y() / self.height())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._scene.promote(self._index)
        self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        zoom = self._scene.viewports[self._index].zoom * 1.12 ** (event.angleDelta().y() / 120)
        self._scene.adjust(self._index, zoom=min(max(zoom, ZOOMS[0]), ZOOMS[1]))

    def _tip_at(self, point: QPointF) -> int | None:
        distances = np.linalg.norm(self.tips() - (point.x(), point.y()), axis=1)
        return TIPS[distances.argmin()] if distances.min() < GRIP else None

    def _draw_handles(self, painter: QPainter) -> None:
        painter.setPen(QPen(QColor(ACCENT), 2))
        painter.setBrush(QColor(255, 255, 255, 110))
        for column, row in self.tips():
            painter.drawEllipse(QPointF(column, row), 5, 5)

    def _draw_numbers(self, painter: QPainter) -> None:
        """Labels the visible vertices with their numbers, as many as have room."""
        scene, camera = self._scene, self.camera()
        points = project_points(scene.posed.vertices, camera)
        inside = np.flatnonzero(in_image(points[:2], camera))
        columns, rows = np.rint(points[:2, inside]).astype(int)
        depth = scene.renderer.labels(camera, scene.look(0)).depth[rows, columns] * DEPTH_STEP
        font = painter.font()
        font.setPixelSize(10)
        painter.setFont(font)
        taken = np.zeros(camera.size, bool)
        in_sight = np.abs(depth - points[2, inside]) < 0.002
        for vertex, x, y in zip(*(each[in_sight].tolist() for each in (inside, columns, rows)), strict=True):
            if not taken[x, y]:
                taken[max(x - 32, 0) : x + 32, max(y - 14, 0) : y + 14] = True
                painter.fillRect(x - 1, y - 1, 3, 3, QColor(ACCENT))
                painter.fillRect(x + 2, y - 11, 7 * len(str(vertex)), 11, QColor(0, 0, 0, 130))
                painter.setPen(Qt.GlobalColor.white)
                painter.drawText(x + 3, y - 2, str(vertex))

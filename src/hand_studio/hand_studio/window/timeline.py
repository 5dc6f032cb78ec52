"""The time line under the views: keyframes, play, pause and loop."""

from PySide6.QtCore import QPointF, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QDoubleSpinBox, QHBoxLayout, QToolButton, QWidget

from hand_studio.animation import MAX_SECONDS
from hand_studio.window.application import ACCENT
from hand_studio.window.controls import set_help
from hand_studio.window.studio import Studio

_MARGIN, _SNAP = 10, 7


class Ruler(QWidget):
    """Seconds, a diamond for each keyframe, and the present time, which the pointer moves."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.setMinimumSize(120, 38)
        set_help(self, "Drag to move in time. A diamond is a keyframe.")
        studio.changed.connect(self.update)

    def column(self, time: float) -> float:
        return _MARGIN + time / self._span() * (self.width() - 2 * _MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(self.palette().placeholderText().color())
            painter.drawLine(_MARGIN, 12, self.width() - _MARGIN, 12)
            for second in range(0, int(self._span()) + 1, 1 + int(40 * self._span() / self.width())):
                x = round(self.column(second))
                painter.drawLine(x, 12, x, 17)
                painter.drawText(x - 20, 20, 40, 16, Qt.AlignmentFlag.AlignCenter, str(second))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor("#f0b23d"))
            for time in self._keyframe_times():
                corners = (-6, 0), (0, -6), (6, 0), (0, 6)
                painter.drawPolygon([QPointF(self.column(time) + x, 12 + y) for x, y in corners])
            painter.setPen(QPen(QColor(ACCENT), 2))
            now = self.column(self._studio.time)
            painter.drawLine(QPointF(now, 1), QPointF(now, 23))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        fraction = min(max((x - _MARGIN) / (self.width() - 2 * _MARGIN), 0), 1)
        near = (time for time in self._keyframe_times() if abs(self.column(time) - x) < _SNAP)
        time = min(
            near, key=lambda time: abs(self.column(time) - x), default=round(fraction * self._span(), 2)
        )
        self._studio.play(False)
        self._studio.seek(time)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def _span(self) -> float:
        """Seconds shown. Keyframes leave room for more after them."""
        studio = self._studio
        if studio.replay:
            return max(studio.replay.duration, 0.1)
        return max(studio.animation.duration + 2, studio.time, 5)

    def _keyframe_times(self) -> list[float]:
        return [] if self._studio.replay else [keyframe.time for keyframe in self._studio.animation.keyframes]


class Timeline(QWidget):
    def __init__(self, studio: Studio, actions: list[QAction]) -> None:
        super().__init__()
        self._studio = studio
        self.ruler, self.time = Ruler(studio), QDoubleSpinBox()
        self.time.setRange(0, MAX_SECONDS)
        self.time.setSingleStep(0.1)
        self.time.setSuffix(" s")
        self.time.setKeyboardTracking(False)
        self.time.valueChanged.connect(studio.seek)
        set_help(self.time, "The present time, at which a new keyframe goes.")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for action in actions:
            button = QToolButton()
            button.setDefaultAction(action)
            button.setMinimumSize(56, 28)
            layout.addWidget(button)
        layout.addWidget(self.ruler, 1)
        layout.addWidget(self.time)
        studio.changed.connect(self._refresh)

    def _refresh(self) -> None:
        with QSignalBlocker(self.time):
            self.time.setValue(self._studio.time)

"""Small widgets and helpers that the panels share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QGroupBox,
    QHBoxLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from pose_core.errors import PoseError


def set_help(item: QWidget | QAction, tooltip: str) -> None:
    """Sets the tooltip, and the same text in the status bar."""
    item.setToolTip(tooltip)
    item.setStatusTip(tooltip)


def button(text: str, tooltip: str, action: Callable[[], object]) -> QPushButton:
    result = QPushButton(text)
    set_help(result, tooltip)
    result.clicked.connect(lambda: action())
    return result


def combo_box(items: Iterable[str], tooltip: str) -> QComboBox:
    result = QComboBox()
    result.addItems(list(items))
    set_help(result, tooltip)
    return result


def row(*widgets: QWidget) -> QWidget:
    result = QWidget()
    layout = QHBoxLayout(result)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget)
    return result


@contextmanager
def error_dialogs(parent: QWidget) -> Iterator[None]:
    """Bad input within the block becomes a message, and the window carries on."""
    try:
        yield
    except (PoseError, OSError) as error:
        box = QMessageBox(QMessageBox.Icon.Warning, "Hand studio", str(error), parent=parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()


def confirmed(parent: QWidget, question: str) -> bool:
    answers = QMessageBox.StandardButton
    return (
        QMessageBox.question(parent, "Hand studio", question, answers.Yes | answers.No, answers.No)
        == answers.Yes
    )


class FormTab(QScrollArea):
    """A tab: titled groups of labelled rows."""

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.content = QWidget()
        self._column = QVBoxLayout(self.content)
        self._column.setContentsMargins(4, 4, 4, 4)
        self._column.addStretch()
        self.setWidget(self.content)

    def group(self, title: str) -> QFormLayout:
        box = QGroupBox(title)
        self._column.insertWidget(self._column.count() - 1, box)
        form = QFormLayout(box)
        form.setContentsMargins(2, 6, 2, 0)
        form.setVerticalSpacing(4)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        return form


class SliderSpinBox(QWidget):
    """A slider and a number that show one value."""

    edited = Signal(float)

    def __init__(self, bounds: tuple[float, float], decimals: int, unit: str, tooltip: str) -> None:
        super().__init__()
        self._steps = 10**decimals
        self.slider, self.number = QSlider(Qt.Orientation.Horizontal), QDoubleSpinBox()
        self.number.setDecimals(decimals)
        self.number.setSuffix(unit)
        self.number.setSingleStep(10 / self._steps)
        self.number.setKeyboardTracking(False)
        self.number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.number.setFixedWidth(88)
        self.number.setRange(*bounds)
        self.slider.setRange(round(bounds[0] * self._steps), round(bounds[1] * self._steps))
        self.slider.setSingleStep(10)
        self.slider.setPageStep(50)
        self.slider.valueChanged.connect(lambda steps: self.edited.emit(steps / self._steps))
        self.number.valueChanged.connect(self.edited)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.slider, self.number):
            layout.addWidget(widget)
            set_help(widget, tooltip)

    def display(self, value: float) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.number):
            self.slider.setValue(round(value * self._steps))
            if abs(value - self.number.value()) > 0.4 / self._steps:  # rewriting it would undo typing
                self.number.setValue(value)

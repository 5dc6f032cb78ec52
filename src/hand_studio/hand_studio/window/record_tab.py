"""The recording tab: the recorder's settings as a form, and its progress."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QProgressBar,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from hand_studio.animation import Motion
from hand_studio.improvisation import Improvisation
from hand_studio.recording import names
from hand_studio.recording.recorder import Recorder
from hand_studio.settings import MAX_FRAMES, RecordSettings
from hand_studio.window.controls import FormTab, button, combo_box, confirmed, error_dialogs, row, set_help
from hand_studio.window.scene import Scene
from pose_core.errors import PoseError
from pose_core.settings import Description

MOTIONS = ("random gestures", "the time line", "this pose")
_LABELS = {"fps": "Frame rate", "size": "Image size", "from_rest": "Start from rest"}


def _value_name(field: QWidget) -> str:
    """The property in which this kind of editor keeps its value."""
    return str(field.metaObject().userProperty().name())


def _field(default: Any, description: Description) -> QWidget:
    """An editor for one setting."""
    if description.choices:
        field: Any = combo_box(description.choices, "")
    else:
        field = {bool: QCheckBox, int: QSpinBox, float: QDoubleSpinBox, str: QLineEdit}[type(default)]()
    if description.within:
        field.setRange(*description.within)
    field.setProperty(_value_name(field), default)
    set_help(field, description.help)
    return field


class RecordTab(QWidget):
    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._scene, self._studio = scene, scene.studio
        self.recorder: Recorder | None = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._step)

        self.base, self.frames = QLineEdit(str(Path("recordings", "hand"))), QSpinBox()
        self.motion = combo_box(MOTIONS, "What the hand does while it is filmed.")
        set_help(self.base, "A folder, and the start of every file's name.")
        set_help(self.frames, "How many frames. Automatic is the whole time line, or 90 of random gestures.")
        self.frames.setRange(0, MAX_FRAMES)
        self.frames.setSpecialValueText("automatic")
        self._page = FormTab()
        form = self._page.group("Recording")
        form.addRow("Files", row(self.base, button("Browse…", "Choose the folder.", self._browse)))
        form.addRow("Motion", self.motion)
        form.addRow("Frames", self.frames)
        self.fields = {
            name: _field(*rest) for name, *rest in RecordSettings.describe() if name != "overwrite"
        }
        for name, field in self.fields.items():
            form.addRow(_LABELS.get(name, name.replace("_", " ").capitalize()), field)

        self.start = button("Record", "Film the hand with these settings.", self.record)
        self.cancel = button("Cancel", "Stop, and keep the whole frames made so far.", self.stop)
        self.play = button("Play back", "Play the recording of this name.", self._play_back)
        self.progress, self.outcome = QProgressBar(), QLabel()
        self.outcome.setWordWrap(True)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (self._page, row(self.start, self.cancel, self.play), self.progress, self.outcome):
            column.addWidget(widget)
        self._refresh()

    def record(self) -> None:
        if self.recorder:
            return
        with error_dialogs(self):
            values = {name: field.property(_value_name(field)) for name, field in self.fields.items()}
            settings, base = RecordSettings(**values), names.checked_base(self.base.text())
            motion, earlier = self._motion(settings.seed, base), names.existing(base)
            if earlier and not confirmed(self, f"Replace the recording {base} and its {len(earlier)} files?"):
                return
            settings = replace(settings, overwrite=bool(earlier))
            self.recorder = Recorder(
                base, motion, settings, self.frames.value() or None, self._scene.orbit_angles
            )
            self.progress.setRange(0, self.recorder.frames)
            self._timer.start()
            self._refresh()

    def stop(self) -> None:
        recorder, self.recorder = self.recorder, None
        self._timer.stop()
        self._refresh()
        if recorder:
            with error_dialogs(self):
                recorder.close()
            self.outcome.setText(recorder.summary())

    def _motion(self, seed: int, base: Path) -> Motion:
        studio, choice = self._studio, self.motion.currentText()
        if choice == "random gestures":
            return Improvisation(studio.hand, seed)
        if choice == "this pose":
            return studio.still()
        if studio.replay and studio.replay.base.resolve() == base.resolve():
            raise PoseError("The time line is playing this very recording. Give the new one another name.")
        if not (studio.replay or studio.animation.keyframes):
            raise PoseError("The time line is empty. Add keyframes, or choose another motion.")
        return studio.replay or studio.animation.for_hand(studio.hand)

    def _step(self) -> None:
        more = False
        with error_dialogs(self):
            if self.recorder:
                more = self.recorder.step()
                self.progress.setValue(self.recorder.drawn)
        if not more:
            self.stop()

    def _browse(self) -> None:
        base = Path(self.base.text())
        if folder := QFileDialog.getExistingDirectory(self, "Folder of the recording", str(base.parent)):
            self.base.setText(str(Path(folder, base.name or "hand")))

    def _play_back(self) -> None:
        with error_dialogs(self):
            self._studio.open(names.checked_base(self.base.text()))

    def _refresh(self) -> None:
        for widget in (self._page, self.start, self.play):
            widget.setEnabled(not self.recorder)
        self.cancel.setEnabled(bool(self.recorder))
        self.outcome.clear()

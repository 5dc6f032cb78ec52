"""The viewing tab: which hand, how it looks, and what each view shows."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QGridLayout

from hand_studio.gestures import GESTURES
from hand_studio.settings import CAMERAS, HAND_SIZES, STYLES, ZOOMS, HandSettings
from hand_studio.window.controls import FormTab, SliderSpinBox, button, combo_box, row, set_help
from hand_studio.window.scene import SWITCHES, Scene
from pose_core.humanoid import SIDES


class ViewTab(FormTab):
    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._scene, self._studio = scene, scene.studio
        self._add_hand()
        form = self.group("Camera, style and zoom")
        self.viewports = [self._viewport_controls(view) for view in range(len(scene.viewports))]
        for title, controls in zip(("Main", "Top", "Second", "Third", "Bottom"), self.viewports, strict=True):
            form.addRow(title, row(*controls))
        grid = QGridLayout()
        self.group("Look").addRow(grid)
        self.switches = {name: QCheckBox(text.replace("&", "")) for name, (text, _, _) in SWITCHES.items()}
        for place, (name, box) in enumerate(self.switches.items()):
            set_help(box, SWITCHES[name][2])
            box.clicked.connect(lambda on, name=name: scene.switch(name, on))
            grid.addWidget(box, *divmod(place, 2))
        grid = QGridLayout()
        self.group("Gestures").addRow(grid)
        for place, name in enumerate(GESTURES):
            push = button(
                name.capitalize(), f"Make the gesture: {name}.", partial(self._studio.gesture, name)
            )
            push.setMinimumWidth(60)
            grid.addWidget(push, *divmod(place, 4))
        scene.changed.connect(self._refresh)
        self._refresh()

    def _add_hand(self) -> None:
        tooltip = {name: description.help for name, _, description in HandSettings.describe()}
        self.side, self.coupling = combo_box(SIDES, tooltip["side"]), QCheckBox("PIP-DIP coupling")
        self.hand_size = SliderSpinBox(HAND_SIZES, 2, "", tooltip["hand_size"])
        set_help(self.coupling, tooltip["coupling"])
        self.side.textActivated.connect(lambda side: self._change_hand(side=side))
        self.hand_size.edited.connect(lambda size: self._change_hand(hand_size=size))
        self.coupling.clicked.connect(lambda on: self._change_hand(coupling=on))
        form = self.group("Hand")
        form.addRow("Side", row(self.side, self.coupling))
        form.addRow("Size", self.hand_size)

    def _change_hand(self, **changes: Any) -> None:
        self._studio.set_hand(replace(self._studio.hand, **changes))

    def _viewport_controls(self, view: int) -> tuple[QComboBox, QComboBox, QDoubleSpinBox]:
        camera = combo_box((f"{number} {name}" for number, name in enumerate(CAMERAS)), "This view's camera.")
        style, zoom = combo_box(STYLES, "How this view draws the hand."), QDoubleSpinBox()
        set_help(zoom, "This view's zoom. The wheel changes it too.")
        zoom.setRange(*ZOOMS)
        zoom.setSingleStep(0.1)
        zoom.setKeyboardTracking(False)
        camera.activated.connect(lambda number: self._scene.adjust(view, camera=number))
        style.textActivated.connect(lambda name: self._scene.adjust(view, style=name))
        zoom.valueChanged.connect(lambda value: self._scene.adjust(view, zoom=value))
        return camera, style, zoom

    def _refresh(self) -> None:
        hand = self._studio.hand
        self.side.setCurrentText(hand.side)
        self.hand_size.display(hand.hand_size)
        self.coupling.setChecked(hand.coupling)
        for name, box in self.switches.items():
            box.setChecked(self._scene.switches[name])
        for viewport, (camera, style, zoom) in zip(self._scene.viewports, self.viewports, strict=True):
            camera.setCurrentIndex(viewport.camera)
            style.setCurrentText(viewport.style)
            if abs(zoom.value() - viewport.zoom) > 0.004:
                with QSignalBlocker(zoom):
                    zoom.setValue(viewport.zoom)

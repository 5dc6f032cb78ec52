"""The menus and their shortcuts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QMessageBox

from hand_studio.animation import Animation
from hand_studio.animation_file import write_animation
from hand_studio.gestures import GESTURES
from hand_studio.settings import CAMERAS, STYLES
from hand_studio.window.controls import confirmed, error_dialogs, set_help
from hand_studio.window.record_tab import RecordTab
from hand_studio.window.scene import SWITCHES, Scene
from hand_studio.window.studio import is_animation

_GUIDE = """Drag a fingertip to pose its finger. Drag elsewhere to move camera 8, and scroll to zoom. \
Double-click a small view to enlarge it.

To animate, pose the hand and press K; then move along the time line, pose it again, and press K."""


class Menus:
    def __init__(self, window: QMainWindow, scene: Scene, recording: RecordTab) -> None:
        self._window, self._scene, self._studio = window, scene, scene.studio
        self._checks: dict[QAction, Callable[[], bool]] = {}
        add, studio, bar = self._add, scene.studio, window.menuBar()

        menu = bar.addMenu("&File")
        add(menu, "&New animation", "Ctrl+N", "Clear the time line.", self._new)
        add(menu, "&Open…", "Ctrl+O", "Load a pose or an animation, or play a recording.", self._open)
        save = partial(self._save, "animation", studio.save)
        add(menu, "&Save animation…", "Ctrl+S", "Save the keyframes.", save)
        save_pose = partial(self._save, "pose", lambda path: write_animation(studio.still(), path))
        add(menu, "Save &pose…", "Ctrl+Shift+S", "Save the hand as it is now.", save_pose)
        menu.addSeparator()
        add(menu, "&Record", "Ctrl+R", "Film the hand, as the Record tab says.", recording.record)
        add(menu, "&Cancel recording", "Esc", "Stop, and keep the whole frames.", recording.stop)
        menu.addSeparator()
        add(menu, "&Quit", "Ctrl+Q", "Close the studio.", window.close)

        menu = bar.addMenu("&Hand")
        add(menu, "&Reset hand", "R", "Go back to the rest pose.", studio.reset)
        tooltip = "Move with the tracked hand or the topic that the studio was started with."
        follow = self._add_switch(menu, "&Follow", "F", tooltip, studio.follow, lambda: studio.following)
        follow.setEnabled(studio.feed is not None)
        menu.addSeparator()
        for name in GESTURES:
            add(menu, name.capitalize(), "", f"Make the gesture: {name}.", partial(studio.gesture, name))

        self._add_view_menu(bar.addMenu("&View"))
        menu = bar.addMenu("&Animation")
        self.transport = [
            self._add_switch(menu, "&Play", "Space", "Play or pause.", studio.play, lambda: studio.playing),
            self._add_switch(
                menu, "&Loop", "O", "Start again at the end.", studio.loop, lambda: studio.looping
            ),
            add(menu, "Add &key", "K", "Make this pose the keyframe at this time.", studio.add_keyframe),
            add(menu, "&Delete key", "Del", "Remove the keyframe at this time.", studio.remove_keyframe),
        ]
        add(menu, "Re&wind", "Home", "Go to the start.", partial(studio.seek, 0.0))
        guide = partial(QMessageBox.information, window, "Hand studio", _GUIDE)
        add(bar.addMenu("H&elp"), "&How to", "F1", "How to pose and animate the hand.", guide)
        studio.changed.connect(self._refresh)
        scene.changed.connect(self._refresh)
        self._refresh()

    def may_drop_keyframes(self) -> bool:
        return not self._studio.unsaved or confirmed(self._window, "The keyframes are not saved. Drop them?")

    def _add_view_menu(self, menu: QMenu) -> None:
        scene = self._scene
        cameras, styles = menu.addMenu("&Camera"), menu.addMenu("&Style")
        for number, name in enumerate(CAMERAS):
            tooltip = f"Show camera {number} in the main view."
            self._add(
                cameras, name.capitalize(), str(number), tooltip, partial(scene.adjust, 0, camera=number)
            )
        for number, name in enumerate(STYLES, 1):
            tooltip = f"Draw the main view in this style: {name}."
            self._add(
                styles, name.capitalize(), f"Ctrl+{number}", tooltip, partial(scene.adjust, 0, style=name)
            )
        for name, labels in SWITCHES.items():
            self._add_switch(
                menu, *labels, partial(scene.switch, name), partial(scene.switches.__getitem__, name)
            )
        self._add(
            menu, "&Reset views", "Shift+R", "Put back every view's camera, style and zoom.", scene.reset
        )

    def _add(self, menu: QMenu, text: str, keys: str, tooltip: str, do: Callable[[], object]) -> QAction:
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        set_help(action, f"{tooltip} ({keys})" if keys else tooltip)
        action.triggered.connect(lambda: self._run(do))
        return action

    def _add_switch(
        self,
        menu: QMenu,
        text: str,
        keys: str,
        tooltip: str,
        turn: Callable[[bool], None],
        on: Callable[[], bool],
    ) -> QAction:
        action = self._add(menu, text, keys, tooltip, lambda: turn(not on()))
        action.setCheckable(True)
        self._checks[action] = on
        return action

    def _run(self, do: Callable[[], object]) -> None:
        with error_dialogs(self._window):
            do()

    def _refresh(self) -> None:
        for action, on in self._checks.items():
            action.setChecked(on())
        self.transport[0].setIconText("Pause" if self._studio.playing else "Play")

    def _new(self) -> None:
        if self.may_drop_keyframes():
            self._studio.set_animation(Animation(self._studio.hand))
            self._studio.seek(0.0)

    def _open(self) -> None:
        kinds = "Animations and recordings (*.toml *.coco.json *.ang)"
        name = QFileDialog.getOpenFileName(self._window, "Open", "", kinds)[0]
        if name and (not is_animation(Path(name)) or self.may_drop_keyframes()):
            self._studio.open(Path(name))

    def _save(self, kind: str, write: Callable[[Path], None]) -> None:
        if name := QFileDialog.getSaveFileName(self._window, f"Save the {kind}", f"{kind}.toml", "*.toml")[0]:
            path = Path(name if is_animation(Path(name)) else f"{name}.toml")
            # The dialog has asked only about the name as it was typed.
            if path == Path(name) or not path.exists() or confirmed(self._window, f"Replace {path}?"):
                write(path)

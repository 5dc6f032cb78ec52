"""The window: five views over the time line and the values, with the tabs beside them."""

import time

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QGridLayout, QMainWindow, QTabWidget, QWidget

from hand_studio.window.angle_tabs import TABS, AngleTab
from hand_studio.window.application import application, set_look
from hand_studio.window.controls import error_dialogs
from hand_studio.window.menus import Menus
from hand_studio.window.readout import Readout
from hand_studio.window.record_tab import RecordTab
from hand_studio.window.scene import Scene
from hand_studio.window.studio import Studio
from hand_studio.window.timeline import Timeline
from hand_studio.window.view import View
from hand_studio.window.view_tab import ViewTab

TICK_MS = 30


class StudioWindow(QMainWindow):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio, self.scene = studio, Scene(studio)
        self.views = [View(self.scene, index) for index in range(len(self.scene.viewports))]
        # Drawing once here turns a lack of OpenGL into one message, before any view is painted.
        self.scene.renderer.image(self.views[0].camera(0.1), self.scene.look(0))
        self.view_tab, self.record_tab = ViewTab(self.scene), RecordTab(self.scene)
        self.angle_tabs = {title: AngleTab(studio, groups) for title, groups in TABS.items()}
        self.tabs = QTabWidget()
        for title, tab in ({"View": self.view_tab} | self.angle_tabs | {"Record": self.record_tab}).items():
            self.tabs.addTab(tab, title)
        self.menus = Menus(self, self.scene, self.record_tab)
        self.timeline = Timeline(studio, self.menus.transport)
        self.readout = Readout(self.scene, self.views[0])
        self._arrange()
        self.statusBar().showMessage("Drag a fingertip, or choose a gesture. F1 tells more.")

        self._dark: bool | None = None
        self._quitting = False
        self.scene.changed.connect(self._refresh)
        studio.changed.connect(self._refresh)
        self._refresh()
        self._then, self._timer = time.monotonic(), QTimer(self)
        self._timer.timeout.connect(self._tick)
        self._timer.start(TICK_MS)

    def run(self) -> None:
        """Runs Qt's event loop until the window is closed."""
        if self.isVisible():
            application().exec()

    def poll(self) -> bool:
        """For a host with a loop of its own: handle what has happened. Returns whether it is still open."""
        application().processEvents()
        return self.isVisible()

    def shut(self) -> None:
        """Close now, with no question asked."""
        self._quitting = True
        application().closeAllWindows()

    def quit(self) -> None:
        """`shut` at the next tick, which is safe in a signal handler."""
        self._quitting = True

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self._quitting or self.menus.may_drop_keyframes()):
            event.ignore()
            return
        self._timer.stop()
        self.record_tab.stop()
        self.scene.renderer.close()

    def _arrange(self) -> None:
        self.setCentralWidget(centre := QWidget())
        grid = QGridLayout(centre)
        grid.setSpacing(6)
        grid.addWidget(self.views[0], 0, 0, 4, 1)
        for place, view in enumerate(self.views[1:]):
            grid.addWidget(view, place, 1)
            grid.setRowStretch(place, 1)
        grid.addWidget(self.timeline, 4, 0, 1, 2)
        grid.addWidget(self.readout, 5, 0, 1, 2)
        grid.addWidget(self.tabs, 0, 2, 6, 1)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 1)
        self.tabs.setFixedWidth(self.view_tab.content.sizeHint().width() + 24)
        self.views[0].setFocus()
        self.resize(QSize(1280, 780).boundedTo(self.screen().availableSize()))

    def _tick(self) -> None:
        now = time.monotonic()
        elapsed, self._then = now - self._then, now
        if self._quitting:
            self.shut()
        with error_dialogs(self):
            try:
                self.studio.advance(elapsed)
            except BaseException:
                self.studio.play(False)  # or the same message would come at every tick
                raise

    def _refresh(self) -> None:
        if self._dark != self.scene.switches["dark"]:
            self._dark = self.scene.switches["dark"]
            set_look(self._dark)
        playing = f" - {self.studio.replay.base.name}" if self.studio.replay else ""
        self.setWindowTitle(f"POSE hand studio{playing}[*]")
        self.setWindowModified(self.studio.unsaved)

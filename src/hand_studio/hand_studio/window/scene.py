"""What all five views share: the renderer, the hand's appearance, and the orbiting camera's place."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from hand_studio.drawing.look import BACKGROUNDS, Look
from hand_studio.drawing.renderer import Renderer
from hand_studio.settings import ORBIT
from hand_studio.space import FRONT
from hand_studio.window.studio import Studio


@dataclass(frozen=True)
class Viewport:
    """What one view shows."""

    camera: int
    style: str = "shaded"
    zoom: float = 1.0


SWITCHES = {
    "parts": ("Colour for each &part", "P", "Give each of the 17 parts its own colour, in place of skin."),
    "lit": ("&Lighting", "L", "Shade the hand, or show its plain colours."),
    "numbers": ("Vertex &numbers", "N", "Number the vertices in the main view. Zoom in to see more of them."),
    "dark": ("&Dark look", "D", "Switch between the dark and the light look."),
}
"""Each one's label, shortcut and help."""
_VIEWPORTS = (Viewport(ORBIT), Viewport(0), Viewport(1), Viewport(4), Viewport(5))


class Scene(QObject):
    changed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio, self.renderer = studio, Renderer()
        self.switches = {"parts": False, "lit": True, "numbers": False, "dark": True}
        studio.moved.connect(self._pose)
        self._pose()
        self.reset()

    def reset(self) -> None:
        self.viewports, self.orbit_angles = list(_VIEWPORTS), FRONT
        self.changed.emit()

    def look(self, view: int) -> Look:
        on = self.switches
        background = BACKGROUNDS["dark" if on["dark"] else "light"]
        return Look(self.viewports[view].style, on["parts"], lit=on["lit"], background=background)

    def switch(self, name: str, on: bool) -> None:
        self.switches[name] = on
        self.changed.emit()

    def adjust(self, view: int, **changes: Any) -> None:
        self.viewports[view] = replace(self.viewports[view], **changes)
        self.changed.emit()

    def promote(self, view: int) -> None:
        """Exchange a small view with the main one."""
        self.viewports[0], self.viewports[view] = self.viewports[view], self.viewports[0]
        self.changed.emit()

    def orbit(self, azimuth: float, elevation: float) -> None:
        self.orbit_angles = self.orbit_angles.turned(azimuth, elevation)
        self.changed.emit()

    def _pose(self) -> None:
        self.posed = self.renderer.show(self.studio.pose)
        self.changed.emit()

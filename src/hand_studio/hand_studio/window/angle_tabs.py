"""The tabs for thumb, fingers and wrist: a slider and a number for each of the 27 values."""

from functools import partial

from PySide6.QtWidgets import QLabel

from hand_studio.space import BOUNDS, DISPLAY_SCALE
from hand_studio.window.controls import FormTab, SliderSpinBox
from hand_studio.window.studio import Studio
from pose_core.hand import FREEDOMS

# Each tab's groups, and how the names of a group's values start.
TABS: dict[str, dict[str, tuple[str, ...]]] = {
    "Thumb": {"Thumb": ("thumb",)},
    "Fingers": {finger: (finger.lower(),) for finger in ("Index", "Middle", "Ring", "Little")},
    "Wrist": {"Turn": ("forearm", "wrist"), "Position": ("x", "y", "z")},
}
_WRIST = {
    "x": ("Forward", "Moves the wrist towards the front cameras"),
    "y": ("Right", "Moves the wrist to the right, as seen from the front"),
    "z": ("Up", "Raises the wrist"),
    "forearm_pronation": ("Twist", "Turns the forearm and the hand about their length"),
    "wrist_extension": ("Bend", "Bends the hand backwards"),
    "wrist_deviation": ("Side to side", "Tilts the hand towards the thumb"),
}
_JOINTS = {"cmc": "base", "mcp": "knuckle", "pip": "middle joint", "dip": "last joint", "ip": "last joint"}


def _label_and_tooltip(name: str) -> tuple[str, str]:
    """A value's label and its help."""
    if name in _WRIST:
        return _WRIST[name]
    finger, joint, way = name.split("_")
    does = "Bends" if way == "flexion" else "Swings"
    where = "" if way == "flexion" else " out of the palm" if finger == "thumb" else " towards the thumb"
    owner = finger if finger == "thumb" else f"{finger} finger"
    return f"{joint.upper()} {way}", f"{does} the {owner}{where} at its {_JOINTS[joint]}"


class AngleTab(FormTab):
    def __init__(self, studio: Studio, groups: dict[str, tuple[str, ...]]) -> None:
        super().__init__()
        self._studio = studio
        self.sliders: dict[str, SliderSpinBox] = {}
        for title, starts in groups.items():
            form = self.group(title)
            for name in (name for name in FREEDOMS if name.startswith(starts)):
                text, tooltip = _label_and_tooltip(name)
                decimals, unit = (3, " m") if len(name) == 1 else (1, "°")
                slider = self.sliders[name] = SliderSpinBox(
                    BOUNDS[name], decimals, unit, f"{tooltip} ({name})."
                )
                slider.edited.connect(partial(self._edit, name))
                label = QLabel(text)
                label.setMinimumWidth(104)
                form.addRow(label, slider)
        studio.moved.connect(self._refresh)
        self._refresh()

    def _edit(self, name: str, value: float) -> None:
        self._studio.set_value(name, value / DISPLAY_SCALE[FREEDOMS.index(name)])

    def _refresh(self) -> None:
        values = dict(zip(FREEDOMS, self._studio.pose.values * DISPLAY_SCALE, strict=True))
        for name, slider in self.sliders.items():
            slider.display(values[name])
            slider.setEnabled(not (self._studio.hand.coupling and "_dip_" in name))

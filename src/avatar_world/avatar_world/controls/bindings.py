"""The YAML file that says which movements push each axis and press each button."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from avatar_retarget.robot.names import find
from avatar_retarget.yaml_file import read_yaml
from avatar_world.controls.movements import MOVEMENTS
from pose_core.errors import PoseError
from pose_core.humanoid import SIDES

DEFAULT = Path(__file__).parents[1] / "assets" / "bindings.yaml"
MOST_BUTTONS = 32
_DIRECTIONS = ("forward", "backward", "left", "right")
_TOP_SPEEDS = {"speed": (5, "metres"), "turn_speed": (6, "radians")}

Labels = frozenset[str]
"""Of gestures, such as `squat` and `punch_left`."""


@dataclass(frozen=True)
class Bindings:
    """Its fields are the file's keys (docs/controls.md)."""

    forward: Labels
    backward: Labels
    left: Labels
    right: Labels
    buttons: Mapping[str, Labels]
    """In the order of Joy's buttons."""
    speed: float
    turn_speed: float


def read_bindings(name: str = "") -> Bindings:
    """From a file's path. A key that the file leaves out is as in POSE's own bindings."""
    own, path = read_yaml(DEFAULT, "bindings file"), Path(name or DEFAULT).expanduser()
    document = read_yaml(path, "bindings file")
    try:
        given = own | {find_key(key, own): value for key, value in _table(document, "The file").items()}
        buttons = _table(given["buttons"] or {}, "buttons")
        if len(buttons) > MOST_BUTTONS:
            raise PoseError(f"There are {len(buttons)} buttons. Give at most {MOST_BUTTONS}.")
        forward, backward, left, right = (_labels(given[key], key) for key in _DIRECTIONS)
        speed, turn_speed = (_speed(given[key], key) for key in _TOP_SPEEDS)
        pressers = {button: _labels(names, f"The button {button!r:.40}") for button, names in buttons.items()}
    except PoseError as error:
        raise PoseError(f"In the bindings file {path}: {error}") from None
    return Bindings(forward, backward, left, right, pressers, speed, turn_speed)


def find_key(key: str, keys: dict[str, Any]) -> str:
    find(key, keys, "key", "The file")
    return key


def _table(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise PoseError(f"{what} must hold lines of the form `name: value`.")
    return value


def _labels(value: Any, what: str) -> Labels:
    names = value if isinstance(value, list) else [value] if value else []
    if not all(isinstance(name, str) for name in names):
        raise PoseError(f"{what} takes a movement, or a list such as [jog, pump].")
    meanings = {}
    for movement in MOVEMENTS:
        sides = [f"{movement.name}_{side}" for side in SIDES if movement.sided]
        meanings |= {movement.name: sides or [movement.name]} | {label: [label] for label in sides}
    for name in names:
        find(name, meanings, "movement", "POSE")
    return frozenset(label for name in names for label in meanings[name])


def _speed(value: Any, what: str) -> float:
    most, unit = _TOP_SPEEDS[what]
    try:
        if 0 <= float(value) <= most:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise PoseError(f"{what} is {value!r:.40}. Give a number from 0 to {most}, in {unit} a second.")

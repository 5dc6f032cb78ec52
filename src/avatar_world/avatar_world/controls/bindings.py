"""The YAML file that says which movements push each axis and press each button."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from avatar_world.controls.movements import MOVEMENTS
from pose_core.errors import PoseError
from pose_core.io.files import as_path
from pose_core.io.suggestions import find
from pose_core.io.tables import Table
from pose_core.io.yaml_file import read_yaml

DEFAULT = Path(__file__).parents[1] / "assets" / "bindings.yaml"
MOST_BUTTONS = 32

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
    own, path = read_yaml(DEFAULT, "bindings file"), as_path(name or DEFAULT)
    given = read_yaml(path, "bindings file")
    if not isinstance(given, dict):
        raise PoseError(f"The bindings file {path} must hold lines such as `forward: jog`.")
    table = Table(str(path), own | given)
    table.check_keys(own)
    buttons = table.table("buttons")
    if len(buttons.values) > MOST_BUTTONS:
        raise PoseError(f"{path} has {len(buttons.values)} buttons. Give at most {MOST_BUTTONS}.")
    return Bindings(
        forward=_labels(table, "forward"),
        backward=_labels(table, "backward"),
        left=_labels(table, "left"),
        right=_labels(table, "right"),
        buttons={button: _labels(buttons, button) for button in buttons.values},
        speed=table.within("speed", 0, 5, "metres a second"),
        turn_speed=table.within("turn_speed", 0, 6, "radians a second"),
    )


def _labels(table: Table, key: str) -> Labels:
    value = table.values[key] or []
    names = value if isinstance(value, list) else [value]
    if not all(isinstance(name, str) for name in names):
        raise table.error(key, "a movement, or a list such as [jog, pump]")
    names = [name.lower() for name in names]
    meanings: dict[str, list[str]] = {}
    for movement in MOVEMENTS:
        labels = [movement.counter(side).label for side in movement.sides]
        meanings |= {movement.name: labels} | {label: [label] for label in labels}
    for name in names:
        find(name, meanings, "movement", f"{table.where}: POSE")
    return frozenset(label for name in names for label in meanings[name])

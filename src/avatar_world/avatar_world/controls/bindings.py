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
"""Names of gestures, such as `squat` and `punch_left`."""


@dataclass(frozen=True)
class Bindings:
    """Its fields are the file's keys (docs/world.md)."""

    forward: Labels
    backward: Labels
    left: Labels
    right: Labels
    buttons: Mapping[str, Labels]
    """In the order of Joy's buttons."""
    speed: float
    turn_speed: float


def read_bindings(name: str = "") -> Bindings:
    """Reads the file at that path. A key that it leaves out keeps its value from the default bindings."""
    own, path = read_yaml(DEFAULT, "bindings file"), as_path(name or DEFAULT)
    table = Table(str(path), own | dict(Table.of(str(path), read_yaml(path, "bindings file")).values))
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
    """Expands a movement with no side, such as `punch`, to the gestures of both sides."""
    names = [name.lower() for name in table.names(key, "a movement, or a list such as [jog, pump]")]
    meanings: dict[str, list[str]] = {}
    for movement in MOVEMENTS:
        labels = [movement.counter(side).label for side in movement.sides]
        meanings |= {movement.name: labels} | {label: [label] for label in labels}
    for name in names:
        find(name, meanings, "movement", f"{table.where}: POSE")
    return frozenset(label for name in names for label in meanings[name])

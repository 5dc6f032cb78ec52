"""The YAML map from a person's parts to a robot's links, and the limits that a URDF cannot state."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from pose_core.errors import PoseError
from pose_core.humanoid import FINGERS, LIMBS, SIDES
from pose_core.io.files import as_path
from pose_core.io.tables import Table
from pose_core.io.yaml_file import read_yaml
from pose_core.values import checked, parsed

READY = Path(__file__).parents[1] / "assets" / "robots"
BODY_PARTS = ("hips", "chest", "head", *(f"{side}_{limb}" for limb in LIMBS for side in SIDES))
HAND_PARTS = ("palm", *(finger.lower() for finger in FINGERS))
_RANGES = {
    "acceleration": (0.01, 500),
    "tip_speed": (0.001, 10),
    "turn_weight": (0, 100),
    "clearance": (0, 0.5),
    "radius": (0.001, 1),
}
_POSITIONS = (-20, 20)
"""The range of every other number. A larger one is surely in millimetres or degrees."""
_UNITS = "in metres and radians"


@dataclass(frozen=True)
class RobotMap:
    """Its fields are the file's keys (docs/robots.md). One of `tip`, `body` and `hand` is given."""

    tip: str = ""
    gripper: dict[str, list[float]] = field(default_factory=dict)
    """Each joint's position when open, and when closed."""
    body: dict[str, list[str]] = field(default_factory=dict)
    hand: dict[str, list[str]] = field(default_factory=dict)
    side: str = "right"
    urdf: str = ""
    home: dict[str, float] = field(default_factory=dict)
    t_pose: dict[str, float] = field(default_factory=dict)
    acceleration: float = 8.0
    tip_speed: float = 0.5
    turn_weight: float = 1.0
    workspace: dict[str, list[float]] = field(default_factory=dict)
    table: float | None = None
    clearance: float = 0.02
    radius: dict[str, float] = field(default_factory=dict)


def read_map(name: str) -> RobotMap:
    """Reads the ready map of that name, or else the file at that path."""
    ready = {path.stem: path for path in sorted(READY.glob("*.yaml"))}
    path = ready.get(name.lower(), as_path(name))
    if not path.is_file():
        raise PoseError(f"There is no robot map {name}. Give a YAML file, or one of: {', '.join(ready)}.")
    document = Table.of(where := str(path), read_yaml(path, "robot map"))
    document.check_keys([item.name for item in fields(RobotMap)])
    if sum(bool(document.values.get(kind)) for kind in ("tip", "body", "hand")) != 1:
        raise PoseError(f"{where} must have exactly one of tip (for an arm), body and hand.")
    values = {key: _read_key(document, key) for key in document.values}
    if "tip" in values:
        values.setdefault("table", 0.0)
    if "urdf" in values:
        values["urdf"] = str(path.parent / as_path(values["urdf"]))
    robot_map = RobotMap(**values)
    if robot_map.gripper and not robot_map.tip:
        raise PoseError(f"{where} has a gripper but no arm. Give the arm's tip, or remove the gripper.")
    if robot_map.body and not ("hips" in robot_map.body and len(robot_map.body) > 1):
        raise PoseError(
            f"{where}: body needs hips, the link that stays put, and at least one part that moves."
        )
    if robot_map.hand and not {"palm", "index", "middle"} <= set(robot_map.hand):
        raise PoseError(f"{where}: hand needs at least palm, index and middle. Add them.")
    return robot_map


def _read_key(document: Table, key: str) -> Any:
    value, limits = document.values[key], _RANGES.get(key, _POSITIONS)
    match key:
        case "tip" | "urdf":
            return document.names(key, "one name", 1)[0]
        case "side":
            return document.choice(key, SIDES)
        case "body" | "hand":
            (parts := document.table(key)).check_keys(BODY_PARTS if key == "body" else HAND_PARTS)
            return {part: _read_links(parts, part) for part in parts.values}
        case "gripper":
            return {joint: _read_pair(document.table(key), joint) for joint in document.table(key).values}
        case "workspace":
            (axes := document.table(key)).check_keys(("x", "y", "z"))
            return {axis: _read_pair(axes, axis, rising=True) for axis in axes.values}
        case "radius" if isinstance(value, str):
            return {"*": document.within(key, *limits, _UNITS)}
        case "home" | "t_pose" | "radius":
            numbers = document.table(key)
            return {name: numbers.within(name, *limits, _UNITS) for name in numbers.values}
        case "table" if str(value).lower() == "none":
            return None
    return document.within(key, *limits, _UNITS)


def _read_links(parts: Table, part: str) -> list[str]:
    if part in ("hips", "chest", "head", "palm"):
        return parts.names(part, "one link", 1)
    counts = (3,) if part in BODY_PARTS else (3, 4)
    return parts.names(part, f"a list of {' or '.join(map(str, counts))} links", *counts)


def _read_pair(table: Table, key: str, rising: bool = False) -> list[float]:
    expected = f"two different numbers, as in [0.1, 0.6]{'. Put the lower first' * rising}"
    first, second = (
        checked(f"{table.where}: {key}", parsed(text, float), float, within=_POSITIONS, unit=_UNITS)
        for text in table.names(key, expected, 2)
    )
    if first == second or (rising and first > second):
        raise table.error(key, expected)
    return [first, second]

"""The YAML map from a person's parts to a robot's links, and the limits that a URDF cannot state."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from pose_core.errors import PoseError
from pose_core.humanoid import FINGERS, LIMBS, SIDES
from pose_core.io.files import as_path
from pose_core.io.suggestions import find
from pose_core.io.yaml_file import read_yaml

READY = Path(__file__).parents[1] / "assets" / "robots"
BODY_PARTS = ("hips", "chest", "head", *(f"{side}_{limb}" for limb in LIMBS for side in SIDES))
HAND_PARTS = ("palm", *(finger.lower() for finger in FINGERS))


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
    """From a ready map's name, or a file's path."""
    ready = {path.stem: path for path in sorted(READY.glob("*.yaml"))}
    path = ready.get(name.lower(), as_path(name))
    if not path.is_file():
        raise PoseError(f"There is no robot map {name}. Give a YAML file, or one of: {', '.join(ready)}.")
    document = read_yaml(path, "robot map")
    try:
        return _checked(document, path.parent)
    except PoseError as error:
        raise PoseError(f"In the robot map {path}: {error}") from None


def _checked(document: Any, folder: Path) -> RobotMap:
    given = _table(document, "The file", [item.name for item in fields(RobotMap)])
    if sum(bool(given.get(kind)) for kind in ("tip", "body", "hand")) != 1:
        raise PoseError("Give exactly one of tip (for an arm), body and hand.")
    values: dict[str, Any] = {"table": 0.0} if "tip" in given else {}
    for key, value in given.items():
        if key in ("tip", "side", "urdf"):
            values[key] = _names(value, key, 1)[0]
        elif key in ("body", "hand"):
            parts = _table(value, key, BODY_PARTS if key == "body" else HAND_PARTS)
            values[key] = {part: _names(links, part, *_link_counts(part)) for part, links in parts.items()}
        elif key in ("gripper", "workspace"):
            pairs = _table(value, key, ("x", "y", "z") if key == "workspace" else None)
            values[key] = {name: _pair(pair, f"{key}: {name}") for name, pair in pairs.items()}
        elif key in ("home", "t_pose", "radius"):
            numbers = _table({"*": value} if key == "radius" and isinstance(value, str) else value, key)
            values[key] = {name: _number(number, key) for name, number in numbers.items()}
        else:
            values[key] = None if key == "table" and value == "none" else _number(value, key)
    if "urdf" in values:
        values["urdf"] = str(folder / as_path(values["urdf"]))
    return _consistent(RobotMap(**values))


def _consistent(robot_map: RobotMap) -> RobotMap:
    find(robot_map.side, SIDES, "side", "A person")
    if robot_map.gripper and not robot_map.tip:
        raise PoseError("A gripper belongs to an arm. Give its tip, or remove the gripper.")
    if robot_map.body and not ("hips" in robot_map.body and len(robot_map.body) > 1):
        raise PoseError("body needs hips, the link that stays put, and at least one part that moves.")
    if robot_map.hand and not {"palm", "index", "middle"} <= set(robot_map.hand):
        raise PoseError("hand needs at least palm, index and middle. Add them.")
    for axis, (low, high) in robot_map.workspace.items():
        if low > high:
            raise PoseError(f"workspace: {axis} runs from {low:g} down to {high:g}. Put the lower first.")
    return robot_map


def _link_counts(part: str) -> tuple[int, ...]:
    if part in ("hips", "chest", "head", "palm"):
        return (1,)
    return (3,) if part in BODY_PARTS else (3, 4)


def _table(value: Any, what: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    value = value or {}  # a heading whose lines are all commented out
    if not isinstance(value, dict):
        raise PoseError(f"{what} must hold lines of the form `name: value`.")
    if keys:
        for key in value:
            find(key, keys, "key", what)
    return value


def _names(value: Any, what: str, *counts: int) -> list[str]:
    names = value if isinstance(value, list) else [value]
    if len(names) not in counts or not all(name and isinstance(name, str) for name in names):
        wanted = "one name" if counts == (1,) else f"a list of {' or '.join(map(str, counts))} links"
        raise PoseError(f"{what} takes {wanted}.")
    return [name.strip() for name in names]


def _pair(value: Any, what: str) -> list[float]:
    if not isinstance(value, list) or len(value) != 2 or len({_number(item, what) for item in value}) != 2:
        raise PoseError(f"{what} takes two different numbers, as in [0.1, 0.6].")
    return [_number(item, what) for item in value]


_RANGES = {
    "acceleration": (0.01, 500),
    "tip_speed": (0.001, 10),
    "turn_weight": (0, 100),
    "clearance": (0, 0.5),
    "radius": (0.001, 1),
}


def _number(value: Any, what: str) -> float:
    low, high = _RANGES.get(what, (-20, 20))  # more is surely millimetres or degrees
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not low <= number <= high:
        shown = repr(value[:40]) if isinstance(value, str) else "a list"
        raise PoseError(f"{what} has {shown}. Give a number from {low} to {high}, in metres and radians.")
    return number

"""The YAML map from a person's parts to a robot's links, and the limits that a URDF cannot state."""

from dataclasses import dataclass, field, fields, replace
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
    "speed": (0.01, 1),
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
class Manipulator:
    """What one of the operator's hands drives: an arm's tip, a gripper, a hand, or an arm with either."""

    side: str = "right"
    tip: str = ""
    gripper: dict[str, list[float]] = field(default_factory=dict)
    """Each joint's position when open, and when closed."""
    hand: dict[str, list[str]] = field(default_factory=dict)
    workspace: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class RobotMap(Manipulator):
    """Its fields are the file's keys (docs/robots.md). None stands for a default that follows the robot."""

    left: Manipulator | None = None
    right: Manipulator | None = None
    body: dict[str, list[str]] = field(default_factory=dict)
    urdf: str = ""
    home: dict[str, float] = field(default_factory=dict)
    t_pose: dict[str, float] = field(default_factory=dict)
    speed: float | None = None
    acceleration: float | None = None
    tip_speed: float | None = None
    turn_weight: float | None = None
    table: float | None = None
    clearance: float | None = None
    radius: dict[str, float] = field(default_factory=dict)

    @property
    def manipulators(self) -> tuple[Manipulator, ...]:
        """Those under `left` and `right`, or else the one that the map's own keys describe."""
        parts = self.left, self.right, self
        return tuple(part for part in parts if part and (part.tip or part.gripper or part.hand))

    @property
    def has_arms(self) -> bool:
        return any(part.tip for part in self.manipulators)

    @property
    def has_fingers(self) -> bool:
        return any(part.gripper or part.hand for part in self.manipulators)


def read_map(name: str) -> RobotMap:
    """Reads the ready map of that name, or else the file at that path."""
    ready = {path.stem: path for path in sorted(READY.glob("*.yaml"))}
    path = ready.get(name.lower(), as_path(name))
    if not path.is_file():
        raise PoseError(f"There is no robot map {name}. Give a YAML file, or one of: {', '.join(ready)}.")
    document = Table.of(where := str(path), read_yaml(path, "robot map"))
    document.check_keys([item.name for item in fields(RobotMap)])
    values = {key: _read_key(document, key) for key in document.values}
    if "urdf" in values:
        values["urdf"] = str(path.parent / as_path(values["urdf"]))
    _check_parts(robot_map := RobotMap(**values), where)
    return replace(robot_map, table=0.0) if robot_map.has_arms and "table" not in values else robot_map


def _check_parts(robot_map: RobotMap, where: str) -> None:
    body, parts = robot_map.body, robot_map.manipulators
    if not (body or parts) or (body and robot_map.has_arms):
        raise PoseError(f"{where} must have exactly one of tip (for an arm) and body, or else a hand.")
    if parts[1:] and parts[-1] is robot_map:
        raise PoseError(f"{where} has left or right. Move tip, gripper and hand under them.")
    if body and not ("hips" in body and len(body) > 1):
        raise PoseError(
            f"{where}: body needs hips, the link that stays put, and at least one part that moves."
        )
    for part in parts:
        if part.gripper and not (part.tip or body):
            raise PoseError(f"{where} has a gripper but no arm. Give the arm's tip, or remove the gripper.")
        if part.hand and not {"palm", "index", "middle"} <= set(part.hand):
            raise PoseError(f"{where}: hand needs at least palm, index and middle. Add them.")


def _read_key(document: Table, key: str) -> Any:
    value, limits = document.values[key], _RANGES.get(key, _POSITIONS)
    match key:
        case "tip" | "urdf":
            return document.names(key, "one name", 1)[0]
        case "side":
            return document.choice(key, SIDES)
        case "left" | "right":
            (part := document.table(key)).check_keys(("tip", "gripper", "hand", "workspace"))
            return Manipulator(key, **{name: _read_key(part, name) for name in part.values})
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
    if part in BODY_PARTS:
        return parts.names(part, "a list of 3 links", 3)
    return parts.names(part, "the link at the finger's tip, or a list that ends with it", *range(1, 10))


def _read_pair(table: Table, key: str, rising: bool = False) -> list[float]:
    expected = f"two different numbers, as in [0.1, 0.6]{'. Put the lower first' * rising}"
    first, second = (
        checked(f"{table.where}: {key}", parsed(text, float), float, within=_POSITIONS, unit=_UNITS)
        for text in table.names(key, expected, 2)
    )
    if first == second or (rising and first > second):
        raise table.error(key, expected)
    return [first, second]

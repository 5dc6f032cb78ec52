"""Reads a URDF: its joints' limits, which MuJoCo drops in part, and a tree that MuJoCo can load."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from pose_core.errors import PoseError
from pose_core.io.suggestions import find
from pose_core.io.text_files import read_text

UNSTATED_SPEED = {"revolute": 1.0, "continuous": 1.0, "prismatic": 0.1}
"""The kinds of joint that move, and the speed of one for which the URDF gives none."""
MAX_LINKS, MAX_BYTES = 300, 10_000_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Joint:
    """Its position is `factor` times its `leader`'s plus `offset`. A joint that mimics none leads itself."""

    lower: float
    upper: float
    speed: float
    slides: bool
    leader: str
    factor: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class Urdf:
    links: dict[str, ElementTree.Element]
    connections: list[ElementTree.Element]
    """Every joint's element, the fixed ones too."""
    joints: dict[str, Joint]
    """Those that move, in the file's order."""
    root: str
    folder: Path | None
    """Where the search for meshes starts."""


def read_urdf(path: Path) -> Urdf:
    return parse_urdf(read_text(path, "URDF", MAX_BYTES), path)


def parse_urdf(text: str, path: Path | None = None) -> Urdf:
    try:
        return _parsed(ElementTree.fromstring(text.strip()), path.absolute().parent if path else None)
    except ElementTree.ParseError as error:
        raise PoseError(f"{path or 'robot_description'} is not XML: {error}. Give a URDF.") from None
    except PoseError as error:
        raise PoseError(f"In {path or 'robot_description'}: {error}") from None


def _parsed(robot: ElementTree.Element, folder: Path | None) -> Urdf:
    if any("xacro" in element.tag for element in robot.iter()):
        raise PoseError("It holds macros. Expand them first: xacro FILE > robot.urdf")
    links = {link.get("name", ""): link for link in robot.findall("link")}
    connections = robot.findall("joint")
    if robot.tag != "robot" or not 1 < len(links) <= MAX_LINKS:
        raise PoseError(f"A URDF has a <robot> with 2 to {MAX_LINKS} links. Give one.")
    parents = {}
    for joint in connections:
        child, parent = (_attribute(joint, end, "link") for end in ("child", "parent"))
        for link in (child, parent):
            find(link, links, "link", f"For its joint {joint.get('name')}, the URDF")
        find(joint.get("type"), [*UNSTATED_SPEED, "fixed", "floating", "planar"], "joint type", "A URDF")
        parents[child] = parent
    roots = [link for link in links if link not in parents]
    if len(roots) != 1 or len(connections) != len(parents):
        raise PoseError(f"The links must form one tree, but its roots are: {', '.join(roots)}. Join them.")
    moving = {joint.get("name", ""): joint for joint in connections if joint.get("type") in UNSTATED_SPEED}
    if not moving:
        raise PoseError("No joint moves. Give a URDF with revolute, continuous or prismatic joints.")
    if slow := [name for name, joint in moving.items() if _number(joint, "limit", "velocity") <= 0]:
        log.warning("The URDF gives no speed for %s: assuming 1 rad/s or 0.1 m/s.", ", ".join(slow))
    return Urdf(links, connections, {name: _joint(name, moving) for name in moving}, roots[0], folder)


def _joint(name: str, moving: dict[str, ElementTree.Element]) -> Joint:
    joint = moving[name]
    kind = joint.get("type", "")
    lower, upper = _number(joint, "limit", "lower"), _number(joint, "limit", "upper")
    if kind == "continuous":
        lower, upper = -math.inf, math.inf
    elif joint.find("limit") is None or lower > upper:
        raise PoseError(f"The joint {name} needs a <limit> whose lower is not above its upper. Mend it.")
    speed = max(_number(joint, "limit", "velocity"), 0) or UNSTATED_SPEED[kind]
    leader, factor, offset = name, 1.0, 0.0
    for _ in moving:
        if moving[leader].find("mimic") is None:
            return Joint(lower, upper, speed, kind == "prismatic", leader, factor, offset)
        offset += factor * _number(moving[leader], "mimic", "offset")
        factor *= _number(moving[leader], "mimic", "multiplier", 1.0)
        leader = _attribute(moving[leader], "mimic", "joint")
        find(leader, moving, "moving joint", f"For {name} to mimic, the URDF")
    raise PoseError(f"The joint {name} mimics joints that mimic each other. Let one of them lead.")


def _attribute(joint: ElementTree.Element, tag: str, name: str) -> str:
    element = joint.find(tag)
    return "" if element is None else element.get(name, "")


def _number(joint: ElementTree.Element, tag: str, name: str, default: float = 0.0) -> float:
    text = _attribute(joint, tag, name)
    try:
        if not math.isnan(number := float(text or default)):
            return number
    except ValueError:
        pass
    raise PoseError(f"The joint {joint.get('name')} has {name}={text!r}. Give a number.")

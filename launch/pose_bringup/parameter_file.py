"""Finds the mistakes in a ROS parameter file (params:=) that ROS would ignore in silence."""

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pose_bringup.graph import Graph, as_text
from pose_bringup.node import Node
from pose_core.errors import PoseError
from pose_core.io.yaml_file import read_yaml
from pose_ros.settings import coerce

_CHOOSE_NODES = {
    *("camera", "source", "source1", "source2", "more_sources", "namespace", "open", "peers"),
    *("viewer", "vmc", "record", "record_images", "room", "composed"),
}
"""Launch reads these itself, before there is a node to read the file."""
_WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}


def find_mistakes(graph: Graph, arguments: Mapping[str, str], typed: Collection[str] = ()) -> Iterator[str]:
    """Yields a warning for each misspelt node or parameter, and each value that the launch overrides.

    `arguments` are all that the launch has, as text. The file may serve other nodes too.
    """
    path = graph.settings.params
    try:
        document = path and read_yaml(Path(path), "parameter file")
    except PoseError as error:  # ROS judges the syntax, but names no cause, and takes the last of two values
        yield str(error)
        return
    known = {*arguments, *(name for node in graph.nodes for name in node.parameters)}
    for heading, values in _sections(document):
        if nodes := [n for n in graph.nodes if _reaches(heading, f"/{graph.namespace(n)}/{n.executable}")]:
            for name, value in values.items():
                if name in arguments and name not in typed and _is_replaced(name, value, nodes, arguments):
                    yield f"POSE ignores {name} in {path}. Give it to the launch, as {name}:=."
                elif name not in known and (near := get_close_matches(name.lower(), known, 1, 0.82)):
                    yield f"POSE ignores {name} in {path}. Did you mean {near[0]}?"
        elif near := get_close_matches(Path(heading).name, [node.executable for node in graph.nodes], 1, 0.8):
            yield f"{heading} in {path} is no node of this launch. Did you mean /**/{near[0]}?"


def _is_replaced(name: str, value: object, nodes: list[Node], arguments: Mapping[str, str]) -> bool:
    used = [as_text(node.parameters[name]) for node in nodes if name in node.parameters]
    used = used or [arguments[name]] * (name in _CHOOSE_NODES)
    given = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return any(as_text(coerce(name, given, ())).lower() != text.lower() for text in used)


def _sections(table: Any, heading: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Each node's name, which may be spread over nested keys, and its parameters."""
    for key, value in table.items() if isinstance(table, dict) else ():
        if key != "ros__parameters":
            yield from _sections(value, f"{heading}/{key.strip('/')}")
        elif isinstance(value, dict):
            yield heading, value


def _reaches(heading: str, node: str) -> bool:
    """A launch that includes ours may put a namespace before the node's name."""
    node = node.replace("//", "/")
    pattern = "".join(_WILDCARDS.get(part, f"/{re.escape(part)}") for part in heading.split("/")[1:])
    return heading.endswith(node) or bool(re.fullmatch(pattern, node))

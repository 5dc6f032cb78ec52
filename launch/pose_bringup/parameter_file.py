"""What ROS would pass over in silence in the file given as params:=."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pose_bringup.graph import Graph
from pose_core.errors import PoseError
from pose_core.yaml_file import read_yaml

_WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}


def overlooked(graph: Graph, known: Collection[str]) -> Iterator[str]:
    """A warning for each near miss of a node, or of the `known` parameters. The file may serve others too."""
    path, document = graph.settings.params, None
    with suppress(PoseError):  # ROS itself judges the syntax
        document = path and read_yaml(Path(path), "parameter file")
    nodes = [f"/{graph.namespace(node)}/{node.executable}".replace("//", "/") for node in graph.nodes]
    known = {*known, *(name for node in graph.nodes for name in node.parameters)}
    for heading, names in _sections(document):
        if any(_reaches(heading, node) for node in nodes):
            for name in names:
                if name not in known and (near := get_close_matches(name.lower(), known, 1, 0.82)):
                    yield f"POSE ignores {name} in {path}. Did you mean {near[0]}?"
        elif near := get_close_matches(Path(heading).name, [node.executable for node in graph.nodes], 1, 0.8):
            yield f"{heading} in {path} is no node of this launch. Did you mean /**/{near[0]}?"


def _sections(table: Any, heading: str = "") -> Iterator[tuple[str, Collection[str]]]:
    """Each node's name, which may be spread over nested keys, and those of its parameters."""
    for key, value in table.items() if isinstance(table, dict) else ():
        if key != "ros__parameters":
            yield from _sections(value, f"{heading}/{key.strip('/')}")
        elif isinstance(value, dict):
            yield heading, value


def _reaches(heading: str, node: str) -> bool:
    """A launch that includes ours may put a namespace before the node's name."""
    pattern = "".join(_WILDCARDS.get(part, f"/{re.escape(part)}") for part in heading.split("/")[1:])
    return heading.endswith(node) or bool(re.fullmatch(pattern, node))

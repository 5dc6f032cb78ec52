"""What launch tells a container: which nodes to run in its one process."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

from pose_core.errors import PoseError

VARIABLE = "POSE_NODES"
"""It holds the components. They are kept off the command line, since a source may have a password."""


@dataclass(frozen=True)
class Component:
    """One node of a container."""

    package: str
    executable: str
    namespace: str
    """Relative to the container's, unless it is absolute."""
    arguments: list[str]
    """Its own ROS arguments."""
    environment: Mapping[str, str]


def encode_components(components: Iterable[Component]) -> dict[str, str]:
    return {VARIABLE: json.dumps([asdict(component) for component in components])}


def decode_components(environment: Mapping[str, str]) -> list[Component]:
    if VARIABLE not in environment:
        raise PoseError("A container has no nodes of its own. Give composed:=true to a launch file.")
    return [Component(**fields) for fields in json.loads(environment[VARIABLE])]

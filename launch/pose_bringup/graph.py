"""A ROS graph as plain data, which `launch` starts for users and the tests start without it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pose_bringup.node import Node, container
from pose_bringup.opening import on_network
from pose_bringup.recording import recorder
from pose_core.errors import PoseError
from pose_core.settings import Settings, setting
from pose_ros.settings import RecordSettings, coerce_all

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class GraphSettings(Settings):
    namespace: str = setting("", "Holds every node and topic, so that two rigs can share a graph.")
    params: str = setting("", "A ROS parameter file for the nodes.")
    open: tuple[str, ...] = setting((), "Nodes that other hosts may read, or all, but for cameras and robot.")
    peers: tuple[str, ...] = setting((), "Hosts for the room or open nodes to call, where multicast fails.")
    use_sim_time: bool = setting(False, "Run every node on the time in /clock, as a simulator gives it.")
    composed: bool = setting(False, "Run the nodes in one process, but for those that move a robot.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"/?([A-Za-z_]\w*(/|$))*", self.namespace, re.ASCII):
            raise PoseError(f"namespace is {self.namespace!r}; use letters, digits and _, such as rig2.")
        if self.params and not Path(self.params).is_file():
            raise PoseError(f"There is no parameter file {self.params}. Check the path in params:=.")


@dataclass(frozen=True)
class Graph:
    nodes: tuple[Node, ...]
    settings: GraphSettings
    notice: str
    """One line that says what is open."""

    @property
    def processes(self) -> tuple[Node, ...]:
        """What to start: the nodes themselves or, if `composed`, a container in place of most of them."""
        members = [node for node in self.nodes if self.settings.composed and node.is_composable]
        return (container(members), *(n for n in self.nodes if n not in members)) if members else self.nodes

    def namespace(self, node: Node) -> str:
        """Relative, unless the user gave it as absolute."""
        if node.camera.startswith("/"):
            return node.camera
        return "/".join(part for part in (self.settings.namespace.rstrip("/"), node.camera) if part)

    def ros_arguments(self, node: Node) -> list[str]:
        """What follows `--ros-args`, but for the namespace."""
        arguments = ["--params-file", self.settings.params] if self.settings.params else []
        return arguments + node.parameter_rules


class Arguments:
    """The launch arguments that the user gave, as text. Each is a setting of a stage or of the graph."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self._given = given

    def parameters(self, *kinds: type[Settings]) -> dict[str, Any]:
        """Those of these settings that were given, typed and checked. The rest are left to the node."""
        found: dict[str, Any] = {}
        for kind in kinds:
            values = coerce_all(kind, self._given)
            kind(**values)
            found |= values
        return found

    def with_defaults(self, **defaults: str) -> "Arguments":
        return Arguments({**defaults, **self._given})

    def without(self, name: str, text: str) -> "Arguments":
        """As if `name:=text` had not been given."""
        return Arguments({n: given for n, given in self._given.items() if (n, given) != (name, text)})

    def settings(self, kind: type[S]) -> S:
        return kind(**self.parameters(kind))


@dataclass(frozen=True)
class Launch:
    """One launch file."""

    settings: tuple[type[Settings], ...]
    nodes: Callable[[Arguments], Iterable[Node]]

    def arguments(self) -> dict[str, tuple[str, str]]:
        """Each argument's default, as text, and its description."""
        kinds: tuple[type[Settings], ...] = (*self.settings, RecordSettings, GraphSettings)
        return {
            name: (as_text(default), description.help)
            for kind in kinds
            for name, default, description in kind.describe()
        }

    def misspelt(self, typed: Iterable[str]) -> Iterator[str]:
        """A warning for each near miss. No error, since it may belong to a launch that includes ours."""
        known = self.arguments()
        for name in typed:
            if name not in known and (near := get_close_matches(name, known, cutoff=0.75)):
                yield f"POSE ignores {name}:=. Did you mean {' or '.join(near)}?"

    def graph(
        self, given: Mapping[str, str], environment: Mapping[str, str], typed: Collection[str] = ()
    ) -> Graph:
        """Raises PoseError for bad arguments, before anything is started.

        Launch gives every argument. One that has its default counts only if the user `typed` it.
        """
        known = self.arguments()
        arguments = Arguments({n: text for n, text in given.items() if text != known[n][0] or n in typed})
        settings = arguments.settings(GraphSettings)
        if rig := settings.namespace.strip("/"):  # TF knows no namespaces, and two rigs' cameras would clash
            arguments = arguments.with_defaults(frame_prefix=f"{rig}/")
        nodes = list(self.nodes(arguments))
        if settings.use_sim_time:  # a player makes that time, and runs on none
            nodes = [node if node.executable == "player" else node.simulated() for node in nodes]
        nodes += recorder(arguments.settings(RecordSettings), nodes)
        nodes, notice = on_network(nodes, settings.open, settings.peers, environment)
        return Graph(tuple(nodes), settings, notice)


def as_text(value: object) -> str:
    if value is None:
        return "auto"
    if isinstance(value, tuple):
        return ",".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)

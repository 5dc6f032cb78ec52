"""One node of a graph."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pose_ros.components import Component, encode_components
from pose_ros.names import namespace

_COMPOSABLE = {
    *("camera", "virtual_camera", "player", "calibrator", "landmarks", "fusion", "humans", "retarget"),
    *("vmc", "viewer", "world", "recorder"),
}
"""The others must outlive these: to stop a robot when they fail, or to carry that stop to another host."""


@dataclass(frozen=True)
class Node:
    package: str
    executable: str
    camera: str = ""
    """For a node that serves one camera, that camera's namespace."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)
    sends_images: bool = False
    moves_robot: bool = False
    remote_inputs: tuple[str, ...] = ()
    """The only topics that it takes from other hosts, and only once it is opened."""
    joins: str = ""
    """The room that it joins through a gateway of its own."""
    carries_chat: bool = False
    """Whether its topics hold what is said in a private room."""
    ends_launch: bool = False
    """Whether everything ends when this node does so of its own accord."""

    @property
    def name(self) -> str:
        return f"{self.camera}/{self.executable}".lstrip("/")

    @property
    def is_composable(self) -> bool:
        return self.executable in _COMPOSABLE

    @property
    def parameter_rules(self) -> list[str]:
        rules = []
        for name, value in self.parameters.items():
            # JSON is YAML with every text quoted, so "0" stays a text. ROS cannot type an empty list.
            rules += ["-p", f"{name}:={json.dumps('' if value == () else value, ensure_ascii=False)}"]
        return rules

    def simulated(self) -> "Node":
        """The same on simulated time."""
        return replace(self, parameters={**self.parameters, "use_sim_time": True})


def cameras_of(nodes: Sequence[Node]) -> tuple[str, ...]:
    """The namespaces of the cameras that these nodes serve or read."""
    listed = [name for n in nodes if n.executable != "player" for name in n.parameters.get("cameras", ())]
    return tuple(dict.fromkeys([*map(namespace, listed), *(node.camera for node in nodes if node.camera)]))


def container(nodes: Sequence[Node]) -> Node:
    """The process that runs all these nodes. It has the variables that they share, such as DDS's."""
    components = (
        Component(n.package, n.executable, n.camera, n.parameter_rules, n.environment) for n in nodes
    )
    shared = set.intersection(*(set(node.environment.items()) for node in nodes))
    return Node(
        "pose_ros",
        "container",
        environment=dict(shared) | encode_components(components),
        sends_images=any(node.sends_images for node in nodes),
        ends_launch=any(node.ends_launch for node in nodes),
    )

"""One process of a graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any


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
    ends_launch: bool = False
    """Whether everything ends when this node does so of its own accord."""

    @property
    def name(self) -> str:
        return f"{self.camera}/{self.executable}".lstrip("/")

    def simulated(self) -> "Node":
        """The same on simulated time."""
        return replace(self, parameters={**self.parameters, "use_sim_time": True})

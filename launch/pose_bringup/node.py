"""One process of a graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Node:
    package: str
    executable: str
    camera: str = ""
    """For a node that serves one camera, that camera's namespace."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)
    sends_pictures: bool = False
    moves_robot: bool = False
    joins: str = ""
    """The room to which it opens a door, while it stays closed itself."""
    ends_launch: bool = False
    """Whether everything ends when this node does so of its own accord."""

    @property
    def name(self) -> str:
        return f"{self.camera}/{self.executable}".lstrip("/")

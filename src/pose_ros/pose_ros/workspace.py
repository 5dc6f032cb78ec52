"""Finds files in the ROS workspaces that are sourced."""

import os
from collections.abc import Mapping
from pathlib import Path


def installed(pattern: str, environment: Mapping[str, str] = os.environ) -> list[Path]:
    """The paths that match a glob pattern, such as `share/pose_bringup`. Overlays come first."""
    prefixes = filter(None, environment.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    return [path for prefix in prefixes for path in Path(prefix).glob(pattern)]

"""Settings that the camera and calibrator have only as ROS nodes."""

import os
from dataclasses import dataclass
from pathlib import Path

from pose_core.errors import PoseError
from pose_core.settings import Settings, setting

SOURCE_VARIABLE = "POSE_SOURCE"
"""Overrides `source`. Launch passes a password this way, since command lines are logged and listed."""


@dataclass(frozen=True)
class CameraSettings(Settings):
    source: str = setting(
        "0", "A webcam's number, path or stable id, a URL, a video file, or a folder or pattern of pictures."
    )


@dataclass(frozen=True)
class PlaybackSettings(Settings):
    loop: bool = setting(True, "Play video files again when they end.")
    max_rate: float = setting(30.0, "The most frames a second to send of a video file.", within=(1, 1000))


@dataclass(frozen=True)
class InStepSettings(Settings):
    start: float = setting(0.0, "When a video file begins to play, in seconds since 1970; 0 for at once.")
    in_step_with: tuple[str, ...] = setting((), "Other cameras' video files. All loop when the longest ends.")


@dataclass(frozen=True)
class RigOutputSettings(Settings):
    output: str = setting(
        "rig.toml", "Where a new rig is written, keeping the earlier one; empty for nowhere."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        path = Path(self.output)
        if self.output and not (path.suffix == ".toml" and os.access(path.parent, os.W_OK)):
            raise PoseError(
                f"Cannot write the rig to {path}. Set output to a .toml file in a folder of yours."
            )

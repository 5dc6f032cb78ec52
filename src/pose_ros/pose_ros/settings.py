"""Settings that several nodes share, and how a parameter's or launch argument's value becomes a setting."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pose_core.errors import PoseError
from pose_core.settings import Settings, kind_of, setting
from pose_core.values import checked, parsed, refusal

BAD_INPUT = 2
"""The exit status of a node that was given bad input, and that a restart would not help."""


@dataclass(frozen=True)
class FrameSettings(Settings):
    world_frame: str = setting("world", "The TF frame of the floor, Z up.")
    frame_prefix: str = setting("", "Goes before the names of the cameras' TF frames, such as `rig2/`.")


@dataclass(frozen=True)
class CameraListSettings(Settings):
    cameras: tuple[str, ...] = setting(("camera",), "The cameras' names, which are their topics' namespaces.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.cameras:
            raise PoseError("cameras is empty; name at least one, as in cameras:=left,right.")


@dataclass(frozen=True)
class RigSettings(Settings):
    rig: str = setting("", "A rig file to start from.")


@dataclass(frozen=True)
class AvatarSettings(Settings):
    avatar: str = setting("", "The avatar: a .glb, .gltf or .vrm file; empty for the default one.")


@dataclass(frozen=True)
class TransportSettings(Settings):
    transport: str = setting(
        "auto",
        "Whether pictures travel raw or compressed; auto leaves them as the camera gives them.",
        choices=("auto", "raw", "compressed"),
    )


@dataclass(frozen=True)
class ImageSettings(Settings):
    camera_info: bool = setting(
        True, "Publish a camera_info that says 'not calibrated'. Off beside a calibrator."
    )


@dataclass(frozen=True)
class RecordSettings(Settings):
    record: str = setting("", "A new bag to record to: a folder, or a file that ends in .mcap.")
    record_images: bool = setting(False, "Record the cameras' pictures too, as JPEG.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.record_images and not self.record:
            raise PoseError("record_images needs a bag to put them in. Name one with record.")


def coerce(name: str, value: object, default: Any) -> Any:
    """Converts a parameter or a launch argument to the type of `default`, or raises `PoseError`.

    People type `height:=2`, `source:=0` and `mirror:=left,right`, which ROS gives other types.
    """
    if isinstance(default, tuple):
        items = value.strip("[]").split(",") if isinstance(value, str) else value
        return tuple(
            _expand_home(text) for item in checked(name, items, tuple) if (text := item.strip(" '\""))
        )
    if isinstance(default, str):
        if isinstance(value, bool | float):
            raise refusal(name, value, "give a text or path, in quotes if it looks like a number or a flag")
        return _expand_home(checked(name, str(value) if isinstance(value, int) else value, str))
    if default is None and str(value).lower() in ("auto", "none", "null"):
        return None
    return checked(name, parsed(value, kind_of(default)), kind_of(default))


def coerce_all(kind: type[Settings], given: Mapping[str, object]) -> dict[str, Any]:
    """Applies `coerce` to each given value that is one of these settings."""
    return {name: coerce(name, given[name], default) for name, default, _ in kind.describe() if name in given}


def _expand_home(text: str) -> str:
    """Neither a shell nor ROS expands the ~ in `rig:=~/rig.toml`, or in a parameter file."""
    return str(Path(text).expanduser()) if text.startswith("~/") else text

"""Settings that several nodes share, and how a parameter's or launch argument's value becomes a setting."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pose_core.errors import PoseError
from pose_core.settings import Settings, setting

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
class PictureSettings(Settings):
    camera_info: bool = setting(
        True, "Publish a camera_info that says 'not calibrated'. Off beside a calibrator."
    )


@dataclass(frozen=True)
class RecordSettings(Settings):
    record: str = setting("", "A new bag to record to: a folder, or a file that ends in .mcap.")
    record_images: bool = setting(False, "Record the cameras' pictures too, as JPEG.")

    def __post_init__(self) -> None:
        if self.record_images and not self.record:
            raise PoseError("record_images needs a bag to put them in. Name one with record.")


def coerce(name: str, value: object, default: Any) -> Any:
    """`value` in the type of `default`. People type `height:=2`, `source:=0` and `mirror:=left,right`."""
    if isinstance(default, tuple):
        items = value if isinstance(value, list | tuple) else str(value).strip("[]").split(",")
        return tuple(_from_home(text) for item in items if (text := str(item).strip(" '\"")))
    if isinstance(default, bool):
        if str(value).lower() in ("true", "false", "1", "0"):
            return str(value).lower() in ("true", "1")
    elif not isinstance(value, list):
        with suppress(ValueError):
            return type(default)(_from_home(str(value)))
    wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "one text"}[type(default)]
    raise PoseError(f"{name} is {'a list' if isinstance(value, list) else repr(value)}; give {wanted}.")


def _from_home(text: str) -> str:
    """Neither a shell nor ROS expands the ~ in `rig:=~/rig.toml`, or in a parameter file."""
    return str(Path(text).expanduser()) if text.startswith("~/") else text

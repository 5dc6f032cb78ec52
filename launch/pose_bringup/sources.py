"""From the sources on the command line to named cameras and their nodes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from pose_bringup.graph import Arguments, GraphSettings
from pose_bringup.node import Node
from pose_capture.node_settings import SOURCE_VARIABLE, PlaybackSettings
from pose_capture.settings import SourceSettings
from pose_capture.sources import is_recording, redact, source_names
from pose_core.errors import PoseError
from pose_core.settings import Settings, setting
from pose_ros.names import namespace
from pose_ros.settings import FrameSettings, TransportSettings

EXTERNAL, REMOTE = "external", "remote"
WARM_UP = 3.0
"""Seconds that the nodes get to start, before a video or the performer does."""

_SOURCE = (
    "a webcam's number in `pose doctor`, path or stable id, a URL, a video file, a folder or pattern of "
    f"pictures, {EXTERNAL} for a driver of your own, or {REMOTE} for a camera on another host."
)


@dataclass(frozen=True)
class OneSource(Settings):
    source: str = setting("0", f"The camera: {_SOURCE}")
    camera: str = setting("", "Its name in the rig and in topics; by default from the source.")


@dataclass(frozen=True)
class SeveralSources(Settings):
    source1: str = setting("0", f"The first camera: {_SOURCE}")
    source2: str = setting("1", "The second camera.")
    more_sources: tuple[str, ...] = setting((), "Any further cameras.")
    cameras: tuple[str, ...] = setting(
        (), "Their names in the rig and in topics; by default from the sources."
    )

    @property
    def specs(self) -> list[str]:
        return [self.source1, self.source2, *self.more_sources]


def named(specs: list[str], names: tuple[str, ...]) -> dict[str, str]:
    """Each camera's source, by the camera's name."""
    if names and len(names) != len(specs):
        raise PoseError(
            f"There are {len(specs)} sources and {len(names)} camera names. Give one name for each."
        )
    if not names and {EXTERNAL, REMOTE} & set(specs):
        raise PoseError(
            "An external or remote camera is found by its namespace. Give that as the camera's name."
        )
    chosen = names or source_names(specs)
    if len({namespace(name) for name in chosen}) < len(specs):
        raise PoseError(
            f"The cameras {', '.join(chosen)} would share their topics. Name them with cameras:=A,B."
        )
    return dict(zip(chosen, specs, strict=True))


def remote_cameras(arguments: Arguments, sources: dict[str, str]) -> list[str]:
    remote = [name for name, spec in sources.items() if spec == REMOTE]
    if remote and not {"fusion", "all"} & set(arguments.settings(GraphSettings).open):
        raise PoseError(
            f"Camera {remote[0]} is remote, but no other host can reach fusion. Add open:=fusion."
        )
    return remote


def camera_nodes(arguments: Arguments, sources: dict[str, str], calibrated: bool) -> Iterator[Node]:
    shared = arguments.parameters(SourceSettings, PlaybackSettings, TransportSettings, FrameSettings)
    files = [spec for spec in sources.values() if spec not in (EXTERNAL, REMOTE) and is_recording(spec)]
    start = time.time() + WARM_UP
    for name, spec in sources.items():
        if spec in (EXTERNAL, REMOTE):
            continue
        parameters = shared | {"source": redact(spec), "camera_info": not calibrated}
        if spec in files:
            parameters |= {"start": start, "in_step_with": tuple(file for file in files if file != spec)}
        yield Node(
            "pose_capture",
            "camera",
            namespace(name),
            parameters,
            {SOURCE_VARIABLE: spec},
            sends_images=True,
        )

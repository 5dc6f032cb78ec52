"""The nodes of each launch file."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from avatar_retarget.settings import VmcSettings
from avatar_viz.node_settings import DEMO_CAMERAS, FilmSettings, ScreenSettings, WithViewer
from avatar_viz.settings import PerformerSettings, ViewerSettings
from pose_bringup.graph import Arguments, Launch
from pose_bringup.node import Node
from pose_bringup.sources import (
    REMOTE,
    WARM_UP,
    OneSource,
    SeveralSources,
    camera_nodes,
    named,
    remote_cameras,
)
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.node_settings import PlaybackSettings, RigOutputSettings
from pose_capture.settings import SourceSettings
from pose_core.settings import Settings, setting
from pose_estimation.node_settings import SilenceSettings
from pose_estimation.settings import FusionSettings, LandmarkSettings
from pose_ros.names import namespace
from pose_ros.settings import AvatarSettings, FrameSettings, RigSettings, TransportSettings

HUMANS = Node("pose_ros", "humans")
VIEWER = (ViewerSettings, ScreenSettings, AvatarSettings, TransportSettings)


def _topics(cameras: Collection[str], name: str) -> tuple[str, ...]:
    return tuple(f"{namespace(camera)}/{name}" for camera in cameras)


def _landmarks(arguments: Arguments, camera: str, among_several: bool) -> Node:
    given = arguments.parameters(LandmarkSettings, TransportSettings) | {"rivals": among_several}
    return Node("pose_estimation", "landmarks", namespace(camera), given)


def tracking_nodes(
    arguments: Arguments, cameras: tuple[str, ...], remote: Collection[str] = ()
) -> Iterator[Node]:
    """Everything from the images on; for `remote` cameras, from their landmarks on."""
    given, listed = arguments.parameters, {"cameras": cameras}
    arguments.settings(LandmarkSettings).check_cameras(len(cameras))
    yield from (_landmarks(arguments, camera, len(cameras) > 1) for camera in cameras if camera not in remote)
    fusion = given(FusionSettings, SilenceSettings, RigSettings, FrameSettings)
    yield Node(
        "pose_estimation", "fusion", parameters=listed | fusion, remote_inputs=_topics(remote, "landmarks")
    )
    yield from display_nodes(arguments, cameras)


def display_nodes(arguments: Arguments, cameras: tuple[str, ...]) -> Iterator[Node]:
    """Everything from pose/body on."""
    given, listed = arguments.parameters, {"cameras": cameras} if cameras else {"show_cameras": False}
    yield HUMANS
    yield Node("avatar_retarget", "retarget", parameters=given(AvatarSettings))
    if arguments.settings(VmcSettings).vmc:
        yield Node("avatar_retarget", "vmc", parameters=given(VmcSettings, AvatarSettings))
    if arguments.settings(WithViewer).viewer:
        viewer = given(*VIEWER)
        yield Node("avatar_viz", "viewer", parameters=viewer | listed, ends_launch=True)


def _calibrator(arguments: Arguments, cameras: tuple[str, ...], **fixed: str) -> Node:
    given = arguments.parameters(
        CalibrationSettings, RigSettings, RigOutputSettings, FrameSettings, TransportSettings
    )
    return Node("pose_capture", "calibrator", parameters={"cameras": cameras} | fixed | given)


def _demo(arguments: Arguments) -> Iterator[Node]:
    shared = arguments.parameters(FilmSettings, PerformerSettings, TransportSettings, FrameSettings)
    shared |= {"start": time.time() + WARM_UP, "camera_info": False}
    for camera in DEMO_CAMERAS:
        yield Node("avatar_viz", "virtual_camera", camera, shared | {"place": camera}, sends_images=True)
    yield _calibrator(arguments, DEMO_CAMERAS, output="")
    yield from tracking_nodes(arguments.with_defaults(show_cameras="true"), DEMO_CAMERAS)


def _one(arguments: Arguments) -> dict[str, str]:
    one = arguments.settings(OneSource)
    return named([one.source], (one.camera,) if one.camera else ())


def _camera_host(arguments: Arguments) -> Iterator[Node]:
    sources = _one(arguments)
    yield from camera_nodes(arguments, sources, calibrated=True)
    yield _landmarks(arguments, next(iter(sources)), among_several=True)


def _single_camera(arguments: Arguments) -> Iterator[Node]:
    sources, has_rig = _one(arguments), bool(arguments.settings(RigSettings).rig)
    yield from camera_nodes(arguments, sources, calibrated=has_rig)
    if has_rig:  # only to publish it
        yield _calibrator(arguments, tuple(sources), output="")
    yield from tracking_nodes(arguments, tuple(sources), remote_cameras(arguments, sources))


def _several(arguments: Arguments) -> dict[str, str]:
    several = arguments.settings(SeveralSources)
    return named(several.specs, several.cameras)


def _calibrate(arguments: Arguments) -> Iterator[Node]:
    sources = _several(arguments)
    yield from camera_nodes(arguments, sources, calibrated=True)
    remote = [name for name, spec in sources.items() if spec == REMOTE]
    yield replace(_calibrator(arguments, tuple(sources)), remote_inputs=_topics(remote, "image_raw"))


def _dual_camera(arguments: Arguments) -> Iterator[Node]:
    yield from _calibrate(arguments)
    sources = _several(arguments)
    yield from tracking_nodes(arguments, tuple(sources), remote_cameras(arguments, sources))


_EVERY = (TransportSettings, FrameSettings)
_CAMERA = (SourceSettings, PlaybackSettings)
_CALIBRATION = (RigOutputSettings, CalibrationSettings)
TRACKING = (
    LandmarkSettings,
    FusionSettings,
    SilenceSettings,
    AvatarSettings,
    VmcSettings,
    WithViewer,
    ViewerSettings,
    ScreenSettings,
)

DEMO = Launch((FilmSettings, PerformerSettings, *TRACKING, *_EVERY), _demo)
SINGLE_CAMERA = Launch((OneSource, RigSettings, *_CAMERA, *TRACKING, *_EVERY), _single_camera)
DUAL_CAMERA = Launch((SeveralSources, RigSettings, *_CAMERA, *_CALIBRATION, *TRACKING, *_EVERY), _dual_camera)
CAMERA_HOST = Launch((OneSource, *_CAMERA, LandmarkSettings, *_EVERY), _camera_host)
CALIBRATE = Launch((SeveralSources, *_CAMERA, *_CALIBRATION, *_EVERY), _calibrate)
ANY_CAMERAS = (*SINGLE_CAMERA.settings, *DUAL_CAMERA.settings, *DEMO.settings)


@dataclass(frozen=True)
class CameraChoice(Settings):
    """For a launch that builds on any of the first three, whose own defaults would hide the user's choice."""

    source1: str = setting("", "The first of several cameras.")
    source2: str = setting("", "The second of them.")

    @property
    def several(self) -> bool:
        return bool(self.source1 or self.source2)

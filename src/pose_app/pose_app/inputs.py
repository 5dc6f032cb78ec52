"""From what the user named to open sources, their rig, and the fit that goes with them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from pose_app.bag_sources import align_bags, open_bag, recorded_lenses, recorded_rig, split_bag
from pose_app.names import Name
from pose_capture.settings import SourceSettings
from pose_capture.sources import Source, list_webcams, open_source, source_names
from pose_capture.sources.devices import webcam_device
from pose_core.errors import PoseError
from pose_core.io.files import as_path
from pose_core.rig import MAX_CAMERAS, Rig, read_rig
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings, LandmarkSettings


@contextmanager
def opened(specs: Sequence[str], settings: SourceSettings) -> Iterator[list[Source]]:
    if not 1 <= len(specs) <= MAX_CAMERAS:
        raise PoseError(
            f"{len(specs)} sources were given; give 1 to {MAX_CAMERAS}. For pictures, give their folder."
        )
    names = source_names(specs)
    devices = [os.path.realpath(device) if (device := webcam_device(spec)) else spec for spec in specs]
    for device, name in zip(devices, names, strict=True):
        if devices.count(device) > 1:
            raise PoseError(f"The source {name} is given twice. Give each camera once.")
    with ExitStack() as stack:
        sources: list[Source] = []
        for spec, name in zip(specs, names, strict=True):
            bag = split_bag(spec)
            cameras = open_bag(*bag) if bag else [open_source(spec, settings, name)]
            sources += [stack.enter_context(closing(camera)) for camera in cameras]
        names = [source.name for source in sources]
        if twice := [name for name in names if names.count(name) > 1]:
            raise PoseError(f"Two sources have a camera named {twice[0]}. Give one take at a time.")
        if len(sources) > MAX_CAMERAS:
            raise PoseError(f"There are {len(sources)} cameras; choose up to {MAX_CAMERAS} as BAG:A,B.")
        align_bags(sources)
        yield sources


def as_rig(rig: Rig | Name | None, sources: Sequence[Source] = ()) -> Rig | None:
    """The rig that was given, or else the one in the sources' bag."""
    if rig is None:
        return recorded_rig(sources)
    return rig if isinstance(rig, Rig) else read_rig(as_path(rig))


def camera_named(given: str, names: Sequence[str]) -> str:
    """A camera may be named as its source was given: `walk.mp4` or `0`, say."""
    return given if given in names else source_names([given])[0]


def with_camera_names(settings: FusionSettings, sources: Sequence[Source]) -> FusionSettings:
    """The settings, with each mirrored camera under its own name."""
    names = [source.name for source in sources]
    settings = replace(settings, mirror=tuple(camera_named(given, names) for given in settings.mirror))
    settings.check_mirror(names)
    return settings


def make_fusion(
    sources: Sequence[Source], rig: Rig | None, settings: FusionSettings, search: LandmarkSettings
) -> Fusion:
    """Takes the rig's cameras for just these sources, in their order."""
    paired = rig and rig.paired([source.name for source in sources])
    fusion = Fusion(with_camera_names(settings, sources), paired, search.hands, search.face)
    for lens in () if rig else recorded_lenses(sources):
        fusion.set_lens(lens)
    return fusion


def first_webcam() -> str:
    webcams = list_webcams()
    if not webcams:
        raise PoseError(
            "No webcam was found. Plug one in, or name a video or a stream; `pose demo` needs neither."
        )
    return webcams[0].spec

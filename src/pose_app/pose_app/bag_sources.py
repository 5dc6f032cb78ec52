"""Bags among a run's sources. Each stands for the cameras in it: all, or those named as `BAG:left,right`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

from pose_capture.sources import Source
from pose_capture.sources.urls import is_url
from pose_core.cameras.camera import Camera
from pose_core.io.files import as_path
from pose_core.rig import Rig
from pose_ros.bags.paths import is_bag

if TYPE_CHECKING:  # the readers take a fifth of a second to load, which runs with no bag are spared
    from pose_ros.bags.cameras import BagCamera


def split_bag(spec: str) -> tuple[Path, list[str]] | None:
    """The bag that a source names, and the cameras chosen from it."""
    if is_url(spec):
        return None
    if is_bag(as_path(spec)):
        return as_path(spec), []
    path, _, cameras = spec.rpartition(":")
    return (as_path(path), cameras.split(",")) if path and is_bag(as_path(path)) else None


def open_bag(path: Path, wanted: Sequence[str]) -> Sequence[Source]:
    from pose_ros.bags.cameras import bag_cameras
    from pose_ros.bags.reader import Bag

    return bag_cameras(Bag(path), wanted)


def epoch_of(sources: Sequence[Source]) -> int:
    """The stamp in the sources' bag, in nanoseconds, at which their frames count zero."""
    return min((camera.epoch for camera in _from_bags(sources)), default=0)


def align_bags(sources: Sequence[Source]) -> None:
    """Bags that were recorded side by side, as on two hosts, keep their times relative to each other."""
    cameras, epoch = _from_bags(sources), epoch_of(sources)
    if all((camera.epoch - epoch) / 1e9 < (camera.duration or 0) for camera in cameras):
        for camera in cameras:
            camera.epoch = epoch


def share_a_clock(sources: Sequence[Source]) -> bool:
    """Whether all are cameras of one bag, or of bags that were recorded side by side."""
    cameras = _from_bags(sources)
    return len(cameras) == len(sources) and len({camera.epoch for camera in cameras}) == 1


def recorded_rig(sources: Sequence[Source]) -> Rig | None:
    """The rig in the bag that all the sources come from, if it has one."""
    cameras = _from_bags(sources)
    if len(cameras) < len(sources) or len({camera.bag for camera in cameras}) != 1:
        return None
    from pose_ros.bags.rigs import bag_rig

    return bag_rig(cameras)


def recorded_lenses(sources: Sequence[Source]) -> Iterator[Camera]:
    for camera in _from_bags(sources):
        from pose_ros.bags.rigs import bag_lens

        if lens := bag_lens(camera):
            yield lens


def _from_bags(sources: Sequence[Source]) -> list["BagCamera"]:
    return [cast("BagCamera", source) for source in sources if hasattr(source, "bag")]

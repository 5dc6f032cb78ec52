"""The rig that a bag's camera_info and TF describe."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from pose_core.cameras.camera import Camera
from pose_core.cameras.up_direction import stand_upright
from pose_core.errors import PoseError
from pose_core.rig import Rig
from pose_ros.bags.cameras import BagCamera
from pose_ros.bags.reader import Bag
from pose_ros.codecs.cameras import decode_camera_info
from pose_ros.codecs.messages import BadMessage, Message
from pose_ros.codecs.rigs import RigReader
from pose_ros.names import optical_frame
from pose_ros.settings import FrameSettings

WORLDS = ("world", "map", "odom", "base_footprint")
"""Frames that lie on the floor with Z up, by custom and REP-105."""
STILL = 0.02
"""How far a camera may move or turn, in metres and about radians, and count as standing still."""
_INFO, _TF = "sensor_msgs/msg/CameraInfo", "tf2_msgs/msg/TFMessage"

log = logging.getLogger(__name__)


def bag_rig(cameras: Sequence[BagCamera]) -> Rig | None:
    """Of cameras in one bag. None unless each is calibrated and TF joins them all."""
    bag = cameras[0].bag
    for endings in (["tf_static"], ["tf_static", "tf"]):  # /tf is long, and seldom needed
        topics = [topic for topic in bag.named(_TF) if topic.rpartition("/")[2] in endings]
        changes = list(_changes(bag, topics))
        frames = {link.child_frame_id.lstrip("/") for message in changes for link in message.transforms}
        frames |= {link.header.frame_id.lstrip("/") for message in changes for link in message.transforms}
        infos = {camera.name: info for camera in cameras if frames and (info := _info(camera, frames))}
        if len(infos) < len(cameras):
            continue
        # A lone camera does better with no rig than with one that has no floor.
        for world in _worlds(changes, floor_only=len(cameras) == 1 or "tf" not in endings):
            rigs = _rigs(infos, changes, world)
            if rig := next(rigs, None):
                if any(_moved(rig, later) for later in rigs):
                    if len(cameras) == 1:
                        return None
                    log.warning("A camera in %s moves in TF. Its first place is used throughout.", bag.path)
                return rig if world in WORLDS else _upright(rig, bag, world)
    return None


def bag_lens(camera: BagCamera) -> Camera | None:
    """For a camera that no rig places."""
    info = _info(camera)
    lens = decode_camera_info(info, camera.name) if info else None
    return lens if lens and lens.matrix[0, 0] > 0 else None


def _info(camera: BagCamera, frames: Collection[str] = ()) -> Message | None:
    """The first camera_info that is calibrated and, since a driver's may lie beside a rig's, in `frames`."""
    topics = {f"{camera.namespace}/camera_info"} & set(camera.bag.named(_INFO))
    calibrated = (message for _, message in camera.bag.messages(topics) if message.k[0])
    info = next((m for m in calibrated if not frames or m.header.frame_id.lstrip("/") in frames), None)
    if info and "image_rect" in camera.topic and info.p[0]:
        info = replace(info, k=np.reshape(info.p, (3, 4))[:, :3].ravel(), d=np.zeros(5))
    try:
        if info:
            decode_camera_info(info, camera.name)
    except BadMessage as error:
        raise PoseError(
            f"The camera_info of {camera.name} in {camera.bag.path} is of no use. {error}"
        ) from None
    return info


def _changes(bag: Bag, topics: list[str]) -> Iterator[Message]:
    """The TF messages that bring a new frame or a static one, and of the others one a second."""
    last_second: dict[tuple[str, ...], int] = {}
    for record, message in bag.messages(topics):
        children, second = tuple(link.child_frame_id for link in message.transforms), record.time // 10**9
        if record.topic.endswith("static") or last_second.get(children) != second:
            last_second[children] = second
            yield message


def _worlds(messages: list[Message], floor_only: bool) -> list[str]:
    """The frames to try: those known to be the floor, and then the roots."""
    links = [link for message in messages for link in message.transforms]
    parents = {link.header.frame_id.lstrip("/") for link in links}
    children = {link.child_frame_id.lstrip("/") for link in links}
    known = [world for world in WORLDS if world in parents | children]
    return known if floor_only else [*known, *sorted(parents - children)]


def _rigs(infos: dict[str, Message], changes: list[Message], world: str) -> Iterator[Rig]:
    """The rig once it is whole, and whenever it has changed."""
    first, info = next(iter(infos.items()))
    prefix, named_by_pose, _ = info.header.frame_id.rpartition(optical_frame(first))
    reader = RigReader(list(infos), FrameSettings(world, prefix if named_by_pose else ""))
    for name, info in infos.items():
        reader.add_info(info, name)
    for message in changes:
        with suppress(BadMessage):
            reader.add_tf(message)
        if rig := reader.news():
            yield rig


def _moved(rig: Rig, later: Rig) -> bool:
    pairs = zip(rig.cameras, later.cameras, strict=True)
    return any(np.abs(a.world_from_camera - b.world_from_camera).max() > STILL for a, b in pairs)


def _upright(rig: Rig, bag: Bag, world: str) -> Rig:
    cameras, has_floor, reason = stand_upright(rig.cameras)
    if reason:
        log.info("The frame %s of %s is turned to have Z up: %s.", world, bag.path, reason)
    return replace(rig, cameras=cameras, has_floor=has_floor and rig.has_floor)

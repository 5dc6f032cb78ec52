"""The rig that a bag's camera_info and TF describe."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf
from statistics import median

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.cameras.up_direction import stand_upright
from pose_core.errors import PoseError
from pose_core.pose import PROVISIONAL_WORLD
from pose_core.rig import Rig
from pose_ros.bags.cameras import OWN_CLOCK, BagCamera
from pose_ros.bags.cdr import nanoseconds
from pose_ros.bags.reader import Bag
from pose_ros.bags.takes import read_poses, take_topics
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
    """Of cameras in one bag. None unless each is calibrated and TF joins them all.

    A camera that moves has its first place in the rig, and from now on gives each frame its own.
    """
    bag = cameras[0].bag
    for endings in (["tf_static"], ["tf_static", "tf"]):  # /tf is long, and seldom needed
        topics = [topic for topic in bag.named(_TF) if topic.rpartition("/")[2] in endings]
        firsts = list(_first_links(bag, topics))
        links = [link for _, message in firsts for link in message.transforms]
        frames = {name.lstrip("/") for link in links for name in (link.child_frame_id, link.header.frame_id)}
        infos = {camera.name: info for camera in cameras if frames and (info := _info(camera, frames))}
        if len(infos) < len(cameras):
            continue
        # A lone camera does better with no rig than with one that has no floor.
        for world in _worlds(links, floor_only=len(cameras) == 1 or "tf" not in endings):
            reader = _reader(infos, world)
            if found := _first_rig(reader, firsts):
                if len(cameras) == 1 and not reader.is_static and _is_placed_by_guess(bag):
                    return None
                rig = found if world in WORLDS else _upright(found, bag, world)
                _follow(cameras, reader, topics, found, rig)
                return rig
    return None


def take_rig(bag: Bag) -> Rig | None:
    """Of the still cameras in a bag of poses, which need hold no images."""
    infos = {
        topic.removesuffix("/camera_info").rpartition("/")[2]: info
        for topic in bag.named(_INFO)
        for _, info in islice(bag.messages([topic]), 1)
    }
    links = list(_first_links(bag, [topic for topic in bag.named(_TF) if topic.endswith("/tf_static")]))
    with suppress(BadMessage, PoseError):  # the poses are of use without it
        return _first_rig(_reader(infos, WORLDS[0]), links) if infos else None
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


def _first_links(bag: Bag, topics: list[str]) -> Iterator[tuple[bool, Message]]:
    """The TF messages that are static or bring a new frame, and whether each is static."""
    known: set[str] = set()
    for record, message in bag.messages(topics):
        children = {link.child_frame_id for link in message.transforms}
        if (is_static := record.topic.endswith("static")) or not children <= known:
            known |= children
            yield is_static, message


def _worlds(links: list[Message], floor_only: bool) -> list[str]:
    """The frames to try: those known to be the floor, and then the roots."""
    parents = {link.header.frame_id.lstrip("/") for link in links}
    children = {link.child_frame_id.lstrip("/") for link in links}
    known = [world for world in WORLDS if world in parents | children]
    return known if floor_only else [*known, *sorted(parents - children)]


def _reader(infos: dict[str, Message], world: str) -> RigReader:
    first, info = next(iter(infos.items()))
    prefix, named_by_pose, _ = info.header.frame_id.rpartition(optical_frame(first))
    reader = RigReader(list(infos), FrameSettings(world, prefix if named_by_pose else ""))
    for name, info in infos.items():
        reader.add_info(info, name)
    return reader


def _first_rig(reader: RigReader, messages: list[tuple[bool, Message]]) -> Rig | None:
    first = None
    for is_static, message in messages:
        if is_static:
            with suppress(BadMessage):
                reader.add_tf(message)
        else:
            for link in message.transforms:
                reader.tree.add_moving(link)
        rig = reader.news()
        if rig and first and _moved(first, rig):
            log.warning("A camera's static place changes within the bag. Its first is used throughout.")
            break
        first = first or rig
    return first


def _moved(rig: Rig, later: Rig) -> bool:
    pairs = zip(rig.cameras, later.cameras, strict=True)
    return any(np.abs(a.world_from_camera - b.world_from_camera).max() > STILL for a, b in pairs)


def _is_placed_by_guess(bag: Bag) -> bool:
    """With no rig, the fusion node puts its own guess of the camera's place on /tf."""
    poses = (each for each in read_poses(bag.path) if each.people) if take_topics(bag) else iter(())
    return {each.world for each in poses} == {PROVISIONAL_WORLD}


def _follow(cameras: Sequence[BagCamera], reader: RigReader, topics: list[str], found: Rig, rig: Rig) -> None:
    """Gives each camera that moves its `place_at`. The `rig` is the one that was `found`, turned upright."""
    moving = {link for camera in cameras for link in reader.moving_links(camera.name)}
    lags = {}
    for record, message in cameras[0].bag.messages(topics if moving else ()):
        for link in message.transforms:
            if link.child_frame_id.lstrip("/") in moving:
                reader.tree.add_moving(link, memory=inf)
                lags[record.time // 10**9] = record.time - nanoseconds(link.header)
    upright = rig.cameras[0].world_from_camera @ np.linalg.inv(found.cameras[0].world_from_camera)

    def place_at(camera: BagCamera, lag: float, stamp: int) -> Floats | None:
        behind = camera.recorded - camera.first - lag  # A driver may have a clock of its own.
        place = reader.place_at(camera.name, (stamp + behind * (abs(behind) > OWN_CLOCK)) / 1e9)
        return None if place is None else upright @ place

    for camera in cameras if lags else ():
        camera.place_at = partial(place_at, camera, median(lags.values()))


def _upright(rig: Rig, bag: Bag, world: str) -> Rig:
    cameras, has_floor, reason = stand_upright(rig.cameras)
    if reason:
        log.info("The frame %s of %s is turned to have Z up: %s.", world, bag.path, reason)
    return replace(rig, cameras=cameras, has_floor=has_floor and rig.has_floor)

"""Bags as other tools write them, and read them: through `rosbags`' own writer and reader."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
from rosbags.rosbag2 import CompressionFormat, Reader, StoragePlugin, Writer

from pose_capture.settings import SourceSettings
from pose_capture.sources import open_source
from pose_core.frame import RgbPicture
from pose_core.pose import Poses
from pose_core.rig import read_rig
from pose_ros.codecs.cameras import encode_camera_info
from pose_ros.codecs.images import encode_compressed, encode_image
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import encode_poses
from pose_ros.codecs.transforms import encode_tf
from tests.support.avatar.takes import dancer
from tests.support.ros.probe import STORE, TYPES

EPOCH = 1_700_000_000
SECOND = 10**9


def write_bag(path, messages, storage="mcap", compression=None):
    """From (seconds after EPOCH, topic, message)."""
    writer = Writer(path, version=8, storage_plugin=StoragePlugin[storage.upper()])
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for time, topic, message in sorted(messages, key=lambda item: item[0]):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
            writer.write(
                connections[topic], EPOCH * SECOND + round(time * SECOND), STORE.serialize_cdr(message, kind)
            )
    return path


def read_bag(path):
    """Each topic's messages."""
    topics = defaultdict(list)
    with Reader(path) as reader:
        for connection, _, data in reader.messages():
            topics[connection.topic].append(STORE.deserialize_cdr(data, connection.msgtype))
    return dict(topics)


def stamped(time, frame=""):
    return header(TYPES, EPOCH + time, frame)


def grey(level, stamp):
    """A small picture that tells by its shade which one it is."""
    return encode_image(TYPES, RgbPicture(np.full((24, 32, 3), level, np.uint8)), stamp)


def depth_image(values, stamp):
    encoding, big = {"u": "16UC1", "f": "32FC1"}[values.dtype.kind], int(values.dtype.byteorder == ">")
    data = np.frombuffer(values.tobytes(), np.uint8)
    return TYPES["sensor_msgs/msg/Image"](stamp, *values.shape, encoding, big, values.strides[0], data)


def dance(seconds, rate=10, topic="/pose/body"):
    for time in np.arange(0, seconds, 1 / rate):
        yield time, topic, encode_poses(TYPES, Poses(time, (dancer(time),)), stamped(time, "world"))


def placed(cameras, root="map", tf="/tf_static"):
    """As a robot has it: each camera hangs from the root by way of a mast and a link of its own."""
    mast = np.array([[0, -1, 0, 0.3], [1, 0, 0, 0.2], [0, 0, 1, 1.0], [0, 0, 0, 1]])
    yield 0, tf, encode_tf(TYPES, {"mast": mast}, stamped(0, root))
    for camera in cameras:
        link, eye = f"{camera.name}_link", f"{camera.name}_eye"
        mast_from_link = np.linalg.inv(mast) @ camera.world_from_camera @ np.linalg.inv(mast)
        yield 0, "/tf_static", encode_tf(TYPES, {link: mast_from_link}, stamped(0, "mast"))
        yield 0, "/tf_static", encode_tf(TYPES, {eye: mast}, stamped(0, link))
        yield 0, f"/lab/{camera.name}/camera_info", encode_camera_info(TYPES, camera, stamped(0, eye))


def studio(shared, count, names=("cam01", "cam04")):
    """Real footage at half size and 30 frames a second, with its rig, from a busy recorder."""
    data = shared / "data/pose2sim-single"
    for index, name in enumerate(names):
        frames = open_source(str(data / f"videos/{name}.mp4"), SourceSettings()).frames()
        for frame in islice(frames, 0, 2 * count, 2):
            small = cv2.resize(frame.picture.rgb(), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            frame = replace(frame, picture=RgbPicture(small))
            picture = encode_compressed(TYPES, frame.picture, stamped(frame.stamp, f"{name}_eye"))
            yield frame.stamp + 0.04 * (index + 1), f"/lab/{name}/image_raw/compressed", picture
    yield from placed(read_rig(data / "rig.toml").paired(names).cameras)

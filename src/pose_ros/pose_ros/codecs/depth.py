"""Depth images, as REP-118 and compressed_depth_image_transport have them, and whose they are."""

import struct
from collections.abc import Iterable
from posixpath import commonpath

import cv2
import numpy as np

from pose_core.errors import PoseError
from pose_core.frame import DepthImage, check_size
from pose_core.io.image_files import PNG_SIGNATURE, stated_size
from pose_ros.codecs.images import raw_pixels
from pose_ros.codecs.messages import BadMessage, Message

_ENCODINGS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
"""The type of a pixel, and the metres in one unit."""
_COMPRESSED_HEADER = struct.Struct("<iff")
_ALIGNED = ("aligned_depth_to_color", "depth_registered", "depth_to_rgb")
"""What the drivers of RealSense, OpenNI, ZED and Azure Kinect cameras call depth that is aligned."""


def depth_topics(image_topic: str, topics: Iterable[str]) -> list[str]:
    """Those of the image `topics` that may hold this camera's depth, the likeliest first."""
    found = [
        topic
        for topic in topics
        if topic != image_topic
        and topic.startswith(_driver_namespace(image_topic))
        and any(word in topic.lower() for word in ("depth", "stereo/image"))
    ]
    return sorted(found, key=lambda t: (-len(commonpath([t, image_topic])), not _named_aligned(t), t))


def is_aligned(depth_topic: str, depth: Message, image_topic: str, image: Message) -> bool:
    """Whether these headers' images share their pixels: aligned depth is in the colour's optical frame."""
    if depth.frame_id and image.frame_id:
        return bool(depth.frame_id.lstrip("/") == image.frame_id.lstrip("/"))
    return _named_aligned(depth_topic) and commonpath([depth_topic, image_topic]) != "/"


def decode_depth(message: Message) -> DepthImage:
    """From an Image, or a CompressedImage of `compressedDepth`."""
    try:
        return _raw(message) if hasattr(message, "encoding") else _compressed(message)
    except PoseError as error:
        raise BadMessage(str(error)) from None


def _raw(message: Message) -> DepthImage:
    if message.encoding not in _ENCODINGS:
        raise BadMessage(f"The depth's encoding is {message.encoding!r}. Set the driver to 16UC1 or 32FC1.")
    kind, unit = _ENCODINGS[message.encoding]
    pixel = np.dtype((">" if message.is_bigendian else "<") + kind)
    return DepthImage(raw_pixels(message, pixel.itemsize).view(pixel)[..., 0], unit)


def _compressed(message: Message) -> DepthImage:
    """A 16-bit PNG after a header. For 32FC1 it holds inverse depths, which the header scales."""
    data = bytes(message.data)
    png = data[_COMPRESSED_HEADER.size :]
    if not png.startswith(PNG_SIGNATURE):
        raise BadMessage(f"The depth's format is {message.format!r}. Set compressedDepth's format to png.")
    check_size("The depth image", *stated_size(png) or (0, 0))
    values = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_ANYDEPTH)
    if values is None:
        raise BadMessage("The depth's PNG is damaged.")
    if not message.format.startswith("32FC1"):
        return DepthImage(values, 0.001)
    _, scale, offset = _COMPRESSED_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return DepthImage(np.where(values, scale / (values - np.float32(offset)), 0), 1.0)


def _driver_namespace(image_topic: str) -> str:
    """Drivers put each stream in a namespace of its own, as in /camera/color/image_raw."""
    return "/".join(image_topic.removesuffix("/compressed").split("/")[:-2]) + "/"


def _named_aligned(topic: str) -> bool:
    return any(word in topic for word in _ALIGNED)

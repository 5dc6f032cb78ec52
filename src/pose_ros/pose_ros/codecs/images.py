"""Frames as `sensor_msgs/Image` and `CompressedImage`."""

import cv2
import numpy as np

from pose_core.arrays import Bytes
from pose_core.errors import PoseError
from pose_core.frame import Frame, JpegPicture, Picture, RgbPicture, YuvPicture, check_size
from pose_core.io.image_files import PNG_SIGNATURE, jpeg, stated_size
from pose_ros.codecs.messages import BadMessage, Message, Types, seconds

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
JPEG_FORMAT = "bgr8; jpeg compressed bgr8"
JPEG_QUALITY = 90

# Bytes a pixel, and the conversion to RGB.
_PACKED: dict[str, tuple[int, int | None]] = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
}
# Which byte of a pixel's two is its luma. The other is U and V in turn.
_LUMA_BYTE = {"yuyv": 0, "yuv422_yuy2": 0, "uyvy": 1, "yuv422": 1}


def encode_image(types: Types, picture: Picture, header: Message) -> Message:
    width, height = picture.size
    return types[IMAGE](
        header=header,
        height=height,
        width=width,
        encoding="rgb8",
        is_bigendian=0,
        step=3 * width,
        data=np.ascontiguousarray(picture.rgb()).reshape(-1),
    )


def encode_compressed(types: Types, picture: Picture, header: Message) -> Message:
    """An image that came as a JPEG goes on byte for byte."""
    file = picture.data if isinstance(picture, JpegPicture) else jpeg(picture.rgb(), JPEG_QUALITY)
    data = np.frombuffer(file, np.uint8)
    return types[COMPRESSED](header=header, format=JPEG_FORMAT, data=data)


def decode_frame(message: Message, camera: str) -> Frame:
    """From an Image or a CompressedImage."""
    try:
        picture = _raw(message) if hasattr(message, "encoding") else _compressed(message)
        check_size("The picture", *picture.size)
    except PoseError as error:
        raise BadMessage(str(error)) from None
    return Frame(camera, seconds(message.header), picture)


def _raw(message: Message) -> Picture:
    if message.encoding in _PACKED:
        depth, conversion = _PACKED[message.encoding]
        pixels = raw_pixels(message, depth)
        return RgbPicture(pixels if conversion is None else cv2.cvtColor(pixels, conversion))
    if message.encoding not in _LUMA_BYTE:
        known = ", ".join([*_PACKED, *_LUMA_BYTE])
        raise BadMessage(f"The encoding is {message.encoding!r}. Set the driver to one of: {known}.")
    if message.width % 2:
        raise BadMessage(f"A {message.encoding} picture has an even width, not {message.width}.")
    planes, luma = cv2.split(raw_pixels(message, 2)), _LUMA_BYTE[message.encoding]
    u, v = cv2.split(planes[1 - luma].reshape(message.height, -1, 2))
    return YuvPicture(planes[luma], u, v)


def raw_pixels(message: Message, depth: int) -> Bytes:
    """(height, width, depth) without the rows' padding, and without a copy."""
    width, height, step = message.width, message.height, message.step
    check_size("The picture", width, height)
    if step < width * depth or len(message.data) < height * step:
        raise BadMessage(
            f"{len(message.data)} bytes in rows of {step} are no {width}x{height} {message.encoding} picture."
        )
    return np.ndarray((height, width, depth), np.uint8, message.data, strides=(step, depth, 1))


def _compressed(message: Message) -> Picture:
    """The bytes tell the codec, since drivers fill in `format` in many ways."""
    data = bytes(message.data)
    if not data.startswith(PNG_SIGNATURE):
        return JpegPicture(data)
    check_size("The PNG", *stated_size(data) or (0, 0))
    bgr = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    if bgr is None:
        raise BadMessage("The PNG is damaged.")
    return RgbPicture(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))

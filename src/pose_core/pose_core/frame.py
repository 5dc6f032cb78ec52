"""One image from one camera, kept in the form in which it arrived."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from pose_core.arrays import Bytes, Floats
from pose_core.errors import PoseError
from pose_core.geometry.affine_crop import prefiltered, sample, shrunk
from pose_core.io.image_files import jpeg_size

if TYPE_CHECKING:
    import av

MAX_PIXELS = 36_000_000

_BT601, _BT709, _BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
_LUMA_WEIGHTS = {1: _BT709, 9: _BT2020, 10: _BT2020}  # by FFmpeg's AVColorSpace; the others are BT.601
_FULL_RANGE = 2  # FFmpeg's AVCOL_RANGE_JPEG
_PLANAR = {f"yuv{full}{chroma}p" for full in ("", "j") for chroma in (420, 422, 444)}


class Picture(Protocol):
    """An image in the form in which it arrived. Pixels are converted only where they are read."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, upright."""

    def rgb(self) -> Bytes:
        """The whole image, (height, width, 3)."""

    def crop(self, image_from_crop: Floats, size: tuple[int, int], extend: bool = False) -> Bytes:
        """RGB of that width and height, sampled through a (2, 3) affine map.

        Outside the image it is black or, with `extend`, the colour of the nearest edge.
        """


@dataclass(frozen=True, eq=False)
class RgbPicture:
    pixels: Bytes

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def rgb(self) -> Bytes:
        return self.pixels

    def crop(self, image_from_crop: Floats, size: tuple[int, int], extend: bool = False) -> Bytes:
        return sample(*prefiltered(self.pixels, image_from_crop, size), size, extend, 0)


@dataclass(frozen=True, eq=False)
class YuvPicture:
    """A video decoder's own planes. A crop of them costs a tenth of converting the whole image."""

    y: Bytes
    """(height, width) as stored, which may be sideways."""
    u: Bytes
    """Like `v`, it covers the same image as `y` with as many rows and columns, or fewer."""
    v: Bytes
    luma_weights: tuple[float, float] = _BT601
    """The shares of red and blue in brightness."""
    full_range: bool = False
    """Black to white is 0 to 255, and not 16 to 235."""
    turns: int = 0
    """Counter-clockwise quarter turns that set the planes upright."""

    @classmethod
    def of(cls, frame: "av.VideoFrame", turns: int = 0) -> "YuvPicture":
        """Shares the frame's memory, unless its pixel format is an unusual one."""
        name = frame.format.name
        if not name.startswith(("yuv", "yuyv", "uyvy", "nv")):  # RGB, grey, or a palette
            plain = type(frame).from_ndarray(frame.to_ndarray(format="rgb24"), format="rgb24")
            frame, name = plain.reformat(format="yuvj444p"), "yuvj444p"
        weights = _LUMA_WEIGHTS.get(frame.colorspace, _BT601)
        full_range = frame.color_range == _FULL_RANGE or name.startswith("yuvj")
        if name not in _PLANAR:
            frame = frame.reformat(format="yuvj420p" if name.startswith("yuvj") else "yuv420p")
        y, u, v = (
            np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            for plane in frame.planes
        )
        return cls(y, u, v, weights, full_range, turns)

    @property
    def size(self) -> tuple[int, int]:
        height, width = self.y.shape
        return (height, width) if self.turns % 2 else (width, height)

    def rgb(self) -> Bytes:
        return np.ascontiguousarray(np.rot90(self._to_rgb(self.y, self.u, self.v), self.turns))

    def crop(self, image_from_crop: Floats, size: tuple[int, int], extend: bool = False) -> Bytes:
        y, luma_from_crop = self.luma(image_from_crop, size, extend), self._as_stored(image_from_crop)

        # Colour is sampled half as finely as brightness, as in the video itself.
        half = (size[0] + 1) // 2, (size[1] + 1) // 2
        across, down = size[0] / half[0], size[1] / half[1]
        crop_from_half = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
        steps = np.round(np.divide(self.y.shape, self.u.shape))[::-1]
        chroma_from_half = shrunk(luma_from_crop @ crop_from_half, steps)
        u, v = (sample(plane, chroma_from_half, half, extend, 128) for plane in (self.u, self.v))
        return self._to_rgb(y, u, v)

    def luma(self, image_from_crop: Floats, size: tuple[int, int], extend: bool) -> Bytes:
        """A crop's brightness alone, in the image's own range."""
        part, part_from_crop = prefiltered(self.y, self._as_stored(image_from_crop), size)
        return sample(part, part_from_crop, size, extend, 0 if self.full_range else 16)

    def _as_stored(self, image_from_crop: Floats) -> Floats:
        """The same (2, 3) map, into `y`."""
        width, height = self.size
        for _ in range(self.turns % 4):
            image_from_crop = np.array([[0, 0, height - 1] - image_from_crop[1], image_from_crop[0]])
            width, height = height, width
        return image_from_crop

    def _to_rgb(self, y: Bytes, u: Bytes, v: Bytes) -> Bytes:
        u, v = (cv2.resize(plane, y.shape[::-1]) for plane in (u, v))
        return cv2.transform(cv2.merge([y, u, v]), _rgb_from_yuv(self.luma_weights, self.full_range))


@dataclass(frozen=True, eq=False)
class JpegPicture:
    """A JPEG that can be passed on as it came. It is decoded once, when it is first read."""

    data: bytes

    @cached_property
    def size(self) -> tuple[int, int]:
        """Read from the header alone. Raises PoseError if there is none, or the image is too large."""
        if size := jpeg_size(self.data):
            check_size("The JPEG", *size)
            return size
        raise PoseError("A picture is not a JPEG. Set the camera to send JPEG or raw pictures.")

    def rgb(self) -> Bytes:
        return self._decoded.rgb()

    def crop(self, image_from_crop: Floats, size: tuple[int, int], extend: bool = False) -> Bytes:
        return self._decoded.crop(image_from_crop, size, extend)

    @cached_property
    def _decoded(self) -> Picture:
        import av  # unlike OpenCV's decoder, it does not print a warning for each of a webcam's sloppy JPEGs

        width, height = self.size
        decoder = av.CodecContext.create("mjpeg", "r")
        decoder.thread_count = 1
        try:
            return YuvPicture.of(decoder.decode(av.Packet(self.data))[0])
        except (av.FFmpegError, IndexError):  # one image damaged on its way must not end a live session
            return RgbPicture(np.zeros((height, width, 3), np.uint8))


@dataclass(frozen=True, eq=False)
class DepthImage:
    """Distances along the optical axis. It covers what the colour image does, at any resolution."""

    values: NDArray[Any]
    """(height, width). Zero, infinity and NaN are holes."""
    unit: float = 1.0
    """Metres in one unit of the values."""


@dataclass(frozen=True, eq=False)
class Frame:
    camera: str
    stamp: float
    """When the image was taken, in seconds: on the clip's own time line, or since 1970 if live."""
    picture: Picture
    focal_length: float = 0.0
    """In pixels of the upright image, as the file's metadata gives it. It is 0.0 if unknown."""
    depth: DepthImage | None = None
    """Only from a depth camera."""
    world_from_camera: Floats | None = None
    """(4, 4) where a camera on a robot was when it took the image. It replaces the place in the rig."""


def grey_crop(picture: Picture, image_from_crop: Floats, size: tuple[int, int]) -> Bytes:
    """The brightness of an extended `Picture.crop`. From a decoder's planes, it takes half the time."""
    if isinstance(picture, JpegPicture):
        picture = picture._decoded
    if isinstance(picture, YuvPicture):
        return picture.luma(image_from_crop, size, extend=True)
    return cv2.cvtColor(picture.crop(image_from_crop, size, extend=True), cv2.COLOR_RGB2GRAY)


def brightness(picture: Picture) -> Bytes:
    """The upright (height, width) luma, or else the green channel. It is a view, so it costs nothing."""
    if isinstance(picture, JpegPicture):
        picture = picture._decoded
    if isinstance(picture, YuvPicture):
        return np.rot90(picture.y, picture.turns)
    return picture.rgb()[..., 1]


def check_size(what: str, width: int, height: int) -> None:
    """Refuse an image past the limit, before memory is spent on it."""
    if not 0 < width * height <= MAX_PIXELS:
        raise PoseError(
            f"{what} is {width}x{height}; POSE takes up to {MAX_PIXELS // 10**6} megapixels (8K). "
            "Record or convert it at a lower resolution."
        )


@cache
def _rgb_from_yuv(luma_weights: tuple[float, float], full_range: bool) -> Floats:
    """(3, 4) affine map of 8-bit values."""
    red, blue = luma_weights
    luma = np.array([red, 1 - red - blue, blue])
    yuv_from_rgb = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    black, spans = ((0, 128, 128), (255, 255, 255)) if full_range else ((16, 128, 128), (219, 224, 224))
    linear = np.linalg.inv(yuv_from_rgb) * 255 / spans
    return np.column_stack([linear, -linear @ black])

"""Drawing on YUV 4:2:0 planes. Going to RGB and back would cost a 1080p picture more than its encoding."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import av
import cv2
import numpy as np

from avatar_viz.display.thumbnail import SUBPIXEL_BITS, Rgb
from pose_core.arrays import Bytes, Floats, Ints
from pose_core.frame import Picture, YuvPicture

BLACK: Rgb = (0, 0, 0)
FURTHEST = 30_000
"""Pixels. A line that ends further out is left out, since OpenCV's fixed-point numbers would overflow."""
_BT709 = (0.2126, 0.0722)
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_HALVED = (0, 1, 1)
"""Whether each plane has half the resolution."""


class YuvCanvas(YuvPicture):
    """An upright picture with even sides, in the limited range of BT.601 or BT.709."""

    @classmethod
    def blank(cls, size: tuple[int, int], colour: Rgb, like: Picture) -> "YuvCanvas":
        """It takes its standard from the picture `like`, which can then be pasted with no conversion."""
        is_bt709 = isinstance(like, YuvPicture) and like.luma_weights == _BT709
        y, u, v = (
            np.full((size[1] >> half, size[0] >> half), value, np.uint8)
            for value, half in zip(_yuv(colour, is_bt709), _HALVED, strict=True)
        )
        return cls(y, u, v, _BT709) if is_bt709 else cls(y, u, v)

    @property
    def is_bt709(self) -> bool:
        return self.luma_weights == _BT709

    def i420(self) -> Bytes:
        """A copy (height * 3 / 2, width), in which the planes follow each other."""
        return np.concatenate([self.y, self.u, self.v], axis=None).reshape(-1, self.size[0])

    def part(self, left: int, top: int, width: int, height: int) -> "YuvCanvas":
        """It shares this canvas's memory, and ends at its edges. All four numbers are even."""
        y, u, v = (
            plane[top >> half : (top + height) >> half, left >> half : (left + width) >> half]
            for plane, half in zip((self.y, self.u, self.v), _HALVED, strict=True)
        )
        return replace(self, y=y, u=u, v=v)

    def paste(self, picture: Picture, left: float = 0, top: float = 0) -> None:
        """With its top left corner as near to that place as keeps it on the canvas."""
        width, height = size = even(picture.size)
        x, y = np.minimum((left, top), np.subtract(self.size, size)).clip(0).astype(int) // 2 * 2
        part = self.part(x, y, width, height)
        planes = self._upright(picture) or _converted(picture.rgb(), self.is_bt709)
        for target, plane in zip((part.y, part.u, part.v), planes, strict=True):
            target[:] = plane[: target.shape[0], : target.shape[1]]

    def lines(self, lines: Iterable[Floats], colour: Rgb, width: float) -> None:
        """Polylines of pixels (n, 2), with a dark edge for bright backgrounds. Any with NaN is left out."""
        fixed, thickness = _fixed_point(lines), max(round(width), 1)
        edge = thickness + 2 * round(width / 4)
        cv2.polylines(self.y, fixed, False, _yuv(BLACK, self.is_bt709)[:1], edge, cv2.LINE_AA, SUBPIXEL_BITS)
        for plane, value, half in self._inks(colour):
            across = (thickness + half) >> half
            cv2.polylines(plane, fixed, False, (value,), across, cv2.LINE_AA, SUBPIXEL_BITS + half)

    def polygons(self, polygons: Iterable[Floats], colour: Rgb) -> None:
        """Filled and convex, each of pixels (n, 2). Any with NaN is left out."""
        for corners in _fixed_point(polygons):
            for plane, value, half in self._inks(colour):
                cv2.fillConvexPoly(plane, corners, (value,), cv2.LINE_AA, SUBPIXEL_BITS + half)

    def _inks(self, colour: Rgb) -> Iterator[tuple[Bytes, int, int]]:
        return zip((self.y, self.u, self.v), _yuv(colour, self.is_bt709), _HALVED, strict=True)

    def _upright(self, picture: Picture) -> list[Bytes]:
        """The picture's own planes, if they are of this canvas's kind."""
        if not isinstance(picture, YuvPicture) or picture.full_range:
            return []
        if picture.luma_weights != self.luma_weights or picture.y.size != 4 * picture.u.size:
            return []
        planes, turns = [picture.y, picture.u, picture.v], picture.turns % 4
        return [cv2.rotate(plane, _TURNS[turns]) for plane in planes] if turns else planes


def even(size: tuple[int, int]) -> tuple[int, int]:
    return size[0] + size[0] % 2, size[1] + size[1] % 2


def _fixed_point(shapes: Iterable[Floats]) -> list[Ints]:
    return [(each * 2**SUBPIXEL_BITS).astype(np.int32) for each in shapes if np.abs(each).max() < FURTHEST]


def _converted(rgb: Bytes, is_bt709: bool) -> list[Bytes]:
    """The planes of an image (height, width, 3). An odd side gets its last row or column twice."""
    padded: Bytes = cv2.copyMakeBorder(rgb, 0, rgb.shape[0] % 2, 0, rgb.shape[1] % 2, cv2.BORDER_REPLICATE)
    frame = av.VideoFrame.from_ndarray(padded, "rgb24")
    yuv = YuvPicture.of(frame.reformat(format="yuv420p", dst_colorspace="itu709" if is_bt709 else "itu601"))
    return [yuv.y, yuv.u, yuv.v]


@cache
def _yuv(colour: Rgb, is_bt709: bool) -> tuple[int, ...]:
    return tuple(int(plane[0, 0]) for plane in _converted(np.full((8, 8, 3), colour, np.uint8), is_bt709))

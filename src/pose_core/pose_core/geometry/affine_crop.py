"""Affine crops of pixel arrays. Pixel centres are at whole numbers."""

import math

import cv2
import numpy as np

from pose_core.arrays import Bytes, Floats


def sample(pixels: Bytes, pixels_from_crop: Floats, size: tuple[int, int], extend: bool, black: int) -> Bytes:
    """A crop of that width and height through a (2, 3) map; beyond the edge `black`, unless extended."""
    return cv2.warpAffine(
        pixels,
        pixels_from_crop,
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT,
        borderValue=(black,) * 3,
    )


def prefiltered(pixels: Bytes, pixels_from_crop: Floats, size: tuple[int, int]) -> tuple[Bytes, Floats]:
    """The part that a crop covers, halved until sampling skips no pixel, and the map into that.

    Skipped pixels alias, which makes landmarks shiver and lets fine patterns pass for people.
    """
    (a, b, x), (c, d, y) = pixels_from_crop.tolist()
    step = min(math.hypot(a, c), math.hypot(b, d), *pixels.shape[:2])
    if step <= 2:
        return pixels, pixels_from_crop
    halvings = math.ceil(math.log2(step)) - 1
    block = 2**halvings

    def covered(origin: float, across: float, down: float, length: int) -> slice:
        ends = [origin + across * i + down * j for i in (0, size[0]) for j in (0, size[1])]
        first = min(max(int(min(ends) // block) - 1, 0), length // block - 1)
        last = min(max(int(max(ends) // block) + 2, first + 1), length // block)
        return slice(first * block, last * block)

    rows, columns = covered(y, c, d, pixels.shape[0]), covered(x, a, b, pixels.shape[1])
    part = pixels[rows, columns]
    for _ in range(halvings):  # OpenCV averages 2x2 blocks several times as fast as any others
        part = cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    part_from_crop = np.array([[a, b, x - columns.start], [c, d, y - rows.start]])
    return part, shrunk(part_from_crop, np.array([block, block]))


def shrunk(pixels_from_crop: Floats, steps: Floats) -> Floats:
    """The same (2, 3) map, into an image whose pixels are `steps` (2,) times as wide and high."""
    shrunk = pixels_from_crop / steps[:, None]
    shrunk[:, 2] += 0.5 / steps - 0.5
    return shrunk

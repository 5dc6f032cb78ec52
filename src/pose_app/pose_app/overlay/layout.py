"""Where each camera's picture goes in the overlay."""

from collections.abc import Sequence

from pose_core.errors import PoseError
from pose_core.frame import MAX_PIXELS

Size = tuple[int, int]

WIDEST = 8192
"""Pixels. Few players take a wider video, so further pictures begin another row."""
LONGEST_SIDE = 16384
"""Pixels: the most that the encoder takes."""


def side_by_side(sizes: Sequence[Size]) -> tuple[list[tuple[int, int]], Size]:
    """The top left corner of each picture, and the size of the whole."""
    corners, left, top, width, height = [], 0, 0, 0, 0
    for across, down in sizes:
        if left and left + across > WIDEST:
            left, top = 0, height
        corners.append((left, top))
        left += across
        width, height = max(width, left), max(height, top + down)
    if width * height > MAX_PIXELS or max(width, height) > LONGEST_SIDE:
        raise PoseError(
            f"The overlay would be {width}x{height}, and may have {MAX_PIXELS // 10**6} megapixels and "
            f"{LONGEST_SIDE} pixels a side. Give fewer or smaller videos, or leave out --overlay."
        )
    return corners, (width, height)

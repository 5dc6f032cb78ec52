"""Text on a plate, as a small picture."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from avatar_viz.display.fonts import printable, wide_font
from avatar_viz.display.thumbnail import BLANK, MIDDLE, Rgb
from pose_app.overlay.canvas import YuvCanvas, even
from pose_core.arrays import Floats


def label(text: str, letters: int, like: YuvCanvas, ink: Rgb = MIDDLE, plate: Rgb = BLANK) -> YuvCanvas:
    """For a canvas `like` that one. The `ink` is a grey, and `letters` is the font's size in pixels."""
    coverage = _coverage(text, letters)
    canvas, grey = YuvCanvas.blank(coverage.shape[::-1], plate, like), YuvCanvas.blank((2, 2), ink, like)
    canvas.y[:] = canvas.y + coverage * (float(grey.y[0, 0]) - canvas.y)
    return canvas


@lru_cache(64)
def _coverage(text: str, letters: int) -> Floats:
    """From 0 to 1, with even sides and a margin."""
    text, font = printable(text), _font(letters, text.isascii())
    image = Image.new("L", even((round(font.getlength(text)) + letters, 3 * letters // 2)))
    ImageDraw.Draw(image).text((image.width / 2, image.height / 2), text, 255, font, "mm")
    return np.asarray(image) / np.float32(255)


@cache
def _font(letters: int, is_ascii: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    path = None if is_ascii else wide_font()
    return ImageFont.truetype(path, letters) if path else ImageFont.load_default(letters)

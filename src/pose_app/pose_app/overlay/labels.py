"""Text on a plate, as a small picture."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from avatar_viz.display.fonts import printable, wide_font
from avatar_viz.display.thumbnail import BLANK, MIDDLE, Rgb
from pose_core.frame import RgbPicture


@lru_cache(256)
def label(text: str, letters: int, ink: Rgb = MIDDLE, plate: Rgb = BLANK) -> RgbPicture:
    """`letters` is the font's size in pixels. The plate is one and a half times as high."""
    text, font = printable(text), _font(letters, text.isascii())
    image = Image.new("RGB", (round(font.getlength(text)) + letters, 3 * letters // 2), plate)
    ImageDraw.Draw(image).text((image.width / 2, image.height / 2), text, ink, font, "mm")
    return RgbPicture(np.asarray(image))


@cache
def _font(letters: int, is_ascii: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    path = None if is_ascii else wide_font()
    return ImageFont.truetype(path, letters) if path else ImageFont.load_default(letters)

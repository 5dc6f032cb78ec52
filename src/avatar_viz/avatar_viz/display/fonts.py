"""What it takes to draw a user's text, whichever library draws it."""

from pathlib import Path

_WIDE_FONTS = (
    "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
    "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
    "/System/Library/Fonts/Supplemental/Arial Unicode.ttf",
    "C:/Windows/Fonts/msyh.ttc",
)


def wide_font() -> Path | None:
    """One of the system's, since Panda3D's and Pillow's own have only Latin letters."""
    return next(filter(Path.is_file, map(Path, _WIDE_FONTS)), None)


def printable(text: str) -> str:
    """With spaces for control characters, which would be taken for markup or for new lines."""
    return "".join(c if c.isprintable() else " " for c in text)

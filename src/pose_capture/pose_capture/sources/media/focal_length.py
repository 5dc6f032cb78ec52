"""The focal length that phones write into their files, as a 35 mm equivalent."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from pose_core.io.mp4 import boxes, find_boxes

KEY = "com.apple.quicktime.camera.focal_length.35mm_equivalent"
_FILM_DIAGONAL = math.hypot(36, 24)  # millimetres
_PLAUSIBLE = (8, 2000)  # millimetres, from a fisheye to the longest zoom; EXIF has 0 for unknown
_UTF8 = b"\0\0\0\1"
_MAX_BYTES = 256  # of a key or a value


def in_pixels(equivalent: object, size: tuple[int, int]) -> float:
    """From millimetres, as 26 or "26.00mm", for an image of that size. It is 0.0 if there is no such number.

    An equivalent lens has the same angle of view across the diagonal.
    """
    number = re.match(r"\d+(\.\d+)?", str(equivalent))
    if number and _PLAUSIBLE[0] <= float(number[0]) <= _PLAUSIBLE[1]:
        return float(number[0]) * math.hypot(*size) / _FILM_DIAGONAL
    return 0.0


def video_equivalent(path: Path, tags: Mapping[str, str]) -> str | int | None:
    """The value of `KEY`: from the tags that FFmpeg found, or else from the metadata of a QuickTime track.

    iPhones write it into the video track, where FFmpeg does not read keys. Android writes no such tag.
    """
    for key, value in tags.items():
        if key.lower().startswith(KEY):  # Matroska has keys in capitals, and a language may follow
            return value
    with path.open("rb") as file:
        for meta in find_boxes(file, 0, path.stat().st_size, b"moov", b"trak", b"meta"):
            names = [
                file.read(min(key.end - key.start, _MAX_BYTES))
                for keys in find_boxes(file, meta.start, meta.end, b"keys")
                for key in boxes(file, keys.start + 8, keys.end)  # after the version and the count
            ]
            if KEY.encode() in names:
                item = (names.index(KEY.encode()) + 1).to_bytes(4)
                for data in find_boxes(file, meta.start, meta.end, b"ilst", item, b"data"):
                    content = file.read(min(data.end - data.start, _MAX_BYTES))  # type, locale and value
                    return (
                        content[8:].decode(errors="replace")
                        if content[:4] == _UTF8
                        else int.from_bytes(content[8:])
                    )
    return None

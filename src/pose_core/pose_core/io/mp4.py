"""The boxes of an MP4 or QuickTime file (ISO/IEC 14496-12), for what FFmpeg does not tell."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

_MAX_BOXES = 100_000


class Box(NamedTuple):
    kind: bytes
    start: int
    """The offset of its content, after the header."""
    end: int
    """The offset after it, as its header states. In a truncated file, that is past the file's end."""


def boxes(file: BinaryIO, start: int, end: int) -> Iterator[Box]:
    """The boxes that follow each other between two offsets. At each, the file stands at its content."""
    for _ in range(_MAX_BOXES):
        if start + 8 > end:
            return
        file.seek(start)
        length, kind = int.from_bytes(file.read(4)), file.read(4)
        if length == 1:  # a length of 64 bits follows
            length = int.from_bytes(file.read(8))
        box = Box(kind, file.tell(), start + length if length else end)
        if box.end < box.start:
            return
        yield box
        start = box.end


def find_boxes(file: BinaryIO, start: int, end: int, *path: bytes) -> Iterator[Box]:
    """The boxes at a path of kinds, such as `b"moov", b"trak"`."""
    for box in boxes(file, start, end):
        if box.kind == path[0]:
            yield from find_boxes(file, box.start, min(box.end, end), *path[1:]) if path[1:] else [box]

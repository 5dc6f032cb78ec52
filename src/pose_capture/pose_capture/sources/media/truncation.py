"""Tells a file that was cut off from one whose header merely overstates its frames."""

from pathlib import Path
from typing import BinaryIO

from pose_core.io.mp4 import boxes

_MATROSKA = b"\x1a\x45\xdf\xa3"
_RIFF_UNKNOWN = b"\xff" * 4  # the length that a writer leaves if it cannot seek


def is_truncated(path: Path) -> bool:
    """Whether an MP4, MOV, AVI, MKV or WebM file ends before its own structure says that it does."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(8)
        if head[:4] == b"RIFF":
            return head[4:] != _RIFF_UNKNOWN and size < int.from_bytes(head[4:], "little") + 8
        if head[:4] == _MATROSKA:
            try:
                return _matroska_end(file) > size
            except IndexError:
                return True
        if head[4:] in (b"ftyp", b"moov", b"mdat", b"wide"):
            ends = {box.kind: box.end for box in boxes(file, 0, size)}
            # Other kinds may overrun, since phones append trailers of their own.
            return b"moov" not in ends or any(
                ends.get(kind, 0) > size for kind in (b"moov", b"mdat", b"moof")
            )
        return False


def _matroska_end(file: BinaryIO) -> int:
    """Where the segment, which follows the header, ends; or where it starts, if it was written live."""
    file.seek(4)
    header = _matroska_length(file)
    file.seek(header + 4, 1)
    segment = _matroska_length(file)
    return file.tell() + segment


def _matroska_length(file: BinaryIO) -> int:
    first = file.read(1)
    count = 9 - first[0].bit_length()
    unknown = (1 << 7 * count) - 1
    length = int.from_bytes(first + file.read(count - 1)) & unknown
    return 0 if length == unknown else length

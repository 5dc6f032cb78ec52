"""Encodes PNG and JPEG images, and reads an image's size from its header."""

import struct

import cv2

from pose_core.arrays import Bytes

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"

_JPEG_FRAME_HEADERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
# Where each kind of WebP states its size, in fields of how many bits, and what to add.
_WEBP = {b"WEBPVP8 ": (26, 16, 0), b"WEBPVP8L": (21, 14, 1), b"WEBPVP8X": (24, 24, 1)}


def png(pixels: Bytes) -> bytes:
    """Encodes an RGB image, or one channel of 8 or 16 bits."""
    stored = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    return cv2.imencode(".png", stored)[1].tobytes()


def jpeg(rgb: Bytes, quality: int) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def stated_size(data: bytes) -> tuple[int, int] | None:
    """Width and height from the header of a PNG, JPEG or WebP, since a small file can unpack to gigabytes."""
    if data.startswith(PNG_SIGNATURE) and data[12:16] == b"IHDR":
        return int.from_bytes(data[16:20]), int.from_bytes(data[20:24])
    if data.startswith(b"RIFF") and data[8:16] in _WEBP:
        at, bits, more = _WEBP[data[8:16]]
        rest, width = divmod(int.from_bytes(data[at : at + 6], "little"), 2**bits)
        return width + more, rest % 2**bits + more
    return jpeg_size(data)


def jpeg_size(data: bytes) -> tuple[int, int] | None:
    at = 2
    while data[:2] == b"\xff\xd8" and at + 9 <= len(data) and data[at] == 0xFF:
        marker, length, _, height, width = struct.unpack_from(">xBHBHH", data, at)
        if marker in _JPEG_FRAME_HEADERS:
            return width, height
        at += 1 if marker == 0xFF else 2 + length  # a marker may be padded with 0xFF
    return None

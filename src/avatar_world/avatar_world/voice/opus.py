"""Opus (RFC 6716) through PyAV's libopus, a block at a time. A block is `BLOCK` samples from -1 to 1."""

import av
import numpy as np

from pose_core.arrays import Floats

RATE, BLOCK = 48_000, 960
PERIOD = BLOCK / RATE
FULL_SCALE = 2**15
"""Of 16-bit samples."""
_OPTIONS = {"b": "20000", "vbr": "off", "application": "voip", "frame_duration": f"{1000 * PERIOD:g}"}
"""At a variable bit rate, the sizes of encrypted frames would give words away (RFC 6562)."""
_NO_FRAME = b"\x78"
"""A table of contents for 20 ms with no frame after it, which the decoder conceals (RFC 6716, 3.2.1)."""


class Encoder:
    def __init__(self) -> None:
        self._codec = av.CodecContext.create("libopus", "w")
        self._codec.sample_rate, self._codec.layout, self._codec.format = RATE, "mono", "flt"
        self._codec.options = dict(_OPTIONS)

    def __call__(self, block: Floats) -> bytes:
        frame = av.AudioFrame.from_ndarray(block.astype(np.float32)[None], "flt", "mono")
        frame.sample_rate = RATE
        (packet,) = self._codec.encode(frame)
        return bytes(packet)


class Decoder:
    def __init__(self) -> None:
        self._codec = av.CodecContext.create("libopus", "r")
        self._codec.sample_rate, self._codec.layout = RATE, "mono"

    def __call__(self, frame: bytes) -> Floats:
        """The frame's block. An empty or damaged one is concealed, by continuing the sound before it."""
        try:
            (decoded,) = self._codec.decode(av.Packet(frame or _NO_FRAME))
            return decoded.to_ndarray().reshape(BLOCK) / FULL_SCALE
        except (av.FFmpegError, ValueError):
            return self(b"") if frame else np.zeros(BLOCK)

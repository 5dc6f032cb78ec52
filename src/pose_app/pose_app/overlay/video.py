"""The overlay's file: H.264 from a canvas, with the sound of the first video as AAC."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np

from avatar_viz.display.video import TICK, Video
from pose_app.overlay.canvas import YuvCanvas
from pose_core.arrays import Floats

SAMPLE_RATE = 48_000
# On 1080p, the next slower preset takes twice the time, and a rate control a fifth more.
_X264 = {"preset": "ultrafast", "qp": "23", "threads": "2", "thread_type": "frame", "color_range": "tv"}


class OverlayVideo(Video):
    def __init__(self, draft: Path, path: Path, canvas: YuvCanvas) -> None:
        x264 = _X264 | {"colorspace": "bt709" if canvas.is_bt709 else "smpte170m"}
        super().__init__(draft, path, canvas.size, x264=x264, mp4={"movflags": "faststart"})
        self._canvas, self._samples = canvas, 0
        self._sound: Iterator[Floats] = iter(())
        self._unwritten = np.zeros((1, 0))
        self._track: av.AudioStream | None = None

    def add_sound(self, pieces: Iterator[Floats]) -> None:
        """Before the first picture: samples (channels, n) at `SAMPLE_RATE`, from that picture's time on."""
        if (first := next(pieces, None)) is not None:
            self._sound, self._unwritten = pieces, first
            self._track = self._container.add_stream("aac", SAMPLE_RATE, layout=f"{len(first)}c")
            self._track.bit_rate = 96_000 * len(first)

    def write_canvas(self, time: float) -> None:
        self.write_planes(self._canvas.i420(), time)
        self._write_sound(self._ticks)

    def finish(self) -> None:
        self._write_sound(self._ticks + self._step)
        if self._track:
            with self._writing():
                self._container.mux(self._track.encode(None))
        super().finish()

    def _write_sound(self, ticks: int) -> None:
        """Up to that time of the video."""
        for piece in chain([self._unwritten], self._sound):
            due, self._unwritten = np.hsplit(piece, [round(ticks * TICK * SAMPLE_RATE) - self._samples])
            if self._track and due.size:
                frame = av.AudioFrame.from_ndarray(
                    due.astype(np.float32, "C"), "fltp", self._track.layout.name
                )
                frame.rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), self._samples
                self._samples += frame.samples
                with self._writing():
                    self._container.mux(self._track.encode(frame))
            if self._unwritten.size:
                return

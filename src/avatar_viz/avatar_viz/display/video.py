"""Encodes images to an H.264 MP4 with a variable frame rate."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
import cv2

from pose_core.arrays import Bytes
from pose_core.errors import PoseError
from pose_core.io.files import cannot_write, replacing
from pose_core.io.mp4 import boxes
from pose_core.io.output_files import OutputFile, free_names

TICK = Fraction(1, 90_000)
LONGEST_GAP = 3600
"""Seconds between two frames; more means that the clock was set, as when a bag starts to play."""
# OpenCV converts with BT.601's weights, which players assume only of small videos unless they are told.
_X264 = {
    "preset": "superfast",
    "crf": "21",
    "bf": "0",
    "threads": "2",
    "colorspace": "smpte170m",
    "color_range": "tv",
}
# While it grows, the file is a series of fragments that play as they are. At the end it becomes a plain MP4.
_MP4 = {"movflags": "hybrid_fragmented", "frag_duration": "400000", "flush_packets": "1"}


class Video:
    def __init__(
        self,
        draft: Path,
        path: Path,
        size: tuple[int, int],
        rate: float = 30,
        x264: dict[str, str] = _X264,
        mp4: dict[str, str] = _MP4,
    ) -> None:
        """Writes to `draft`, and names `path` in errors. `x264` and `mp4` are FFmpeg's options."""
        self._container, self._path = av.open(str(draft), "w", "mp4", dict(mp4)), path
        self._failure: PoseError | None = None
        self._stream = self._container.add_stream(
            "libx264", rate=Fraction(rate).limit_denominator(1001), options=x264
        )
        self._stream.width, self._stream.height = size
        self._stream.pix_fmt = "yuv420p"
        self._stream.time_base = self._stream.codec_context.time_base = TICK
        self._start = 0.0
        self._ticks, self._step = -1, round(1 / rate / TICK)

    def write(self, pixels: Bytes, time: float) -> None:
        """Encodes RGB (height, width, 3) at `time` in seconds. If the clock jumps, the video carries on."""
        self.write_planes(cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420), time)

    def write_planes(self, i420: Bytes, time: float) -> None:
        """The same for planes of YUV 4:2:0 that follow each other in one array (height * 3 / 2, width)."""
        ticks = round((time - self._start) / TICK)
        if self._ticks < 0 or not 0 <= ticks - self._ticks < LONGEST_GAP / TICK:
            ticks = 0 if self._ticks < 0 else self._ticks + self._step
            self._start = time - float(ticks * TICK)
        if ticks > self._ticks:
            frame = av.VideoFrame.from_numpy_buffer(i420, "yuv420p")
            frame.pts, frame.time_base = ticks, TICK
            self._ticks, self._step = ticks, ticks - self._ticks if ticks else self._step
            with self._writing():
                self._encode(frame)

    def finish(self) -> None:
        if self._ticks < 0:
            raise PoseError(
                "Nothing was drawn, so there is no video to write. Check that the source has pictures."
            )
        with self._writing():
            self._encode(None)
            self._container.close()

    def close(self) -> None:
        with suppress(av.FFmpegError):
            self._container.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """After one failure the file has a hole, so nothing more may follow."""
        if self._failure:
            raise self._failure
        try:
            yield
        except av.FFmpegError as error:
            self._failure = cannot_write(self._path, error.strerror)
            raise self._failure from None

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._step  # only the last frame's is kept
            self._container.mux(packet)


@contextmanager
def recording(file: OutputFile | Path, size: tuple[int, int], rate: float = 30) -> Iterator[Video]:
    """Writes a video if the block succeeds. `rate` is the frames a second that its header names.

    Of a live take, a full disk costs only the end. A plain path is replaced, whatever it holds.
    """
    failure, live = None, isinstance(file, OutputFile) and file.live
    with replacing(file) if isinstance(file, Path) else file.writing() as draft:
        path = file if isinstance(file, Path) else file.path
        with closing(Video(draft, path, size, rate)) as video:
            yield video
            try:
                video.finish()
            except PoseError as error:
                failure = error
        if failure and not (live and _cut_to_whole_fragments(draft)):
            raise failure
    if failure:
        raise PoseError(f"{failure} The video is kept, up to where that happened.")


def _cut_to_whole_fragments(path: Path) -> bool:
    """Truncates an unfinished MP4 after its last whole fragment. Returns False if it has none."""
    size = path.stat().st_size
    with path.open("r+b") as file:
        pairs = pairwise(box for box in boxes(file, 0, size) if box.end <= size)
        ends = [data.end for head, data in pairs if (head.kind, data.kind) == (b"moof", b"mdat")]
        return file.truncate(max(ends, default=0)) > 0


def spare_name() -> Path:
    """A free name in the current folder, for a video that takes the place of a window."""
    return free_names([Path("pose.mp4")])[0]

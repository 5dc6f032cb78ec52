"""From an FFmpeg container to upright images, for files and streams alike."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, dropwhile
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer

from pose_core.errors import PoseError
from pose_core.frame import MAX_PIXELS, YuvPicture, check_size

ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
"""Arguments for `av.open`: before version 19, PyAV otherwise refuses a title that is not UTF-8."""
_TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")  # FFmpeg can show a text file as a film of a terminal
_MAX_FAILURES = 300  # packets in a row: more than lie between two key frames
_FIRST_LEAD = 1.0  # seconds: more than a frame is decoded before it is shown

Pictures = Iterator[tuple[float | None, YuvPicture]]
"""Each image after its time on the container's clock."""


class Decoder:
    def __init__(self, container: InputContainer, what: str) -> None:
        """`what` names the container in messages."""
        streams = [
            s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic
        ]
        if streams and streams[0].codec_context is None:
            raise PoseError(f"{what} uses a codec that FFmpeg cannot decode. Convert it to H.264.")
        if not streams or streams[0].codec_context.name in _TEXT_CODECS:
            raise PoseError(f"{what} holds no video. Give a video file, a stream or a webcam.")
        self.stream = streams[0]
        codec = self.stream.codec_context
        if codec.width:
            check_size(what, codec.width, codec.height)
        codec.options = {
            "max_pixels": str(2 * MAX_PIXELS),  # should it grow on the way
            # A tenth less time, for a fifth of a grey level, in frames that no other is built on.
            "skip_loop_filter": "noref",
        }
        codec.thread_count = 1  # each more costs CPU time in all, and a frame of delay
        self.tick = self.stream.time_base or Fraction(1, av.time_base)
        """The unit of the stream's times, in seconds."""
        self.damaged = 0
        """How many packets could not be decoded."""
        self.failures = 0
        """How many of them have come since the last good frame."""
        self._container, self._what = container, what
        self._orientation: tuple[int, bool] | None = None

    def pictures(self) -> Pictures:
        """Damaged packets are counted and skipped."""
        return self._decode(self._container.demux(self.stream))

    def seek(self, time: float, origin: float) -> Pictures:
        """The pictures from a key frame at or before `time` on. The first of all is at `origin`.

        MPEG-TS has no index, and others index the times of decoding. So a seek may land too late, and is
        then tried again from twice as far back.
        """
        lead = 0.0
        while time - lead > origin:
            self._container.seek(int((time - lead) / self.tick), stream=self.stream)
            packets = dropwhile(lambda packet: not packet.is_keyframe, self._container.demux(self.stream))
            pictures = self._decode(packets)
            if (first := next(pictures, None)) and first[0] is not None and first[0] <= time:
                return chain([first], pictures)
            lead = 2 * lead or _FIRST_LEAD
        self._container.seek(int(max(origin - _FIRST_LEAD, 0) / self.tick), stream=self.stream)
        return self.pictures()

    def _decode(self, packets: Iterable["av.Packet[Any]"]) -> Pictures:
        for packet in packets:
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                self.damaged += 1
                self.failures += 1
                if self.failures > _MAX_FAILURES:
                    return
                continue
            for frame in frames:
                self.failures *= not packet.size  # the empty packet at the end only flushes older frames
                # AVI stores only the times of decoding, and FFmpeg guesses those of display badly.
                ticks = frame.dts if self._container.format.name == "avi" else frame.pts
                yield None if ticks is None else float(ticks * self.tick), self._upright(frame)

    def _upright(self, frame: av.VideoFrame) -> YuvPicture:
        check_size(self._what, frame.width, frame.height)
        turns, flipped = self._orientation = self._orientation or _orientation(frame)
        aspect = self.stream.sample_aspect_ratio
        if aspect and 0.02 < abs(aspect - 1) <= 2:  # camcorders store pixels that are not square
            frame = frame.reformat(width=round(frame.width * aspect))
        picture = YuvPicture.of(frame, turns)
        if flipped:
            y, u, v = (cv2.flip(plane, 0) for plane in (picture.y, picture.u, picture.v))
            return replace(picture, y=y, u=u, v=v)
        return picture


def _orientation(frame: av.VideoFrame) -> tuple[int, bool]:
    """Counter-clockwise quarter turns, and whether top and bottom are exchanged before them."""
    tag = frame.side_data.get("DISPLAYMATRIX")
    if tag is None:
        return 0, False
    matrix = np.frombuffer(bytes(tag), np.int32).reshape(3, 3)[:2, :2]
    return round(frame.rotation / 90) % 4, bool(np.linalg.det(matrix) < 0)

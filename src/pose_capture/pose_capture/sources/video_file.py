"""Every frame of a recorded clip, at its true time."""

import logging
import math
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from pose_capture.sources.media.decoding import ANY_TAGS, Decoder
from pose_capture.sources.media.focal_length import in_pixels, video_equivalent
from pose_capture.sources.media.sound_track import read_sound
from pose_capture.sources.media.truncation import is_truncated
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.frame import Frame, Picture

log = logging.getLogger(__name__)

_USUAL_RATE = 30


class VideoFile:
    live = False

    def __init__(self, path: Path, name: str) -> None:
        self.name = name
        self._path = path
        self._closed = False
        with self._open() as container:
            decoder = Decoder(container, str(path))
            stream = decoder.stream
            self._step = float(1 / (stream.guessed_rate or stream.average_rate or _USUAL_RATE))
            seconds = float((stream.duration or 0) * decoder.tick)
            self.duration = seconds or (container.duration or 0) / av.time_base or None
            self._equivalent_focal_length = video_equivalent(path, container.metadata | stream.metadata)

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        with self._open() as container:
            decoder = Decoder(container, str(self._path))
            try:
                yield from self._decode(decoder, start)
            except av.FFmpegError as error:
                raise self._damaged(error.strerror) from None
        if decoder.damaged and not self._closed:
            log.warning("%s is damaged: %d of its frames were skipped.", self._path, decoder.damaged)

    def sound(self, rate: int, seconds: float) -> Floats:
        """Mono samples for up to about `seconds` from the first image on."""
        pieces, count = [np.zeros(0)], 0
        for (piece,) in self.sound_from(0.0, rate, most_channels=1):
            pieces.append(piece)
            if (count := count + len(piece)) > seconds * rate:
                break
        return np.concatenate(pieces)

    def sound_from(self, start: float, rate: int, most_channels: int = 2) -> Iterator[Floats]:
        """See `read_sound`."""
        with self._open() as container:
            yield from read_sound(container, start, rate, most_channels)

    def close(self) -> None:
        self._closed = True

    def _decode(self, decoder: Decoder, start: float) -> Iterator[Frame]:
        pictures = decoder.pictures()
        origin, first = next(pictures, (None, None))
        if first is None:
            raise self._damaged("no frame can be decoded")
        stamp = 0.0
        if start <= 0:
            yield self._frame(0.0, first)
        elif origin is not None:
            pictures, stamp = decoder.seek(origin + start, origin), -self._step
        for time, picture in pictures:
            if self._closed:
                return
            # Bare streams have no times, and joined ones start theirs again.
            stated = -math.inf if time is None else time - (origin or 0.0)
            stamp = stated if stated > stamp else stamp + self._step
            if stamp >= start:
                yield self._frame(stamp, picture)
        if decoder.failures > 1:
            raise self._damaged(f"nothing after {stamp:.2f} s can be decoded")

    def _frame(self, stamp: float, picture: Picture) -> Frame:
        return Frame(self.name, stamp, picture, in_pixels(self._equivalent_focal_length, picture.size))

    def _open(self) -> InputContainer:
        path = self._path
        try:
            if not path.stat().st_size:
                raise PoseError(f"{path} is empty. Record or copy it again.")
            if is_truncated(path):
                raise PoseError(
                    f"{path} is truncated: its recording or copying was cut off. Copy it again, or try to "
                    "save what is there with `ffmpeg -i BROKEN -c copy SAVED.mp4`."
                )
            # A relative name with a colon in it would be taken for a URL.
            return av.open(str(path.absolute()), **ANY_TAGS)
        except av.FFmpegError:
            raise PoseError(
                f"{path} is not a video, or is damaged. Give a video file such as MP4, MOV, MKV or AVI."
            ) from None
        except FileNotFoundError:
            raise PoseError(f"{path} does not exist. Name a video, a folder, a webcam or a URL.") from None
        except OSError as error:
            raise PoseError(
                f"Cannot read {path}: {error.strerror}. Check its name and permissions."
            ) from None

    def _damaged(self, cause: str | None) -> PoseError:
        return PoseError(f"{self._path} is truncated or damaged: {cause}. Record or copy it again.")

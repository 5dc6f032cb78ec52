"""The sound of a video file, on the time line of its images."""

from collections.abc import Iterator
from contextlib import suppress

import av
import numpy as np
from av.container import InputContainer

from pose_core.arrays import Floats

GAP = 0.05
"""Seconds by which sound must come later than its samples count to, for silence to be put before it."""
PRE_ROLL = 1.0
"""Seconds that are decoded before the start, since a frame of sound builds on those before it."""


def read_sound(container: InputContainer, start: float, rate: int, most_channels: int) -> Iterator[Floats]:
    """Samples (channels, n), from `start` seconds after the first image on. None if the file has no sound.

    Sound is only an aid, so a track that cannot be decoded ends where it fails.
    """
    # A phone's spatial track, which FFmpeg cannot decode, comes beside an ordinary one.
    track = next((stream for stream in container.streams.audio if stream.codec_context), None)
    if track is None:
        return
    video = container.streams.video[0]
    origin = float((video.start_time or 0) * (video.time_base or 0)) + start
    channels = 1 if min(track.channels, most_channels) < 2 else 2
    resampler = av.AudioResampler("fltp", f"{channels}c", rate)
    position = None
    """In samples from the start, of the next one that the resampler gives."""
    with suppress(av.FFmpegError, ValueError):
        if start > PRE_ROLL:
            container.seek(round((origin - PRE_ROLL) * av.time_base))
        for frame in container.decode(track):
            due = round(((frame.time or 0.0) - origin) * rate)
            if position is None or due > position + GAP * rate:
                for silent in range(max(position or 0, 0), due, rate):
                    yield np.zeros((channels, min(due - silent, rate)))
                position = due
            for piece in resampler.resample(frame):
                if position + piece.samples > 0:
                    yield piece.to_ndarray()[:, max(-position, 0) :]
                position += piece.samples

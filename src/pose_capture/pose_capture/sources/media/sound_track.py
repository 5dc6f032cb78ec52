"""The sound of a video file, on the time line of its images."""

from contextlib import suppress

import av
import numpy as np
from av.container import InputContainer

from pose_core.arrays import Floats


def read_sound(container: InputContainer, rate: int, seconds: float) -> Floats:
    """Mono samples for up to `seconds` from the first image on. There are none if the file has no sound.

    Sound is only an aid, so a track that cannot be decoded ends where it fails.
    """
    # A phone's spatial track, which FFmpeg cannot decode, comes beside an ordinary one.
    track = next((stream for stream in container.streams.audio if stream.codec_context), None)
    if track is None:
        return np.zeros(0)
    video = container.streams.video[0]
    origin = float((video.start_time or 0) * (video.time_base or 0))
    resampler, pieces, start, count = av.AudioResampler("flt", "mono", rate), [np.zeros(0)], None, 0
    with suppress(av.FFmpegError, ValueError):
        for frame in container.decode(track):
            if start is None:
                start = round(((frame.time or 0.0) - origin) * rate)
            for piece in resampler.resample(frame):
                pieces.append(piece.to_ndarray()[0])
                count += piece.samples
            if start + count > seconds * rate:
                break
    late = min(start or 0, round(seconds * rate))
    return np.concatenate([np.zeros(max(late, 0)), np.concatenate(pieces)[max(-late, 0) :]])

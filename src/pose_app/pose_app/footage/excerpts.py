"""Which frames of each clip are read, for a --start and an --end on the first clip's clock."""

import logging
import math
from collections.abc import Generator, Mapping, Sequence

from pose_app.bag_sources import share_a_clock
from pose_capture.sources import Source
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.rig import Rig
from pose_core.time_range import ROUNDING, WHOLE, TimeRange
from pose_estimation.clips import LEADS, SAME_MOMENT
from pose_estimation.sync.offset_choice import LONGEST
from pose_estimation.sync.sound import sound_offset

SHORTEST = 8.0
"""Seconds of several clips that are searched at least. Their offsets and their rig need some motion."""
MARGIN = 1.0
"""Seconds that are read beyond an offset that is roughly known: more than the motion may correct it by."""
APART = LONGEST / 2
"""Seconds by which a clip may have started before or after the first."""

log = logging.getLogger(__name__)


def frames_in(clip: Source, part: TimeRange) -> Generator[Frame, None, None]:
    """Seeks to the range's start. Raises `PoseError` if the range holds no frame."""
    frame = None
    for frame in part.select(clip.frames(max(part.start - ROUNDING, 0))):
        yield frame
    if frame is None:
        raise part.no_frame_in(clip.name, clip.duration)


def ranges_to_search(
    clips: Sequence[Source], wanted: TimeRange, offsets: Mapping[str, float], onsets: Mapping[str, Floats]
) -> dict[str, TimeRange]:
    """For each clip, on its own clock, all that may show the `wanted` range.

    `offsets` are those that were given, and `onsets` are those of the clips' sound tracks.
    """
    if wanted == WHOLE:
        return {clip.name: WHOLE for clip in clips}
    first, *others = clips
    next(frames_in(first, wanted))  # so that a wrong range is refused before the search
    wanted = wanted.widened(max(SHORTEST - (wanted.end - wanted.start), 0) / 2)
    ranges = {first.name: wanted}
    for clip in others:
        offset = offsets.get(clip.name, 0.0 if share_a_clock(clips) else None)
        if offset is None and {first.name, clip.name} <= onsets.keys():
            offset = sound_offset(onsets[first.name], onsets[clip.name], LONGEST)
        part = ranges[clip.name] = (
            wanted.widened(APART) if offset is None else wanted.shifted(-offset).widened(MARGIN)
        )
        if part.end <= 0 or (clip.duration and part.start >= clip.duration):
            raise PoseError(f"{clip.name} shows nothing of the time from --start to --end. Leave it out.")
        if offset is None and (clip.duration or 0) > APART:
            log.info(
                "%s is searched %.0f s around that time, for its offset. --offset %s=SECONDS is faster.",
                *(clip.name, APART, clip.name),
            )
    return ranges


def trimmed(clips: Sequence[Sequence[Landmarks]], wanted: TimeRange) -> list[list[Landmarks]]:
    """Of landmarks on the first clip's clock, those that are fused for the `wanted` range.

    The others end with the first clip's last frame in it, or they would add a pose of their own after that.
    """
    first = list(wanted.select(clips[0]))
    start, end = wanted.start or -math.inf, wanted.end
    if first[-1] is not clips[0][-1]:
        end = first[-1].stamp + SAME_MOMENT
    return [first, *(list(TimeRange(start, end).select(views)) for views in clips[1:])]


def time_zero(first: Source, wanted: TimeRange, rig: Rig | None) -> float | None:
    """The stamp that the first pose of the whole recording would have, if that is skipped."""
    if not wanted.start:
        return None
    stamp = next(frames_in(first, WHOLE)).stamp - (rig.cameras[0].delay if rig else 0.0)
    return stamp if stamp < LEADS else 0.0  # in a bag, another camera may begin well before it

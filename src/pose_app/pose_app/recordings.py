"""From recorded clips to their landmarks on one clock. The networks see each frame once."""

import heapq
import math
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass

from pose_app.bag_sources import share_a_clock
from pose_app.footage.excerpts import frames_in, ranges_to_search
from pose_app.inputs import camera_named
from pose_app.options import Options
from pose_app.threads import ahead
from pose_capture.sources import Source
from pose_capture.sources.video_file import VideoFile
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.rig import Rig
from pose_core.time_range import WHOLE, RangeSettings, TimeRange
from pose_estimation.camera_monitor.movement import any_camera_moves
from pose_estimation.detection.litert.runtime import CORES, threads_each
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings, SyncSettings
from pose_estimation.sync import sound
from pose_estimation.sync.clip_alignment import align_clips, restamped
from pose_estimation.sync.clock_map import ClockMap

OnRead = Callable[[Landmarks], object]

QUEUE_LENGTH = 8
DECODED_AHEAD = 3
MOST_THREADS = 4
"""For one network. Its maps are too small to keep more busy."""


@dataclass(frozen=True)
class Recording:
    """Both tables are by camera, in the clips' order."""

    landmarks: dict[str, list[Landmarks]]
    """Of every frame that was searched, stamped on the first clip's clock."""
    clocks: dict[str, ClockMap]
    """From each clip's own stamps to those."""


def synchronised_landmarks(
    clips: Sequence[Source], options: Options, rig: Rig | None = None, on_read: OnRead = lambda _: None
) -> Recording:
    """Finds the landmarks in the wanted frames, and then each clip's offset. A `rig` has the clips' names."""
    offsets, wanted = given_offsets(clips, options.of(SyncSettings)), options.of(RangeSettings).range
    onsets = {
        clip.name: sound.onsets(clip.sound(sound.SAMPLE_RATE, sound.HEARD))
        for clip in clips
        if isinstance(clip, VideoFile)
    }
    ranges = ranges_to_search(clips, wanted, offsets, onsets)
    found: dict[str, list[Landmarks]] = {clip.name: [] for clip in clips}
    with closing(find_landmarks(clips, options.of(LandmarkSettings), on_read, ranges)) as views:
        for view in views:
            found[view.camera].append(view)
    if not any(view.shows_anybody for views in found.values() for view in views):
        raise nobody_found(clips)
    rig = None if any_camera_moves(found.values()) else rig
    lengths = None if wanted == WHOLE else {clip.name: clip.duration or math.nan for clip in clips}
    clocks = align_clips(found, rig, offsets, onsets, share_a_clock(clips), lengths)
    return Recording({name: restamped(found[name], clock) for name, clock in clocks.items()}, clocks)


def given_offsets(clips: Sequence[Source], settings: SyncSettings) -> dict[str, float]:
    """Those of `--offset`, by the clips' names."""
    first, *others = names = [clip.name for clip in clips]
    offsets = {}
    for given, seconds in settings.offsets().items():
        name = camera_named(given, names)
        if name not in others and (name != first or seconds):
            choices = f"choose from: {', '.join(others)}" if others else "it takes several videos"
            raise PoseError(f"--offset cannot move {given}. It counts from the start of {first}; {choices}.")
        offsets[name] = seconds
    return offsets


def find_landmarks(
    clips: Sequence[Source],
    settings: LandmarkSettings,
    on_read: OnRead,
    ranges: Mapping[str, TimeRange] | None = None,
    on_frame: Callable[[Frame], object] = lambda _: None,
) -> Generator[Landmarks, None, None]:
    """Those of all frames, or of those in each clip's range, in the order of their stamps.

    Each clip is searched in order, on a thread of its own. Spare cores decode ahead, and further ones join
    the network.
    """

    def search(clip: Source, find: Callable[[Frame], Landmarks]) -> Generator[Landmarks, None, None]:
        decoded = frames_in(clip, ranges[clip.name] if ranges else WHOLE)
        with ahead(decoded, DECODED_AHEAD) if len(clips) < CORES else closing(decoded) as frames:
            for frame in frames:
                on_frame(frame)
                yield find(frame)

    for_networks = CORES - len(clips) - 1  # after the decoders and the fit
    with threads_each(min(max(for_networks // len(clips), 1), MOST_THREADS)):
        searches = [search(clip, make_landmarker(settings, len(clips))) for clip in clips]
    with ExitStack() as threads:
        for view in in_order([threads.enter_context(ahead(views, QUEUE_LENGTH)) for views in searches]):
            on_read(view)
            yield view


def in_order(clips: Iterable[Iterable[Landmarks]]) -> Iterator[Landmarks]:
    return heapq.merge(*clips, key=lambda view: view.stamp)


def nobody_found(clips: Sequence[Source]) -> PoseError:
    return PoseError(
        f"Nobody was found in {' or '.join(clip.name for clip in clips)}. "
        "Use a clip that shows a person, well lit and with their head in view; "
        "for a hand or a face by itself, give --hands or --face."
    )

"""Every frame of recorded clips, as fast as the processor allows."""

import heapq
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from avatar_viz.display.thumbnail import thumbnail
from pose_app.bag_sources import epoch_of, split_bag
from pose_app.inputs import as_rig, make_fusion, opened
from pose_app.names import Name, Names, listed
from pose_app.options import TRACK, Options
from pose_app.outputs import FORMATS, output_paths, writing
from pose_app.summary import OnPoses, OnProgress, Summary
from pose_app.threads import ahead
from pose_capture.settings import FrameRateSettings, SourceSettings
from pose_capture.sources import Source
from pose_core.errors import PoseError
from pose_core.frame import Frame, JpegPicture
from pose_core.io.image_files import jpeg
from pose_core.landmarks import Landmarks
from pose_core.rig import Rig
from pose_estimation.clips import fuse_clips
from pose_estimation.detection.litert.runtime import CORES, threads_each
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import ClipSettings, FusionSettings, LandmarkSettings

View = tuple[Landmarks, Frame | None]
"""What was found in one frame, and a small copy of the frame if an output shows it."""

QUEUE_LENGTH = 8
DECODED_AHEAD = 3
MOST_THREADS = 4
"""For one network. Its maps are too small to keep more busy."""


def track(
    sources: Names,
    outputs: Names = (),
    *,
    rig: Rig | Name | None = None,
    on_poses: OnPoses | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Summary:
    """Track the person in one video, or in several with their `rig`, and write the `outputs`.

    `settings` are the options of `pose track`, such as `height=1.8`. Bad input raises `PoseError`, and then
    no output is touched.
    """
    options, specs = Options(TRACK, settings), listed(sources)
    paths = output_paths(outputs, [*specs, rig, settings.get("avatar")], list(FORMATS))
    with opened(specs, SourceSettings(fps=options.of(FrameRateSettings).fps)) as clips:
        for clip in clips:
            if clip.live:
                raise PoseError(f"{clip.name} is a live camera, which has no last frame. Use `pose live`.")
        rig = as_rig(rig, clips)
        if len(clips) > 1 and rig is None and len(specs) == 1 and (bag := split_bag(specs[0])):
            raise PoseError(
                f"{bag[0]} has the cameras {', '.join(clip.name for clip in clips)}, but no camera_info and "
                "TF that place them all. Give a rig with --rig, make one with `pose calibrate`, "
                f"or track one camera as {bag[0]}:{clips[0].name}"
            )
        if len(clips) > 1 and rig is None:
            raise PoseError(
                "Several videos need a rig that says where their cameras stood. Give one with --rig, "
                "make one with `pose calibrate`, or track a single video."
            )
        return _track(clips, rig, paths, options, on_poses, on_progress)


def _track(
    clips: Sequence[Source],
    rig: Rig | None,
    paths: list[Path],
    options: Options,
    on_poses: OnPoses | None,
    on_progress: OnProgress | None,
) -> Summary:
    """Each clip is searched on a thread of its own; this one fits and writes."""
    options.of(LandmarkSettings).check_cameras(len(clips))
    fusion = make_fusion(clips, rig, options.of(FusionSettings), options.of(LandmarkSettings).hands)
    summary = Summary(paths)
    report = _Progress(clips[0].duration, on_progress)
    unshown: deque[tuple[Frame, Landmarks]] = deque()

    def merged(streams: Iterable[Iterable[View]]) -> Iterator[Landmarks]:
        for landmarks, frame in heapq.merge(*streams, key=lambda view: view[0].stamp):
            if frame:
                unshown.append((frame, landmarks))
            report(read=landmarks.stamp)
            yield landmarks

    with writing(summary, options) as outputs, ExitStack() as threads:
        for output in outputs:
            output.epoch = epoch_of(clips)
            output.show_rig(rig and rig.paired([clip.name for clip in clips]))
        shown = any(output.shows_views for output in outputs)
        searches = _searches(clips, options.of(LandmarkSettings), shown)
        streams = [threads.enter_context(ahead(views, QUEUE_LENGTH)) for views in searches]
        for bodies in fuse_clips(fusion, merged(streams), options.of(ClipSettings).smooth):
            while unshown and unshown[0][0].stamp <= bodies.stamp:
                view = unshown.popleft()
                for output in outputs:
                    output.show_view(*view)
            for output in outputs:
                output.write(bodies)
                output.draw(bodies.stamp)
            summary.count(bodies)
            report(written=bodies.stamp)
            if on_poses:
                on_poses(bodies)
        if not summary.tracked:
            raise PoseError(
                f"Nobody was found in {' or '.join(clip.name for clip in clips)}. "
                "Use a clip that shows a person, well lit and with their head in view; "
                "for a hand by itself, give --hands."
            )
    return summary


def _searches(
    clips: Sequence[Source], settings: LandmarkSettings, shown: bool
) -> list[Generator[View, None, None]]:
    """A clip must be read in order. So spare cores decode ahead, and further ones join the network."""

    def search(clip: Source, find: Callable[[Frame], Landmarks]) -> Generator[View, None, None]:
        decoded = (frame for frame in clip.frames())
        with ahead(decoded, DECODED_AHEAD) if len(clips) < CORES else closing(decoded) as frames:
            for frame in frames:
                yield find(frame), _small(frame) if shown else None

    for_networks = CORES - len(clips) - 1  # after the decoders and the fit
    with threads_each(min(max(for_networks // len(clips), 1), MOST_THREADS)):
        return [search(clip, make_landmarker(settings, len(clips))) for clip in clips]


def _small(frame: Frame) -> Frame:
    """Some kilobytes in place of some megabytes: the fit reads seconds ahead of the pictures shown."""
    return replace(frame, picture=JpegPicture(jpeg(thumbnail(frame, None, (400, 400)), 95)))


class _Progress:
    """Reading and writing count half each, so that it moves while the fit reads ahead, and afterwards."""

    def __init__(self, duration: float | None, listener: OnProgress | None) -> None:
        self._duration, self._listener = duration, listener
        self._reached = {"read": 0.0, "written": 0.0}

    def __call__(self, **stamps: float) -> None:
        if self._listener and self._duration:
            self._reached |= {step: min(stamp / self._duration, 1) for step, stamp in stamps.items()}
            self._listener(sum(self._reached.values()) / 2)

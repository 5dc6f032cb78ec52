"""Every frame of recorded clips, as fast as the processor allows."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from pose_app.bag_sources import epoch_of, split_bag
from pose_app.inputs import as_rig, make_fusion, opened, with_camera_names
from pose_app.names import Name, Names, listed
from pose_app.options import TRACK, Options
from pose_app.outputs import FORMATS, output_paths, writing
from pose_app.outputs.output import Output
from pose_app.recordings import (
    find_landmarks,
    given_offsets,
    in_order,
    nobody_found,
)
from pose_app.summary import OnPoses, OnProgress, Summary
from pose_capture.settings import FrameRateSettings, SourceSettings
from pose_capture.sources import Source
from pose_core.errors import PoseError
from pose_core.landmarks import Landmarks
from pose_core.rig import Rig, write_rig
from pose_estimation.camera_monitor.scale import SETTLING_TIME
from pose_estimation.clips import fuse_clips
from pose_estimation.settings import ClipSettings, FusionSettings, LandmarkSettings, SyncSettings


def track(
    sources: Names,
    outputs: Names = (),
    *,
    rig: Rig | Name | None = None,
    save_rig: Name | None = None,
    on_poses: OnPoses | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Summary:
    """Track the person in one video or in several, and write the `outputs`, on the first video's clock.

    Several videos are brought into step. With no `rig`, their cameras are placed from the tags in view, or
    else from the person; `save_rig` names a file for the rig that was used. `settings` are the options of
    `pose track`, such as `height=1.8`. Bad input raises `PoseError`, and then no output is touched.
    """
    options, specs = Options(TRACK, settings), listed(sources)
    summary = Summary(output_paths(outputs, [*specs, rig, settings.get("avatar")], list(FORMATS)))
    rig_paths = output_paths(save_rig or (), [*specs, rig], [".toml"])
    with opened(specs, SourceSettings(fps=options.of(FrameRateSettings).fps)) as clips:
        for clip in clips:
            if clip.live:
                raise PoseError(f"{clip.name} is a live camera, which has no last frame. Use `pose live`.")
        rig = as_rig(rig, clips)
        summary.rig = rig and rig.paired([clip.name for clip in clips])
        if rig_paths and len(clips) == 1 and not rig:
            raise PoseError("One video gives no rig to save. Give several, or leave out --save-rig.")
        options.of(LandmarkSettings).check_cameras(len(clips))
        given_offsets(clips, options.of(SyncSettings))  # a wrong name is refused before any work
        with writing(summary, options) as writers:
            try:
                _track(clips, writers, options, summary, on_poses, _Progress(clips, on_progress))
            except PoseError as error:
                if len(clips) == len(specs) or summary.rig or not (bag := split_bag(specs[0])):
                    raise
                raise PoseError(
                    f"{error} {bag[0]} has no camera_info and TF that place all its cameras, so you may "
                    f"also give a --rig, or track one camera as {bag[0]}:{clips[0].name}"
                ) from error
    for path in rig_paths:
        assert summary.rig
        write_rig(summary.rig, path)
        summary.outputs.append(path)
    return summary


def _track(
    clips: Sequence[Source],
    outputs: Sequence[Output],
    options: Options,
    summary: Summary,
    on_poses: OnPoses | None,
    progress: "_Progress",
) -> None:
    """One clip is fitted while it is searched. Several are searched whole first, to find offsets and rig."""
    settings, search = with_camera_names(options.of(FusionSettings), clips), options.of(LandmarkSettings)
    with ExitStack() as stack:
        views: Iterable[Landmarks]
        if len(clips) == 1:
            views = stack.enter_context(closing(find_landmarks(clips, search, progress.read)))
        else:
            from pose_app.recorded_rig import landmarks_and_rig  # SciPy is slow to load

            recording, summary.rig = landmarks_and_rig(clips, summary.rig, options, progress.read)
            summary.offsets = {name: clock.offset for name, clock in recording.clocks.items()}
            progress.end = max(clip[-1].stamp for clip in recording.landmarks.values())
            views = in_order(recording.landmarks.values())
        fusion = make_fusion(clips, summary.rig, settings, search)
        for output in outputs:
            output.epoch = epoch_of(clips)
            output.show_rig(summary.rig)
        pictures = stack.enter_context(closing(_Pictures(clips, outputs)))
        for bodies in fuse_clips(fusion, pictures.noting(views), options.of(ClipSettings).smooth):
            pictures.show_until(bodies.stamp)
            for output in outputs:
                output.write(bodies)
                output.draw(bodies.stamp)
            summary.count(bodies)
            if len(clips) > 1:
                summary.heights |= {
                    p: f.height for p, f in fusion.fits.items() if f.seen_whole > SETTLING_TIME
                }
            progress.written(bodies.stamp)
            if on_poses:
                on_poses(bodies)
    if not summary.tracked:
        raise nobody_found(clips)


class _Pictures:
    """Decodes the clips again for the outputs that show the cameras, so that no picture need be kept."""

    def __init__(self, clips: Sequence[Source], outputs: Sequence[Output]) -> None:
        self._outputs = [output for output in outputs if output.shows_views]
        self._frames = {clip.name: (frame for frame in clip.frames()) for clip in clips if self._outputs}
        self._unshown: deque[Landmarks] = deque()

    def noting(self, views: Iterable[Landmarks]) -> Iterator[Landmarks]:
        for view in views:
            if self._outputs:
                self._unshown.append(view)
            yield view

    def show_until(self, stamp: float) -> None:
        latest = {}
        while self._unshown and self._unshown[0].stamp <= stamp:
            view = self._unshown.popleft()
            latest[view.camera] = replace(next(self._frames[view.camera]), stamp=view.stamp), view
        for output in self._outputs:
            for frame, view in latest.values():
                output.show_view(frame, view)

    def close(self) -> None:
        for frames in self._frames.values():
            frames.close()


class _Progress:
    """Reading counts for three quarters and writing for the rest, as they do in time."""

    def __init__(self, clips: Sequence[Source], listener: OnProgress | None) -> None:
        self._duration = self.end = max(clip.duration or 0 for clip in clips)
        self._listener = listener if self._duration else None
        self._read = self._written = 0.0

    def read(self, view: Landmarks) -> None:
        self._read = view.stamp
        self.written(self._written)

    def written(self, stamp: float) -> None:
        self._written = stamp
        if self._listener:
            self._listener(
                0.75 * min(self._read / self._duration, 1) + 0.25 * min(stamp / (self.end or 1), 1)
            )

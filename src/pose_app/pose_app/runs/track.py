"""Every frame of recorded clips, as fast as the processor allows."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from typing import Any

from pose_app.bag_sources import epoch_of, split_bag
from pose_app.footage.excerpts import time_zero, trimmed
from pose_app.footage.pictures import Pictures
from pose_app.inputs import as_rig, make_fusion, opened, with_camera_names
from pose_app.names import Name, Names, listed
from pose_app.options import TRACK, Options
from pose_app.outputs import FORMATS, output_paths, overlay_of, writing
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
from pose_core.time_range import RangeSettings, TimeRange
from pose_estimation.clips import fuse_clips
from pose_estimation.settings import ClipSettings, FusionSettings, LandmarkSettings, SyncSettings


def track(
    sources: Names,
    outputs: Names = (),
    *,
    rig: Rig | Name | None = None,
    save_rig: Name | None = None,
    overlay: Name | None = None,
    on_poses: OnPoses | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Summary:
    """Track the person in one video or in several, and write the `outputs`, on the first video's clock.

    Several videos are brought into step. With no `rig`, their cameras are placed from the tags in view, or
    else from the person; `save_rig` names a file for the rig that was used, and `overlay` a video of the
    cameras' own pictures with the skeleton on them. `settings` are the options of `pose track`, such as
    `height=1.8` or `start="1:23.5"`. Bad input raises `PoseError`, and then no output is touched.
    """
    options, specs = Options(TRACK, settings), listed(sources)
    inputs = [*specs, rig, settings.get("avatar")]
    overlays = output_paths(() if overlay is None else overlay, inputs, [".mp4"])
    summary = Summary(output_paths([*listed(outputs), *overlays], inputs, list(FORMATS)))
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
        progress = _Progress(clips, options.of(RangeSettings).range, on_progress)
        with writing(summary, options, openers=dict.fromkeys(overlays, overlay_of(clips))) as writers:
            try:
                _track(clips, writers, options, summary, on_poses, progress)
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
    wanted, smooth = options.of(RangeSettings).range, options.of(ClipSettings).smooth
    with ExitStack() as stack:
        pictures = stack.enter_context(closing(Pictures(clips, outputs, keeps=not smooth)))
        views: Iterable[Landmarks]
        if len(clips) == 1:
            found = find_landmarks(clips, search, progress.read, {clips[0].name: wanted}, pictures.keep)
            views = stack.enter_context(closing(found))
        else:
            from pose_app.recorded_rig import landmarks_and_rig  # SciPy is slow to load

            recording, summary.rig = landmarks_and_rig(clips, summary.rig, options, progress.read)
            summary.offsets = {name: clock.offset for name, clock in recording.clocks.items()}
            parts, pictures.clocks = trimmed(list(recording.landmarks.values()), wanted), recording.clocks
            progress.end = max(part[-1].stamp for part in parts if part)
            views = in_order(parts)
        fusion = make_fusion(clips, summary.rig, settings, search)
        summary.origin = time_zero(clips[0], wanted, summary.rig)
        for output in outputs:
            output.epoch, output.origin = epoch_of(clips), summary.origin
            output.show_fusion(fusion)
            output.show_rig(summary.rig)
        for bodies in fuse_clips(fusion, pictures.noting(views), smooth):
            pictures.show_until(bodies.stamp, fusion.cameras)
            for output in outputs:
                output.write(bodies)
                output.draw(bodies.stamp)
            summary.count(bodies)
            summary.inspect(fusion)
            progress.written(bodies.stamp)
            if on_poses:
                on_poses(bodies)
    if not summary.tracked:
        raise nobody_found(clips)


class _Progress:
    """Reading counts for three quarters and writing for the rest, as they do in time."""

    def __init__(self, clips: Sequence[Source], wanted: TimeRange, listener: OnProgress | None) -> None:
        self._start = wanted.start
        self._last_read = self.end = min(max(clip.duration or 0 for clip in clips), wanted.end)
        self._listener = listener if self.end > self._start else None
        self._read = self._written = 0.0

    def read(self, view: Landmarks) -> None:
        self._read = view.stamp
        self.written(self._written)

    def written(self, stamp: float) -> None:
        self._written = stamp
        if self._listener:
            self._listener(
                0.75 * self._share(self._read, self._last_read) + 0.25 * self._share(stamp, self.end)
            )

    def _share(self, stamp: float, end: float) -> float:
        return min(max(stamp - self._start, 0) / (end - self._start or 1), 1)

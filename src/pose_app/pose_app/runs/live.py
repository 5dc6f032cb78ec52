"""Webcams, streams, or files at their own pace."""

import logging
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from avatar_retarget.settings import VmcSettings
from pose_app.cameras import running
from pose_app.inputs import as_rig, first_webcam, opened
from pose_app.live_tracker import LiveTracker
from pose_app.names import Name, Names, listed
from pose_app.options import LIVE, Options, WorldChoice
from pose_app.outputs import (
    FORMATS,
    has_display,
    output_paths,
    picture,
    recording,
    spare_video,
    with_world_video,
    writing,
)
from pose_app.outputs.output import Output
from pose_app.summary import OnPoses, Summary
from pose_app.threads import on_stop_signal
from pose_capture.settings import SourceSettings
from pose_capture.sources import Source
from pose_core import clock
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.io.files import as_path
from pose_core.io.output_files import OutputFile
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses
from pose_core.rig import Rig, write_rig
from pose_ros.settings import RecordSettings

log = logging.getLogger(__name__)

DRAW_PERIOD = 1 / 30


def live(
    sources: Names = (),
    outputs: Names = (),
    *,
    rig: Rig | Name | None = None,
    save_rig: Name | None = None,
    window: bool = True,
    on_poses: OnPoses | None = None,
    stop: threading.Event | None = None,
    **settings: Any,
) -> Summary:
    """Track until the sources end, the window is closed, Ctrl-C is pressed or `stop` is set.

    The default source is the first webcam. Several cameras with no `rig` calibrate themselves from the tags
    in view or from the person; `save_rig` names a file for the result.
    `on_poses` is called from another thread. No file is
    replaced: an output whose name is taken gets the next free one, which the summary lists.
    """
    options, specs = Options(LIVE, settings), listed(sources) or [first_webcam()]
    paths = output_paths(outputs, [*specs, rig, settings.get("avatar")], list(FORMATS), live=True)
    rig_paths = output_paths(save_rig or (), [*specs, rig], [".toml"])
    record = options.of(RecordSettings).record
    with opened(specs, options.of(SourceSettings)) as cameras:
        tracker = LiveTracker(cameras, as_rig(rig, cameras), options)
        if window and not has_display():
            window = False
            paths = paths or ([] if on_poses or record or options.of(VmcSettings).vmc else [spare_video()])
        paths = with_world_video(paths, window, options)
        try:
            summary = track_live(cameras, tracker, paths, window, options, on_poses, stop)
        finally:
            if rig_paths and tracker.rig:
                kept = write_rig(tracker.rig, *rig_paths)
                log.info("Saved the rig as %s.%s", *rig_paths, f" The earlier rig is {kept}." if kept else "")
    if rig_paths and not tracker.rig:
        log.info("%s", summary)
        raise PoseError(f"{save_rig} is not written: the cameras were not calibrated. Run `pose calibrate`.")
    return summary


def track_live(
    cameras: Sequence[Source],
    tracker: LiveTracker,
    paths: list[Path],
    window: bool,
    options: Options,
    on_poses: OnPoses | None = None,
    stop: threading.Event | None = None,
) -> Summary:
    """The tracker's threads write; this one draws, as windows demand on macOS."""
    record = [OutputFile(as_path(name), live=True) for name in [options.of(RecordSettings).record] if name]
    summary, stop = Summary(paths), stop or threading.Event()
    failure: BaseException | None = None
    outputs: list[Output] = []

    def show(frame: Frame, landmarks: Landmarks) -> None:
        for output in outputs:
            output.show_view(frame, landmarks)

    def offer(frame: Frame) -> None:
        tracker.offer(frame)
        for output in outputs:
            output.show_frame(frame)

    def write(bodies: Poses) -> None:
        for output in outputs:
            output.show_rig(tracker.paired_rig)
            output.write(bodies)
        summary.count(bodies)
        summary.inspect(tracker.fusion)
        if on_poses:
            on_poses(bodies)

    # Signals only ask for a stop, until the files are closed: a second Ctrl-C must not cost the recording.
    signals: list[int] = []
    with on_stop_signal(signals.append), ExitStack() as stack:
        outputs += [stack.enter_context(recording(file, options)) for file in record]
        outputs += stack.enter_context(writing(summary, options, live=True, paced=False))
        if window:
            outputs.append(stack.enter_context(picture(None, options)))
        log.info("Tracking with %s. Press Ctrl-C to stop.", ", ".join(camera.name for camera in cameras))
        if options.of(WorldChoice).world:
            log.info("Jog on the spot to walk, and lean to steer. Others join in rooms, and rooms need ROS.")
            for output in outputs:  # the first drawing is slow, and a video would play on unseen
                output.draw(clock.now())
        try:
            with tracker.running(show, write), running(cameras, offer) as ended:
                while not (signals or stop.is_set() or ended.is_set() or tracker.failed.is_set()):
                    now = clock.now()
                    if not all(output.draw(now) for output in outputs):
                        break
                    ended.wait(now + DRAW_PERIOD - clock.now())
        except BaseException as error:
            if not summary.tracked:  # otherwise the files are finished first: a take cannot be made again
                raise
            failure = error
        if paths and not summary.tracked:
            raise PoseError(
                "Nobody was seen, so nothing is written. Stand in view, well lit and with your head in it."
            )
    summary.outputs += [file.path for file in record]
    if failure:
        log.info("%s", summary)
        raise failure
    return summary

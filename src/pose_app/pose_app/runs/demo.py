"""Virtual cameras film a performer, and the real pipeline drives the avatar from their pixels alone."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import chain, count, pairwise, takewhile
from typing import Any

from avatar_retarget.avatar import load_avatar
from avatar_retarget.settings import VmcSettings
from avatar_viz.demo_scene import TAG_SIZE, Performer, demo_cameras, demo_performer
from avatar_viz.settings import PerformerSettings
from pose_app.names import Names
from pose_app.options import DEMO, Options, WorldChoice
from pose_app.outputs import (
    FORMATS,
    has_display,
    output_paths,
    picture,
    spare_video,
    with_world_video,
    writing,
)
from pose_app.outputs.output import Output
from pose_app.summary import OnProgress, Summary
from pose_capture.calibration.calibrator import Calibrator
from pose_capture.calibration.settings import CalibrationSettings
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.pose import Pose, Poses
from pose_core.rig import Rig
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings

log = logging.getLogger(__name__)

RATE = 30
LONGEST_STEP, LONGEST_WORLD_STEP = 0.1, 0.05
"""Seconds between a window's frames; a slower computer shows slow motion. A kick or a throw is brief."""
CALIBRATION_TIMES = (0.0, 1.5, 3.0)


def demo(
    outputs: Names = (),
    *,
    seconds: float | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Summary:
    """Show the demo in a window until it is closed; with `outputs` or no display, record one performance."""
    if settings.get("show_cameras") is None:  # they film nobody real
        settings["show_cameras"] = True
    options = Options(DEMO, settings)
    paths = output_paths(outputs, [settings.get("performer"), settings.get("avatar")], list(FORMATS))
    if seconds is not None and not 0 < seconds <= 3600:
        raise PoseError(f"seconds is {seconds:g}; give a time above 0 and up to 3600.")
    window, world = not paths and has_display(), options.of(WorldChoice).world
    if not (paths or window or options.of(VmcSettings).vmc):
        paths = [spare_video()]
    paths = with_world_video(paths, window, options)
    avatar, summary = load_avatar(), Summary(paths)
    motion = demo_performer(avatar, options.of(PerformerSettings))

    with ExitStack() as stack:
        cameras = [stack.enter_context(closing(camera)) for camera in demo_cameras(avatar)]

        def film(t: float) -> list[Frame]:
            truth = Poses(t, (motion.pose_at(t),))
            return [camera.film(truth) for camera in cameras]

        sinks = stack.enter_context(writing(summary, options))
        landmarkers = [make_landmarker(options.of(LandmarkSettings), len(cameras)) for _ in cameras]
        rig = _calibrate(chain.from_iterable(map(film, CALIBRATION_TIMES)))
        search = options.of(LandmarkSettings)
        fusion = Fusion(FusionSettings(), rig, search.hands, search.face)
        if window:
            sinks.append(stack.enter_context(picture(None, options)))
        if world and not options.of(PerformerSettings).performer:
            motion = _tour(avatar.rest, sinks)

        def goes_on(t: float) -> bool:
            return t < (seconds or (motion.duration if paths else math.inf))

        longest_step = LONGEST_WORLD_STEP if world else LONGEST_STEP
        times = takewhile(goes_on, (index / RATE for index in count()) if paths else _real_time(longest_step))
        for sink in sinks:
            sink.show_rig(rig)
        for frames, views in _searched(map(film, times), landmarkers):
            bodies = fusion(views)
            summary.count(bodies)
            summary.inspect(fusion)
            for sink in sinks:
                for frame, view in zip(frames, views, strict=True):
                    sink.show_view(frame, view)
                sink.write(bodies)
            if not all(sink.draw(bodies.stamp) for sink in sinks):
                break
            if paths and on_progress:
                on_progress(bodies.stamp / (seconds or motion.duration))
    return summary


def _tour(rest: Pose, sinks: Sequence[Output]) -> Performer:
    """The world's performer, who watches one of its pictures."""
    from avatar_world.tour import Tour
    from pose_app.outputs.world import WorldView

    pictures = [sink for sink in sinks if isinstance(sink, WorldView)]

    def restart() -> None:
        for each in pictures:
            each.world.restart()

    return Tour(rest, lambda: pictures[0].viewer.scene, restart)


def _calibrate(frames: Iterable[Frame]) -> Rig:
    """As `pose calibrate` does it: from the tags in a few pictures, knowing nothing of the lenses."""
    calibrator = Calibrator(CalibrationSettings(tag_size=TAG_SIZE))
    for frame in frames:
        calibrator.add(frame)
    rig = calibrator.solve().rig
    log.info("Calibrated %d virtual cameras from the %d tags on the floor.", len(rig.cameras), len(rig.tags))
    return rig


def _searched(
    moments: Iterable[list[Frame]], landmarkers: Sequence[Callable[[Frame], Landmarks]]
) -> Iterator[tuple[list[Frame], list[Landmarks]]]:
    """Each moment's frames and landmarks. Another thread finds those while this one films and draws."""

    def search(frames: list[Frame]) -> tuple[list[Frame], list[Landmarks]]:
        return frames, [find(frame) for find, frame in zip(landmarkers, frames, strict=True)]

    with ThreadPoolExecutor(1) as pool:
        jobs = (pool.submit(search, frames) for frames in moments)
        for job, _ in pairwise(chain(jobs, [None])):  # the next is under way before this one is awaited
            assert job
            yield job.result()


def _real_time(longest_step: float) -> Iterator[float]:
    t = 0.0
    while True:
        began = time.monotonic()
        yield t
        time.sleep(max(began + 1 / RATE - time.monotonic(), 0))
        t += min(time.monotonic() - began, longest_step)

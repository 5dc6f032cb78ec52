"""Finds where the cameras stand, from tags or a board, and writes the rig file."""

import heapq
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from pose_app.bag_sources import split_bag
from pose_app.cameras import running
from pose_app.inputs import opened
from pose_app.names import Name, Names, listed
from pose_app.options import CALIBRATE, Options
from pose_app.outputs import has_display, output_paths
from pose_capture.calibration.calibrator import Calibrator
from pose_capture.calibration.keeper import RigKeeper
from pose_capture.calibration.needs import Needs
from pose_capture.calibration.result import Calibration
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.settings import SourceSettings
from pose_capture.sources import Source
from pose_capture.sources.urls import is_url
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.io.files import as_path
from pose_core.io.image_files import png
from pose_core.io.output_files import OutputFile
from pose_core.rig import write_rig

log = logging.getLogger(__name__)

OnNeeds = Callable[[Sequence[Needs]], object]
PERIOD = 0.1


def calibrate(
    sources: Names, output: Name, *, window: bool = True, on_needs: OnNeeds | None = None, **settings: Any
) -> Calibration:
    """Write the rig to `output`, and a picture of it beside that. A weak solution raises `PoseError`.

    Videos and numbered pictures are read whole. Live cameras are watched until they have shown enough.
    With a `board`, and neither `fps` nor `intrinsics`, a folder holds photos, which give only a lens.
    `on_needs` is told now and then what each camera sees and still needs.
    """
    options, specs = Options(CALIBRATE, settings), listed(sources)
    wanted, report = options.of(CalibrationSettings), on_needs or (lambda _: None)
    # Known lenses may come from the rig that is being replaced, since `write_rig` keeps that one.
    (path,) = output_paths(output, [*specs, wanted.board], [".toml"])
    picture = OutputFile(Path(f"{path}.png"), beside=path)
    are_photos = wanted.board and not wanted.intrinsics and "fps" not in settings
    paths = [as_path(spec) for spec in specs if are_photos and not (is_url(spec) or split_bag(spec))]
    folders = [folder for folder in paths if folder.is_dir()]
    others = [spec for spec in specs if as_path(spec) not in folders]
    with picture.writing() as draft, ExitStack() as stack:
        cameras = stack.enter_context(opened(others, options.of(SourceSettings))) if others else []
        if not any(camera.live for camera in cameras):
            calibration = _from_files(cameras, folders, wanted, report)
        elif folders:
            raise PoseError(f"{folders[0]} is a folder among live cameras. Give photos as --intrinsics.")
        else:
            calibration = _from_live(cameras, wanted, window and has_display(), report)
        draft.write_bytes(png(calibration.picture()))
        kept = write_rig(calibration.rig, path)
    log.info("Wrote %s and %s.%s", path, picture.path, f" The earlier rig is now {kept}." if kept else "")
    return calibration


def _from_files(
    clips: Sequence[Source], folders: Sequence[Path], settings: CalibrationSettings, report: OnNeeds
) -> Calibration:
    calibrator = Calibrator(settings, [clip.name for clip in clips])
    for folder in folders:
        calibrator.add_photos(folder)
    due = 0.0
    for frame in heapq.merge(*(clip.frames() for clip in clips), key=lambda frame: frame.stamp):
        calibrator.add(frame)
        if frame.stamp >= due:
            due += 1
            report(calibrator.needs())
    return calibrator.solve()


def _from_live(
    cameras: Sequence[Source], settings: CalibrationSettings, window: bool, report: OnNeeds
) -> Calibration:
    names = [camera.name for camera in cameras]
    keeper = RigKeeper(settings, names, None)
    newest: dict[str, Frame] = {}

    def offer(frame: Frame) -> None:
        newest[frame.camera] = frame
        keeper.offer(frame)

    with ExitStack() as stack:
        view = None
        if window:
            from pose_app.calibration_window import CalibrationWindow

            view = stack.enter_context(closing(CalibrationWindow(names)))
        ended = stack.enter_context(running(cameras, offer))
        solver = stack.enter_context(ThreadPoolExecutor(1))  # a solve takes seconds, and the window goes on
        step = solver.submit(keeper.step)
        while not ended.wait(PERIOD) and (view is None or view.draw(newest, keeper.needs(), keeper.status)):
            if step.done():
                if step.result() and keeper.calibration:
                    return keeper.calibration
                report(keeper.needs())
                step = solver.submit(keeper.step)
    raise PoseError(f"The cameras are not calibrated. {keeper.status}")

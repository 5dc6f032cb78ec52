"""Finds where the cameras stand, from tags, a board or a person, and writes the rig file."""

import heapq
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from pose_app.bag_sources import recorded_lenses, split_bag
from pose_app.cameras import running
from pose_app.inputs import make_fusion, opened, with_camera_names
from pose_app.names import Name, Names, listed
from pose_app.options import CALIBRATE, Options
from pose_app.outputs import has_display, output_paths
from pose_app.recordings import synchronised_landmarks
from pose_capture.calibration.calibrator import Calibrator
from pose_capture.calibration.keeper import RigKeeper
from pose_capture.calibration.needs import Needs
from pose_capture.calibration.result import Calibration
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.settings import SourceSettings
from pose_capture.sources import Source
from pose_capture.sources.urls import is_url
from pose_core.cameras.camera import Camera
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.io.files import as_path
from pose_core.io.image_files import png
from pose_core.io.output_files import OutputFile
from pose_core.landmarks import Landmarks
from pose_core.rig import write_rig
from pose_estimation.extrinsics.from_people import PeopleCalibration, place_cameras
from pose_estimation.landmarker import make_landmarker
from pose_estimation.live_calibration import LiveCalibration
from pose_estimation.settings import FusionSettings, LandmarkSettings

log = logging.getLogger(__name__)

OnNeeds = Callable[[Sequence[Needs]], object]
PERIOD = 0.05
TAGS_FIRST = 3.0
"""Seconds for which live cameras look only for tags, before the networks are loaded."""


def calibrate(
    sources: Names, output: Name, *, window: bool = True, on_needs: OnNeeds | None = None, **settings: Any
) -> Calibration:
    """Write the rig to `output`, and a picture of it beside that. A weak solution raises `PoseError`.

    Videos and numbered pictures are read whole. Live cameras are watched until they have shown enough.
    Where a camera sees no tag, and no `board` is named, the person in view is the target.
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
            calibration = _from_files(cameras, folders, options, report)
        elif folders:
            raise PoseError(f"{folders[0]} is a folder among live cameras. Give photos as --intrinsics.")
        else:
            calibration = _from_live(cameras, options, window and has_display(), report)
        draft.write_bytes(png(calibration.picture()))
        kept = write_rig(calibration.rig, path)
    log.info("Wrote %s and %s.%s", path, picture.path, f" The earlier rig is now {kept}." if kept else "")
    return calibration


def _from_files(
    clips: Sequence[Source], folders: Sequence[Path], options: Options, report: OnNeeds
) -> Calibration:
    settings = options.of(CalibrationSettings)
    calibrator = Calibrator(settings, [clip.name for clip in clips])
    for folder in folders:
        calibrator.add_photos(folder)
    due = 0.0
    for frame in heapq.merge(*(clip.frames() for clip in clips), key=lambda frame: frame.stamp):
        calibrator.add(frame)
        if frame.stamp >= due:
            due += 1
            report(calibrator.needs())
    if settings.board or not (untagged := _untagged(calibrator.needs())):
        return calibrator.solve()
    log.info("%s", f"{untagged}\nThe person is tried in place of tags.")
    scene, lenses = with_camera_names(options.of(FusionSettings), clips), _lenses(clips, calibrator)
    try:
        return _as_calibration(place_cameras(synchronised_landmarks(clips, options).landmarks, scene, lenses))
    except PoseError as error:
        raise PoseError(f"{untagged}\nNor does a person place the cameras. {error}") from error


def _untagged(needs: Sequence[Needs]) -> str:
    """What the cameras need that see no tag, if a person can stand in: that takes several cameras."""
    return "\n".join(str(each) for each in needs if not each.tags and len(needs) > 1)


def _lenses(sources: Sequence[Source], calibrator: Calibrator) -> list[Camera]:
    return [*recorded_lenses(sources), *calibrator.known_lenses().values()]


def _as_calibration(found: PeopleCalibration) -> Calibration:
    return Calibration(found.rig, {}, (found.report(),))


def _from_live(cameras: Sequence[Source], options: Options, window: bool, report: OnNeeds) -> Calibration:
    names = [camera.name for camera in cameras]
    settings = options.of(CalibrationSettings)
    keeper, person = RigKeeper(settings, names, None), _PersonWatcher(cameras, options)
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
        stack.enter_context(closing(person))
        step = solver.submit(keeper.step)
        while not ended.wait(PERIOD):
            if view and not view.draw(newest, keeper.needs(), f"{keeper.status}\n{person.status}".strip()):
                break
            is_wanted = len(newest) == len(names) and not settings.board and _untagged(keeper.needs())
            if is_wanted and (found := person.watch(list(newest.values()))):
                return _as_calibration(found)
            if step.done():
                if step.result() and keeper.calibration:
                    return keeper.calibration
                report(keeper.needs())
                step = solver.submit(keeper.step)
    raise PoseError(f"The cameras are not calibrated. {keeper.status} {person.status}".strip())


class _PersonWatcher:
    """Runs the networks on live cameras' newest frames, and self-calibration on their landmarks."""

    def __init__(self, cameras: Sequence[Source], options: Options) -> None:
        self._count, self._search = len(cameras), options.of(LandmarkSettings)
        fusion = make_fusion(cameras, None, options.of(FusionSettings), LandmarkSettings())
        names = [camera.name for camera in cameras]
        for lens in _lenses(cameras, Calibrator(options.of(CalibrationSettings), names)):
            fusion.set_lens(lens)
        self._solver = ThreadPoolExecutor(1)
        self._calibration = LiveCalibration(fusion, names, self._solver)
        self._landmarkers: dict[str, Callable[[Frame], Landmarks]] = {}
        self._last: dict[str, Frame] = {}
        self._start = float("inf")

    @property
    def status(self) -> str:
        return self._calibration.status

    def watch(self, frames: Sequence[Frame]) -> PeopleCalibration | None:
        self._start = min(self._start, frames[0].stamp)
        for frame in frames if frames[0].stamp > self._start + TAGS_FIRST else ():
            if frame.camera not in self._landmarkers:
                self._landmarkers[frame.camera] = make_landmarker(self._search, self._count)
            if frame is not self._last.get(frame.camera):
                self._last[frame.camera] = frame
                self._calibration.add(self._landmarkers[frame.camera](frame))
        return self._calibration.calibration

    def close(self) -> None:
        self._solver.shutdown()

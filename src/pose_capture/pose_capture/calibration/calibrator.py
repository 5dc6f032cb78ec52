"""The calibration stage: frames in, and a rig or advice out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from pose_capture.calibration.adjustment.bundle import Bundle
from pose_capture.calibration.adjustment.lens_prior import LensPrior
from pose_capture.calibration.adjustment.pipeline import decoded_tags, solve_scene
from pose_capture.calibration.adjustment.quality import (
    assess,
    check_agreement,
    check_lenses,
    check_uncertainty,
    uncertainty_notes,
)
from pose_capture.calibration.needs import Needs, needs
from pose_capture.calibration.photos import calibrate_lenses, photo_folders
from pose_capture.calibration.result import Calibration
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.calibration.targets.board import Board, read_board
from pose_capture.calibration.targets.board_views import MOMENT, BoardViews
from pose_capture.calibration.targets.tag_tracker import TagTracker
from pose_capture.calibration.targets.tags import SQUARE, TagDetector
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.cameras.lens_file import read_lenses
from pose_core.cameras.names import pair_names
from pose_core.cameras.resolution import fitted_to
from pose_core.cameras.up_direction import USUAL_HEIGHT
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.io.files import as_path
from pose_core.rig import MAX_CAMERAS, Rig

LATE = 0.03
"""Seconds out of step from which a camera is worth a note."""


class Calibrator:
    """`cameras` gives their order, and names those that must be in the rig even if they stay silent."""

    def __init__(self, settings: CalibrationSettings, cameras: Sequence[str] = ()) -> None:
        self._settings = settings
        self._board = read_board(settings.board) if settings.board else None
        self._boards = BoardViews(self._board) if self._board else None
        self._lenses = [
            lens for path in settings.intrinsics for lens in _known_lenses(as_path(path), self._board)
        ]
        self._detector = TagDetector()
        self._sizes: dict[str, tuple[int, int]] = {}
        self._trackers: dict[str, TagTracker] = {}
        self._folders: list[Path] = []
        self._names: list[str] = []
        for name in cameras:
            self._add_camera(name)

    def add(self, frame: Frame) -> None:
        """Take any camera's next frame. Most are passed over, by their stamp, at no cost."""
        name, stamp = frame.camera, frame.stamp
        if name not in self._trackers:
            self._add_camera(name)
            self._trackers[name] = TagTracker(self._detector)
        tracker = self._trackers[name]
        for_tags, for_board = tracker.due(stamp), self._boards and self._boards.due(name, stamp)
        if not (for_tags or for_board):
            return
        if self._sizes.setdefault(name, frame.picture.size) != frame.picture.size:
            raise PoseError(f"Camera {name} changed its picture size. Calibrate at the size you will use.")
        gray = cv2.cvtColor(frame.picture.rgb(), cv2.COLOR_RGB2GRAY)
        if for_tags:
            tracker.add(stamp, gray)
        if self._boards and for_board:
            self._boards.add(name, stamp, cv2.flip(gray, 1) if tracker.mirrored else gray)

    def add_photos(self, folder: Path) -> None:
        """One camera's photos of the board, or a folder of such folders. They give lenses but no places."""
        self._folders += photo_folders(folder, self._board)

    def needs(self) -> tuple[Needs, ...]:
        # What one camera saw before another noticed a move may be out of date.
        last_move = max((tracker.moved_at for tracker in self._trackers.values()), default=0.0)
        for tracker in self._trackers.values():
            if tracker.history[-1].stamp >= last_move:
                tracker.forget(last_move)
        return tuple(needs(self._names, self._trackers, self._boards))

    def solve(self) -> Calibration:
        """Raises PoseError, with advice, unless the result can be trusted."""
        if self._folders and self._board:
            if self._trackers:
                raise PoseError("Photos cannot place a camera. Beside videos, give them as --intrinsics.")
            return calibrate_lenses(self._folders, self._board)
        if not self._names:
            raise PoseError("There are no pictures to calibrate from. Give at least one camera or video.")
        if unmet := [str(each) for each in self.needs() if each.advice]:
            raise PoseError("\n".join(unmet))
        square = SQUARE * self._settings.tag_size
        bundle, delays = self._adjust(square)
        check_agreement(bundle)
        check_lenses(bundle)
        quality = assess(bundle)
        check_uncertainty(bundle, quality, self._settings.tolerance)
        scene = bundle.scene
        rig = Rig(
            # A delay belongs to one recording or connection, so it is reported but not kept.
            tuple(replace(scene.cameras[name], delay=0.0) for name in self._names),
            {tag: scene.corners(tag, square) for tag in scene.targets if isinstance(tag, int)},
            bool(scene.floor),
            tuple(name for name in self._names if self._trackers[name].mirrored),
            "board" if self._board else "tags",
            max(each.angle for each in quality.values()),
            "the board's squares" if self._board else f"a tag size of {self._settings.tag_size:g} m",
        )
        return Calibration(
            rig,
            quality,
            (*uncertainty_notes(quality, self._settings.tolerance), *_notes(bundle, rig, delays)),
        )

    def _adjust(self, square: Floats) -> tuple[Bundle, dict[str, float]]:
        """The adjusted bundle, and the seconds by which each camera was late."""
        priors = self._priors()
        tags = [o for name, tracker in self._trackers.items() for o in decoded_tags(name, tracker, square)]
        bundle = solve_scene(
            priors, tags + (self._boards.observations() if self._boards else []), self._trackers, square
        )
        steps = {name: round(camera.delay / MOMENT) for name, camera in bundle.scene.cameras.items()}
        if self._boards and any(steps.values()):  # a long delay is better met by pairing other views
            bundle = solve_scene(
                priors, tags + self._boards.earlier(steps).observations(), self._trackers, square
            )
        return bundle, {name: c.delay + steps[name] * MOMENT for name, c in bundle.scene.cameras.items()}

    def _add_camera(self, name: str) -> None:
        if name not in self._names:
            if len(self._names) == MAX_CAMERAS:
                raise PoseError(f"A rig takes at most {MAX_CAMERAS} cameras. Leave some out.")
            self._names.append(name)

    def known_lenses(self) -> dict[str, Camera]:
        """Those of `intrinsics`, under the names of their cameras."""
        lenses = {lens.name: lens for lens in self._lenses}
        pairs = pair_names(self._names, list(lenses))
        if len(self._lenses) == len(self._names) == 1:
            pairs = {self._names[0]: self._lenses[0].name}
        if len(lenses) < len(self._lenses) or len(pairs) < min(len(lenses), len(self._names)):
            raise PoseError(
                f"The lenses of --intrinsics ({', '.join(lens.name for lens in self._lenses)}) cannot be "
                f"paired with the cameras ({', '.join(self._names)}). Give each lens its camera's name."
            )
        return {name: replace(lenses[pair], name=name) for name, pair in pairs.items()}

    def _priors(self) -> dict[str, LensPrior]:
        priors, known = {}, self.known_lenses()
        for name in self._names:
            if name in known:
                priors[name] = LensPrior.exact(fitted_to(known[name], self._sizes[name]))
            else:
                waved = self._boards is not None and len(self._boards.distinct(name)) >= 3
                priors[name] = LensPrior.webcam(name, self._sizes[name], waved)
        return priors


def _known_lenses(path: Path, board: Board | None) -> Sequence[Camera]:
    if not path.is_dir():
        return read_lenses(path)
    folders = photo_folders(path, board)
    assert board is not None
    return calibrate_lenses(folders, board).rig.cameras


def _notes(bundle: Bundle, rig: Rig, delays: dict[str, float]) -> tuple[str, ...]:
    notes = [
        f"Camera {name} mirrors its pictures; the rig says so, and they are flipped back."
        for name in rig.mirrored
    ]
    if not rig.has_floor:
        notes.append(
            "No tag lies on a floor, so up is guessed from the cameras' horizons, and the floor is put "
            f"{USUAL_HEIGHT} m below them."
        )
    elif raised := [str(tag) for tag, corners in rig.tags.items() if np.abs(corners[:, 2]).max() > 0.02]:
        notes.append(f"Not on the floor, and so used only as landmarks: tag {', '.join(raised)}.")
    for name, delay in delays.items():
        if abs(delay) > LATE:
            notes.append(f"Camera {name} was {delay * 1000:+.0f} ms out of step, which is allowed for.")
    if any(not prior.known and not prior.sigmas[2] for prior in bundle.priors.values()):
        notes.append("Each lens is taken to be centred. One that is not leaves its camera slightly turned.")
    return tuple(notes)

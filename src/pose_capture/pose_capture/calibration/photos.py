"""Intrinsic calibration from folders of photos of a board."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2

from pose_capture.calibration.adjustment.lens_prior import LensPrior
from pose_capture.calibration.adjustment.pipeline import solve_scene
from pose_capture.calibration.adjustment.quality import Quality, assess, check_agreement
from pose_capture.calibration.result import Calibration
from pose_capture.calibration.targets.board import Board
from pose_capture.calibration.targets.board_views import BoardViews
from pose_capture.calibration.targets.tags import SQUARE
from pose_capture.sources.image_sequence import read_picture
from pose_capture.sources.numbered_files import SUFFIXES, pictures_in
from pose_core.cameras.camera import Camera, look_at
from pose_core.cameras.up_direction import USUAL_HEIGHT
from pose_core.errors import PoseError
from pose_core.rig import Rig

FEWEST, MOST = 3, 500
"""The number of photos of one camera."""
FOCAL_TOLERANCE = 0.02
_FRAMES = "If they are the frames of a recording, give their rate with --fps."


def photo_folders(folder: Path, board: Board | None) -> list[Path]:
    """The folder if it holds photos, or else its subfolders that do."""
    if board is None:
        raise PoseError(
            f"{folder} is a folder. To calibrate from photos in it, say with --board what they show."
        )
    folders = (
        [folder] if pictures_in(folder) else [sub for sub in sorted(folder.glob("*/")) if pictures_in(sub)]
    )
    if not folders:
        raise PoseError(f"{folder} holds no photos. Name a folder of {', '.join(SUFFIXES)} files.")
    return folders


def calibrate_lenses(folders: Sequence[Path], board: Board) -> Calibration:
    """A camera for each folder, named after it. They are all put in one place."""
    results = {folder.resolve().name: _lens(folder, board) for folder in folders}
    if len(results) < len(folders):
        raise PoseError("Two folders of photos have the same name. Name each after its camera.")
    rig = Rig(tuple(camera for camera, _ in results.values()), has_floor=False)
    note = "Photos give lenses only. To place the cameras, calibrate again with this file as --intrinsics."
    return Calibration(rig, {name: quality for name, (_, quality) in results.items()}, (note, _FRAMES))


def _lens(folder: Path, board: Board) -> tuple[Camera, Quality]:
    name, paths, views, sizes = folder.resolve().name, pictures_in(folder), BoardViews(board), set()
    if len(paths) > MOST:
        raise PoseError(
            f"{folder} holds {len(paths)} photos. Keep at most {MOST}; 20 varied ones are enough. {_FRAMES}"
        )
    for path in paths:
        gray = cv2.cvtColor(read_picture(path)[0].rgb(), cv2.COLOR_RGB2GRAY)
        sizes.add((gray.shape[1], gray.shape[0]))
        if len(sizes) > 1:
            raise PoseError(f"{path} differs in size or orientation from the photos before it. Remove it.")
        views.add(name, None, gray)
    if (count := len(views.distinct(name))) < FEWEST:
        raise PoseError(
            f"{count} of the {len(paths)} photos in {folder} show the board in a new place, and {FEWEST} are "
            "needed. Check --board (a chessboard is named by its inner corners), and keep all of it in view."
        )
    bundle = solve_scene(
        {name: LensPrior.webcam(name, sizes.pop(), board=True)}, views.observations(), {}, SQUARE
    )
    check_agreement(bundle)
    quality = assess(bundle)[name]
    if 2 * quality.focal > FOCAL_TOLERANCE:
        raise PoseError(
            f"The photos in {folder} tell the focal length only to {2 * quality.focal:.0%}. Add some with "
            "the board near, and tilted by about 45 degrees each way."
        )
    place = look_at((2, 0, USUAL_HEIGHT), (0, 0, USUAL_HEIGHT))
    return replace(bundle.scene.cameras[name], world_from_camera=place), replace(quality, position=0, angle=0)

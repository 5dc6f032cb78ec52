"""Lenses from folders of photos of a board."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from pose_capture.calibration.adjustment.lens_prior import LensPrior
from pose_capture.calibration.adjustment.quality import Quality, assess, check_agreement
from pose_capture.calibration.adjustment.survey import survey
from pose_capture.calibration.result import Calibration
from pose_capture.calibration.targets.board import Board
from pose_capture.calibration.targets.board_watch import BoardWatch
from pose_capture.calibration.targets.tags import SQUARE
from pose_core.arrays import Bytes
from pose_core.cameras.camera import Camera, look_at
from pose_core.cameras.up_direction import USUAL_HEIGHT
from pose_core.errors import PoseError
from pose_core.frame import check_size
from pose_core.io.image_files import stated_size
from pose_core.rig import Rig

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff")
FEWEST, MOST = 3, 500
"""Photos a camera."""
MAX_BYTES = 250_000_000
"""Of a photo: enough for the largest picture as a TIFF of 16 bits."""
FOCAL_TOLERANCE = 0.02


def photo_folders(folder: Path, board: Board | None) -> list[Path]:
    """The folder if it holds photos, or else its subfolders that do."""
    if board is None:
        raise PoseError(
            f"{folder} is a folder. To calibrate from photos in it, say with --board what they show."
        )
    folders = [folder] if _photos(folder) else [sub for sub in sorted(folder.glob("*/")) if _photos(sub)]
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
    return Calibration(rig, {name: quality for name, (_, quality) in results.items()}, (note,))


def _lens(folder: Path, board: Board) -> tuple[Camera, Quality]:
    name, paths, watch, sizes = folder.resolve().name, _photos(folder), BoardWatch(board), set()
    if len(paths) > MOST:
        raise PoseError(
            f"{folder} holds {len(paths)} photos. Keep at most {MOST}; 20 varied ones are enough."
        )
    for path in paths:
        gray = _read_gray(path)
        sizes.add((gray.shape[1], gray.shape[0]))
        if len(sizes) > 1:
            raise PoseError(f"{path} differs in size or orientation from the photos before it. Remove it.")
        watch.add(name, None, gray)
    if (count := len(watch.distinct(name))) < FEWEST:
        raise PoseError(
            f"{count} of the {len(paths)} photos in {folder} show the board in a new place, and {FEWEST} are "
            "needed. Check --board (a chessboard is named by its inner corners), and keep all of it in view."
        )
    bundle = survey({name: LensPrior.webcam(name, sizes.pop(), board=True)}, watch.observations(), {}, SQUARE)
    check_agreement(bundle)
    quality = assess(bundle)[name]
    if 2 * quality.focal > FOCAL_TOLERANCE:
        raise PoseError(
            f"The photos in {folder} tell the focal length only to {2 * quality.focal:.0%}. Add some with "
            "the board near, and tilted by about 45 degrees each way."
        )
    place = look_at((2, 0, USUAL_HEIGHT), (0, 0, USUAL_HEIGHT))
    return replace(bundle.scene.cameras[name], world_from_camera=place), replace(quality, position=0, angle=0)


def _photos(folder: Path) -> list[Path]:
    return sorted(p for p in folder.glob("[!.]*") if p.suffix.lower() in SUFFIXES)


def _read_gray(path: Path) -> Bytes:
    gray = None
    with suppress(OSError, cv2.error):
        if path.stat().st_size > MAX_BYTES:
            raise PoseError(f"{path} is over {MAX_BYTES // 10**6} MB. Save it as a JPEG or PNG.")
        data = path.read_bytes()  # OpenCV cannot open every name on Windows
        if size := stated_size(data):
            check_size(str(path), *size)
        gray = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)
    if gray is None:
        raise PoseError(f"{path} cannot be read as a picture. Remove it.")
    check_size(str(path), gray.shape[1], gray.shape[0])
    return gray

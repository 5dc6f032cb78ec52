"""Waved boards, photos of them, and the files that describe boards and lenses."""

import re

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pose_capture.calibration.calibrator import Calibrator
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.calibration.targets.board import PRINTED, Board, read_board
from pose_core.cameras.lens_file import read_lenses
from pose_core.errors import PoseError
from pose_core.rig import read_rig, write_rig
from tests.support.tag_scenes import board_sheet, draw, frame, placed, webcam

DESK = (
    webcam("a", (0.48, 0.15, 1.2), (0, 0, 1.1), k1=-0.3, fov=70, size=(640, 480)),
    webcam("b", (0.42, -0.15, 1.0), (0, 0, 1.1), k1=0.1, fov=78, size=(640, 480)),
)
CAMERA_INFO = """\
image_width: 640
image_height: 480
camera_name: 0012
camera_matrix: {rows: 3, cols: 3, data: [500, 0, 320, 0, 501, 240, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.3, 1e-1, 0, 0, 0]}
"""


def waved(t):
    tilt = Rotation.from_rotvec((0.45 * np.sin(1.7 * t), 0.35 * np.cos(1.3 * t), 0.5 * np.sin(t)))
    turn = Rotation.from_rotvec((0, np.pi / 2, 0)) * tilt
    return placed(
        (0.06 * np.sin(0.9 * t), 0.1 * np.sin(1.5 * t), 1.1 + 0.05 * np.cos(2 * t)), turn.as_rotvec()
    )


def wave(spec, delay=0.0, cameras=DESK, count=20):
    """The second camera's shutter opens 20 ms after the first's, and its stamps are `delay` too late."""
    calibrator, board = Calibrator(CalibrationSettings(board=spec)), read_board(spec)
    for stamp in np.arange(count) / 6:
        for camera, offset, late in zip(cameras, (0, 0.02), (0, delay), strict=True):
            picture = draw(camera, [board_sheet(board, waved(stamp + offset - late))], fine=3)
            calibrator.add(frame(camera, picture, stamp + offset))
    return calibrator


@pytest.mark.parametrize(("spec", "delay"), [("printed", 0.2), ("4x7:0.028", 0)])
def test_a_waved_board_gives_lenses_and_places_with_z_up(spec, delay):
    calibration = wave(spec, delay).solve()
    a, b = calibration.rig.cameras
    assert np.linalg.norm(a.position - b.position) == pytest.approx(
        np.linalg.norm((0.06, 0.3, 0.2)), rel=0.01
    )
    for found, true in zip((a, b), DESK, strict=True):
        assert found.matrix[0, 0] == pytest.approx(true.matrix[0, 0], rel=0.01)
        assert found.distortions[0] == pytest.approx(true.distortions[0], abs=0.05)
        assert found.rotation[2] @ true.rotation[2] > np.cos(np.radians(5))
    assert not calibration.rig.has_floor
    assert "up is guessed" in calibration.report()
    assert [float(ms) / 1000 for ms in re.findall(r"b was (\S+) ms", calibration.report())] == pytest.approx(
        [delay] * bool(delay), abs=0.01
    )


def test_a_chessboard_that_looks_the_same_upside_down_links_nothing():
    with pytest.raises(PoseError, match="same upside down"):
        wave("4x6:0.028", count=3).solve()


def test_photos_give_lenses_that_are_no_rig_but_serve_as_intrinsics(tmp_path):
    for camera in DESK:
        (tmp_path / camera.name).mkdir()
        for index in range(7):
            picture = draw(camera, [board_sheet(PRINTED, waved(index * 0.7))], fine=3)
            cv2.imwrite(str(tmp_path / camera.name / f"{index}.png"), picture.astype(np.uint8))
    calibrator = Calibrator(CalibrationSettings(board="printed"))
    calibrator.add_photos(tmp_path)
    write_rig(calibrator.solve().rig, tmp_path / "lenses.toml")
    for found, true in zip(read_lenses(tmp_path / "lenses.toml"), DESK, strict=True):
        assert (found.name, found.matrix[0, 0]) == (true.name, pytest.approx(true.matrix[0, 0], rel=0.01))
    with pytest.raises(PoseError, match="only their lenses"):
        read_rig(tmp_path / "lenses.toml")
    (tmp_path / "a/broken.jpg").write_bytes(b"")
    with pytest.raises(PoseError, match=r"broken\.jpg cannot be read"):
        Calibrator(CalibrationSettings(board="printed", intrinsics=(str(tmp_path / "a"),)))


def test_photos_of_a_board_never_tilted_are_refused(tmp_path):
    camera = webcam("a", (0.6, 0, 1.1), (0, 0, 1.1), k1=0, size=(640, 480))
    for index in range(4):
        sheet = board_sheet(PRINTED, placed((0, 0.04 * index, 1.1), (0, np.pi / 2, 0)))
        cv2.imwrite(str(tmp_path / f"{index}.png"), draw(camera, [sheet], fine=3).astype(np.uint8))
    with pytest.raises(PoseError, match="tilted by about 45 degrees"):
        Calibrator(CalibrationSettings(board="printed", intrinsics=(str(tmp_path),)))


@pytest.mark.parametrize("spec", ["4x7:0.06", " 4 X 7 : 60mm", "4*7:6 cm", "4x7:0,06"])
def test_a_chessboard_is_named_by_its_inner_corners(spec):
    assert read_board(spec) == Board(5, 8, 0.06)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("4x7:60", "such as 0.06 if you measured 60 millimetres"),
        ("4x7", "not understood"),
        ("2x900:0.06", "count 3 to 39"),
        ("absent.toml", "Cannot read the board file"),
    ],
)
def test_a_bad_board_is_refused(spec, message):
    with pytest.raises(PoseError, match=message):
        read_board(spec)


def test_a_board_file_with_no_measured_square_uses_its_paper(tmp_path):
    path = tmp_path / "charuco.toml"
    path.write_text('columns = 4\nrows = 5\nboard_width = 20\nboard_height = 30\nunits = "cm"')
    assert read_board(str(path)) == Board(4, 5, 0.05, "DICT_4X4_50")
    path.write_text("columns = 4\nrows = 5\nsquare_size_override_cm = 54")
    with pytest.raises(PoseError, match="square_size_override_cm is 54"):
        read_board(str(path))
    path.write_text("columns = 4\nrows = 5\nboard_width = 8\nboard_height = 11\nsquare_size_override = 5")
    with pytest.raises(PoseError, match="Write square_size_override_cm"):
        read_board(str(path))


def test_camera_info_is_read_as_saved_and_as_echoed(tmp_path):
    (tmp_path / "saved.yaml").write_text(CAMERA_INFO)
    (tmp_path / "echoed.yaml").write_text(
        "width: 640\nheight: 480\nk: [500, 0, 320, 0, 501, 240, 0, 0, 1]\nd: [-0.3, 0.1, 0, 0, 0]\n---\n"
    )
    (saved,), (echoed,) = read_lenses(tmp_path / "saved.yaml"), read_lenses(tmp_path / "echoed.yaml")
    assert (saved.name, echoed.name) == ("0012", "echoed")
    for lens in (saved, echoed):
        assert (lens.size, lens.matrix[1, 1], lens.distortions[1]) == ((640, 480), 501, 0.1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[500", "[0", "uncalibrated"),
        ("distortion_model", "distorsion_model", "Write distortion_model"),
        ("image_width: 640", "image_width: 640\nimage_width: 1280", "image_width is given twice"),
        ("plumb_bob", "omni", "distortion_model is 'omni'"),
        ("240, 0, 0, 1", "240", "camera_matrix: data is"),
        ("image_width: 640", "image_width: [640", "not valid YAML"),
    ],
)
def test_bad_camera_info_is_refused(tmp_path, old, new, message):
    (tmp_path / "lens.yaml").write_text(CAMERA_INFO.replace(old, new))
    with pytest.raises(PoseError, match=message):
        read_lenses(tmp_path / "lens.yaml")


@pytest.mark.parametrize(("written", "name"), [("narrow_stereo", "desk"), ("narrow_stereo/left", "left")])
def test_the_name_that_camera_calibration_gives_every_camera_is_passed_over(tmp_path, written, name):
    (tmp_path / "desk.yaml").write_text(CAMERA_INFO.replace("0012", written))
    assert read_lenses(tmp_path / "desk.yaml")[0].name == name


def test_a_lens_that_pairs_with_no_camera_is_refused(tmp_path):
    (tmp_path / "lens.yaml").write_text(CAMERA_INFO)
    calibrator = Calibrator(CalibrationSettings(board="printed", intrinsics=(str(tmp_path / "lens.yaml"),)))
    for camera in DESK:
        calibrator.add(frame(camera, draw(camera, [board_sheet(PRINTED, waved(0))], fine=3), 0))
    with pytest.raises(PoseError, match=r"\(0012\) cannot be paired with the cameras \(a, b\)"):
        calibrator.solve()

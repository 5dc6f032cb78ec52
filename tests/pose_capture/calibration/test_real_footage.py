from itertools import combinations

import numpy as np
import pytest

from pose_capture.calibration.calibrator import Calibrator
from pose_capture.calibration.settings import CalibrationSettings
from pose_core.cameras.lens_file import read_lenses
from pose_core.rig import read_rig
from tests.support import calibration_checks as checks


def distances(rig):
    return [np.linalg.norm(a.position - b.position) for a, b in combinations(rig.cameras, 2)]


def test_caliscopes_recording_calibrates_as_well_as_caliscope_did(shared):
    folder = shared / "data/caliscope"
    settings = CalibrationSettings(board=str(folder / "charuco.toml"), intrinsics=(str(folder / "rig.toml"),))
    calibrator, frames = Calibrator(settings), list(checks.caliscope_frames(folder, start=10.5))
    for frame in frames:  # the board comes up after ten seconds
        calibrator.add(frame)
    ours, theirs = calibrator.solve().rig, read_rig(folder / "rig.toml")
    corners = checks.caliscope_corners(folder, frames)
    assert checks.reprojection(ours, corners) <= checks.reprojection(theirs, corners)
    assert distances(ours) == pytest.approx(distances(theirs), rel=0.02)


def test_chessboard_photos_give_qualisys_focal_lengths(shared):
    calibrator = Calibrator(CalibrationSettings(board="4x7:0.06"))
    calibrator.add_photos(shared / "data/pose2sim-single/calibration/intrinsics")
    qualisys = read_rig(shared / "data/pose2sim-single/rig.toml")
    ours = calibrator.solve().rig.paired(qualisys.names)
    assert [c.matrix[0, 0] for c in ours.cameras] == pytest.approx(
        [c.matrix[0, 0] for c in qualisys.cameras], rel=0.02
    )


def test_yaw_on_real_photos_follows_the_nominal_one(shared):
    yaws = checks.duckietown_yaws(shared / "data/apriltag-duckietown")
    errors = np.abs([measured - stated for stated, measured in yaws.items()])
    assert len(errors) == 15
    assert errors.mean() < 3
    assert errors.max() < 6


def test_every_listed_tag_is_found_on_real_photos(shared):
    results = checks.swarmathon_corners(shared / "data/apriltag-swarmathon").values()
    assert [len(distances) for _, distances in results] == [12, 25, 10]
    assert all(np.median(distances) < 0.5 for _, distances in results)


def test_camera_info_that_ros_wrote_is_read(shared):
    (lens,) = read_lenses(shared / "data/camera-info/usb_cam.yaml")
    assert (lens.name, lens.size, lens.distortions[0]) == ("test_camera", (640, 480), -0.361976)
    assert read_lenses(shared / "data/camera-info/image_common_test.yaml")[0].name == "08144361026320a0"

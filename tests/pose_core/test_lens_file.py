"""Lenses as cv2.FileStorage writes them."""

import cv2
import numpy as np
import pytest

from pose_core.cameras.lens_file import read_lenses
from pose_core.errors import PoseError

MATRIX = np.array([[535.9, 0, 342.3], [0, 536.1, 235.6], [0, 0, 1]])
TERMS = np.array([[-0.27, -0.04, 1.8e-3, -2.8e-5, 0.24]])
SIZE = {"image_width": 640, "image_height": 480}


@pytest.fixture(params=["%YAML:1.0\n", "%YAML:1.0\n---\n", "%YAML 1.2\n---\n"], ids=["2.4", "4", "5"])
def read(request, tmp_path):
    """Writes the values with the first lines of each version of OpenCV, and reads them again."""

    def read(**values):
        storage = cv2.FileStorage(".yml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
        storage.write("calibration_time", "Monday at 12:00 o'clock")
        storage.writeComment("flags: +fix_aspectRatio")
        for key, value in values.items():
            storage.write(key, value)
        (tmp_path / "desk.yml").write_text(
            request.param + storage.releaseAndGetString().partition("---\n")[2]
        )
        return read_lenses(tmp_path / "desk.yml")

    return read


@pytest.mark.parametrize(
    "values",
    [
        {**SIZE, "camera_matrix": MATRIX, "distortion_coefficients": TERMS.T, "fisheye_model": 0},
        {"image_Width": 640, "image_Height": 480, "Camera_Matrix": MATRIX, "Distortion_Coefficients": TERMS},
        {"cameraResolution": (640, 480), "cameraMatrix": MATRIX, "dist_coeffs": TERMS},
        {**SIZE, "K": MATRIX.astype(np.float32), "D": TERMS.ravel()},
        {"imageSize": (640, 480), "mtx": MATRIX, "distCoeffs": np.pad(TERMS[0], (0, 9))},
    ],
    ids=range(5),
)
def test_the_usual_keys_give_the_same_lens(read, values):
    (lens,) = read(**values)
    assert (lens.name, lens.size) == ("desk", (640, 480))
    assert np.allclose(lens.matrix, MATRIX) and np.allclose(lens.distortions[:5], TERMS)


def test_a_fisheye_projects_as_opencv_says(read):
    terms, rays = np.array([0.05, -0.02, 0.01, -0.002]), np.array([[0.5, 0.3, 1], [-0.2, 0.1, 1]])
    (lens,) = read(**SIZE, fisheye_model=1, camera_matrix=MATRIX, distortion_coefficients=terms)
    expected = cv2.fisheye.projectPoints(rays[None], np.zeros(3), np.zeros(3), MATRIX, terms)[0]
    assert np.allclose(lens.project(rays), expected.reshape(-1, 2), atol=0.1)


def test_a_stereo_pair_is_two_lenses_once_its_size_is_given(read):
    pair = {"M1": MATRIX, "D1": TERMS, "M2": MATRIX, "D2": TERMS / 2}
    with pytest.raises(PoseError, match="image_width: 1280"):
        read(**pair)
    lenses = read(**pair, **SIZE)
    assert [(lens.name, lens.distortions[4]) for lens in lenses] == [("left", 0.24), ("right", 0.12)]


def test_distortion_under_an_unknown_key_is_not_taken_for_none(read):
    with pytest.raises(PoseError, match="distortion_coefficients is missing"):
        read(**SIZE, camera_matrix=MATRIX, bend=TERMS)

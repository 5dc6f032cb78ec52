"""One camera as a table of a rig file, in the dialects of Anipose, Pose2Sim, FreeMoCap and Caliscope."""

import re
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.errors import PoseError
from pose_core.geometry.vectors import rigid
from pose_core.io.tables import Table

OPTIONAL_KEYS = ("fisheye", "delay", "mirrored", "ignore")
MAX_PIXELS_A_SIDE = 16384
DISTORTION_COUNTS = (4, 5, 8, 12, 14)
"""How many terms OpenCV's distortion models have."""
FISHEYE_REACH = np.radians(70)
"""The largest angle from a fisheye's axis that is fitted. A pinhole model cannot hold much more."""


def camera_tables(document: Table) -> dict[str, Table]:
    """The tables of a rig file that describe cameras in use, by camera name."""
    nested = document.table("cameras").values  # Caliscope's camera_array.toml
    candidates = {f"cam_{key}": values for key, values in nested.items()} or document.values
    tables: dict[str, Table] = {}
    for key, values in candidates.items():
        if not isinstance(values, dict) or not (re.match(r"cam\D*\d", key) or "matrix" in values):
            continue
        name = str(values.get("name", "")).strip() or key
        if name in tables:
            raise PoseError(f"{document.where} has two cameras named {name}; give each its own name.")
        table = Table(f"{document.where}, camera {name}", values)
        table.check_spelling("name", *OPTIONAL_KEYS)
        if not table.flag("ignore"):
            tables[name] = table
    if not tables:
        raise PoseError(
            f"{document.where} describes no camera. Name a rig file, such as `pose calibrate` writes."
        )
    return tables


def read_lens(name: str, table: Table) -> Camera:
    """Reads the image size and the intrinsics. The camera is put at the world's origin."""
    size = table.numbers("size", 2)
    if np.any(size % 1) or not np.all((size >= 16) & (size <= MAX_PIXELS_A_SIDE)):
        raise table.error("size", f"a width and a height of 16 to {MAX_PIXELS_A_SIDE} pixels")
    matrix = table.numbers("matrix", 9).reshape(3, 3)
    if min(matrix[0, 0], matrix[1, 1]) < size.max() / 20 or not np.allclose(matrix[2], (0, 0, 1)):
        raise table.error("matrix", "[[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels")
    camera = Camera(name, (int(size[0]), int(size[1])), matrix)
    if table.flag("fisheye"):
        return replace(camera, distortions=_fisheye_as_rational(camera, table))
    distortions = table.numbers("distortions", *DISTORTION_COUNTS)
    return replace(camera, distortions=np.pad(distortions, (0, max(0, 5 - len(distortions)))))


def read_camera(name: str, table: Table) -> Camera:
    """Reads the intrinsics and the extrinsics, in the file's own units and axes."""
    lens = read_lens(name, table)
    rotation = table.numbers("rotation", 3, 9)
    if np.linalg.norm(rotation) > 4 * np.pi:
        raise table.error("rotation", "a rotation vector in radians, or a rotation matrix")
    rotation = cv2.Rodrigues(rotation)[0] if len(rotation) == 3 else rotation.reshape(3, 3)
    if not np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-3) or np.linalg.det(rotation) < 0:
        raise table.error("rotation", "a rotation vector or a rotation matrix")
    camera_from_world = rigid(rotation, table.numbers("translation", 3))
    delay = table.within("delay", -5, 5, "seconds", default=0.0)
    return replace(lens, world_from_camera=np.linalg.inv(camera_from_world), delay=delay)


def write_camera(camera: Camera) -> dict[str, Any]:
    camera_from_world = np.linalg.inv(camera.world_from_camera)
    return {
        "name": camera.name,
        "size": [int(side) for side in camera.size],
        "matrix": camera.matrix.astype(float).tolist(),
        "distortions": camera.distortions.astype(float).ravel().tolist(),
        "rotation": cv2.Rodrigues(camera_from_world[:3, :3])[0].ravel().tolist(),
        "translation": camera_from_world[:3, 3].tolist(),
        "fisheye": False,
        "delay": float(camera.delay),
    }


def _fisheye_as_rational(camera: Camera, table: Table) -> Floats:
    """Fits OpenCV's rational model (8 terms) to an equidistant fisheye, by reweighted least squares."""
    terms = table.numbers("distortions", 4)
    focal = camera.matrix[0, 0]
    angle = np.linspace(1e-3, FISHEYE_REACH, 200)
    radius = angle * np.polyval([*terms[::-1], 1], angle**2)
    in_image = np.logical_and.accumulate(radius * focal < 0.55 * np.hypot(*camera.size))
    plane, radius = np.tan(angle[in_image]), radius[in_image]
    powers, ratio = plane[:, None] ** (2, 4, 6), radius / plane
    design = np.hstack([powers, -ratio[:, None] * powers])
    k: Floats = np.zeros(6)
    for _ in range(6):  # multiplied out, the fit is linear; the weights undo the multiplication
        weights = plane / (1 + powers @ k[3:])
        k = np.linalg.lstsq(design * weights[:, None], (ratio - 1) * weights, rcond=None)[0]
    fitted = plane * (1 + powers @ k[:3]) / (1 + powers @ k[3:])
    if len(radius) < 20 or np.abs(fitted - radius).max() * focal > 1:
        raise table.error("distortions", "a smooth fisheye lens; calibrate this camera again with --board")
    return np.array([k[0], k[1], 0, 0, *k[2:]])

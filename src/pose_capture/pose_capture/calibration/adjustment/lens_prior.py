"""What is believed of each lens before solving: known from a file, or a webcam's usual range."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.cameras.rig_table import camera_tables, read_lens
from pose_core.errors import PoseError
from pose_core.io.tables import Table
from pose_core.io.text_files import MAX_BYTES, read_toml
from pose_core.io.yaml_file import read_yaml

TERMS = ("focal", "aspect", "cx", "cy", "k1", "k2", "p1", "p2", "k3", "delay")
"""What can be adjusted in a camera besides its place. The focal length is fx, and the aspect fy - fx."""


def terms(camera: Camera) -> Floats:
    (fx, _, cx), (_, fy, cy) = camera.matrix[:2]
    return np.array([fx, fy - fx, cx, cy, *camera.distortions[:5], camera.delay])


def with_terms(camera: Camera, values: Floats) -> Camera:
    focal, aspect, cx, cy = values[:4]
    matrix = np.array([[focal, 0, cx], [0, focal + aspect, cy], [0, 0, 1]])
    distortions = np.concatenate([values[4:9], camera.distortions[5:]])
    return replace(camera, matrix=matrix, distortions=distortions, delay=float(values[9]))


@dataclass(frozen=True, eq=False)
class LensPrior:
    camera: Camera
    spread: Floats
    """The standard deviation of each of `TERMS` around the camera's own; zero holds a term fixed."""

    @property
    def known(self) -> bool:
        return not self.spread[0]

    @classmethod
    def exact(cls, camera: Camera) -> "LensPrior":
        return cls(replace(camera, delay=0.0), np.zeros(len(TERMS)))

    @classmethod
    def webcam(cls, name: str, size: tuple[int, int], board: bool) -> "LensPrior":
        """Tags show a focal length and some radial distortion; a board shows everything."""
        side = max(size)
        if board:
            spread = [side, 0.003 * side, 0.02 * side, 0.02 * side, 0.3, 0.3, 0.003, 0.003, 0.2, 0]
        else:
            spread = [side, 0, 0, 0, 0.25, 0.15, 0, 0, 0, 0]
        return cls(Camera.ideal(name, size), np.array(spread))

    def freeing(self, **spreads: float) -> "LensPrior":
        return replace(
            self, spread=np.array([spreads.get(t, s) for t, s in zip(TERMS, self.spread, strict=True)])
        )


def read_lenses(path: Path) -> list[Camera]:
    """From a rig file, whose places are ignored and may be absent, or from ROS camera_info YAML."""
    if path.suffix.lower() in (".yaml", ".yml"):
        return [_from_camera_info(path)]
    tables = camera_tables(Table(str(path), read_toml(path, "rig file")))
    return [read_lens(name, table) for name, table in tables.items()]


def _from_camera_info(path: Path) -> Camera:
    """As camera_calibration saves it, or as `ros2 topic echo` and ROS 1's `rostopic echo` print it."""
    values = read_yaml(path, "camera_info file", MAX_BYTES, series=True)
    pairs = values.items() if isinstance(values, dict) else ()
    table = Table(str(path), {key.lower(): value for key, value in pairs})
    table.check_spelling("distortion_model")
    if "k" in table.values:
        name, size = "", [table.number("width"), table.number("height")]
        matrix, distortions = table.numbers("k", 9), table.numbers("d", 0, 4, 5, 8)
    else:
        # camera_calibration calls every camera so, or narrow_stereo/left, unless it is told otherwise.
        name = str(table.values.get("camera_name", "")).removeprefix("narrow_stereo").strip("/ ")
        size = [table.number("image_width"), table.number("image_height")]
        matrix = table.table("camera_matrix").numbers("data", 9)
        distortions = table.table("distortion_coefficients").numbers("data", 0, 4, 5, 8)
    if not matrix[0]:
        raise PoseError(f"{path} is from an uncalibrated camera: its focal length is 0. Leave it out.")
    models = ("plumb_bob", "rational_polynomial", "equidistant")
    lens = {
        "size": size,
        "matrix": matrix.tolist(),
        "distortions": distortions.tolist() or [0] * 4,
        "fisheye": table.choice("distortion_model", models, "plumb_bob") == "equidistant",
    }
    return read_lens(name or path.stem, Table(str(path), lens))

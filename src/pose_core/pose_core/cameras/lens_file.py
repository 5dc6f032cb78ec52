"""Reads camera intrinsics from a rig file, from ROS's camera_info YAML or from OpenCV's YAML."""

from pathlib import Path

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.cameras.rig_table import DISTORTION_COUNTS, camera_tables, read_lens
from pose_core.errors import PoseError
from pose_core.io.tables import Table
from pose_core.io.text_files import MAX_BYTES, read_toml
from pose_core.io.yaml_file import read_yaml

# The usual keys: of ROS's camera_calibration and CameraInfo, and of OpenCV's samples and tutorials.
_MATRIX = ("camera_matrix", "k", "m", "mtx", "intrinsic_matrix")
_DISTORTIONS = ("distortion_coefficients", "d", "dist", "dist_coeffs", "dist_coeff", "distortion")
_SIZE = ("camera_resolution", "image_size", "resolution", "size")
_STEREO = {"1": "left", "2": "right"}
"""OpenCV's stereo sample writes M1 and D1 for the left camera, and M2 and D2 for the right."""
_MODELS = ("plumb_bob", "rational_polynomial", "equidistant")


def read_lenses(path: Path) -> list[Camera]:
    """Returns cameras at the world's origin. A rig file's extrinsics are ignored, and may be absent."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        tables = camera_tables(Table(str(path), read_toml(path, "rig file")))
        return [read_lens(name, table) for name, table in tables.items()]
    table = Table.of(str(path), read_yaml(path, "camera_info file", MAX_BYTES, foreign=True))
    table.check_spelling("distortion_model", "fisheye_model")
    if _key(table, _MATRIX, "2") in table.values:
        return [_lens(name, table, suffix) for suffix, name in _STEREO.items()]
    # camera_calibration calls every camera so, or narrow_stereo/left, unless it is told otherwise.
    name = str(table.values.get("camera_name", "")).removeprefix("narrow_stereo").strip("/ ")
    return [_lens(name or path.stem, table)]


def _lens(name: str, table: Table, suffix: str = "") -> Camera:
    matrix = _array(table, _key(table, _MATRIX, suffix), 9)
    if not matrix[0]:
        raise PoseError(f"{table.where} is from an uncalibrated camera: its focal length is 0. Leave it out.")
    distortions = _array(table, _key(table, _DISTORTIONS, suffix), 0, *DISTORTION_COUNTS)
    model = table.choice("distortion_model", _MODELS, "plumb_bob")
    lens = {
        "size": _size(table),
        "matrix": matrix.tolist(),
        "distortions": distortions.tolist() or [0] * 4,
        "fisheye": model == "equidistant" or table.flag("fisheye_model"),
    }
    return read_lens(name, Table(table.where, lens))


def _size(table: Table) -> list[float]:
    if (key := _key(table, _SIZE)) in table.values:
        return _array(table, key, 2).tolist()
    sides = [_key(table, (f"image_{side}", side)) for side in ("width", "height")]
    if not table.values.keys() & sides:
        raise PoseError(
            f"{table.where} does not say at which image size the lens was calibrated. "
            "Add two lines such as `image_width: 1280` and `image_height: 720`."
        )
    return [table.number(side) for side in sides]


def _key(table: Table, names: tuple[str, ...], suffix: str = "") -> str:
    """Finds one of these names among the keys, ignoring case and underscores. The default is the first."""
    keys = {key.lower().replace("_", ""): key for key in table.values}
    return next(filter(None, (keys.get(name.replace("_", "") + suffix) for name in names)), names[0] + suffix)


def _array(table: Table, key: str, *counts: int) -> Floats:
    """A plain list, or a matrix as both ROS and OpenCV write it: `rows`, `cols` and `data`."""
    if isinstance(table.values.get(key), dict):
        table, key = table.table(key), "data"
    return table.numbers(key, *counts)

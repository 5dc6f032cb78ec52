"""Runs a user's ONNX file, once it has proved to be a heatmap network of the right kind."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from pose_core.arrays import Bytes, Floats
from pose_core.errors import PoseError
from pose_estimation.detection.keypoint_models import keypoint_models

USUAL_SIZE = (192, 256)
"""Width and height for a model that leaves them open."""
LARGEST = 1024
"""Pixels along a side of the input."""
MAX_BYTES = 2 * 10**9
"""About all that the format can hold in one file."""
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
"""ImageNet's, of red, green and blue from 0 to 1."""

_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}
_REMEDY = "Export a top-down network for COCO's 17 joints, such as ViTPose or TransPose, with its heatmaps."


class HeatmapModel:
    """Uses one thread, like the other networks, so that several cameras run side by side."""

    def __init__(self, path: Path) -> None:
        self._session = _open(path)
        inputs = self._session.get_inputs()
        shape = inputs[0].shape if len(inputs) == 1 and inputs[0].type in _TYPES else ()
        usual = (1, 3, *USUAL_SIZE[::-1])
        sides = [
            side if isinstance(side, int) and side > 0 else fill
            for side, fill in zip(shape, usual, strict=False)
        ]
        if len(shape) != 4 or sides[:2] != [1, 3] or max(sides) > LARGEST:
            takes = ", ".join(f"{each.type} {each.shape}" for each in inputs) or "nothing"
            raise PoseError(
                f"{path} takes {takes}, and not one picture of floats [1, 3, height, width], "
                f"up to {LARGEST} pixels a side. {_REMEDY}"
            )
        self._input = inputs[0]
        self.size = sides[3], sides[2]
        """Width and height of the crops that it takes."""
        try:
            shapes = [np.shape(output) for output in self._run(np.zeros((*self.size[::-1], 3), np.uint8))]
        except Exception as error:  # ONNX Runtime's errors have no other common base
            raise PoseError(
                f"{path} does not run on a picture of {sides[3]}x{sides[2]}: {_brief(error)} "
                "Export it with a fixed input size."
            ) from None
        fitting = [index for index, shape in enumerate(shapes) if self._is_heatmap(shape)]
        if not fitting:
            gives = ", ".join(str(list(shape)) for shape in shapes)
            counts = " or ".join(map(str, _models_by_channels()))
            raise PoseError(f"{path} gives {gives}, and no heatmaps [1, {counts}, height, width]. {_REMEDY}")
        self._output = fitting[-1]  # a network of several stages gives its best last
        self.keypoint_model = _models_by_channels()[shapes[self._output][1]]
        """The name of its `KeypointModel`, which the number of its heatmaps tells."""

    def __call__(self, rgb: Bytes) -> Floats:
        """(keypoints, rows, columns) heatmaps of a crop (height, width, 3)."""
        return np.nan_to_num(self._run(rgb)[self._output][0].astype(np.float32), posinf=0, neginf=0)

    def _run(self, rgb: Bytes) -> list[Floats]:
        values = ((rgb / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)[None]
        return self._session.run(
            None, {self._input.name: np.ascontiguousarray(values, _TYPES[self._input.type])}
        )

    def _is_heatmap(self, shape: tuple[int, ...]) -> bool:
        """Whether it has a map for each joint, in the crop's own proportions."""
        if len(shape) != 4 or shape[0] != 1 or shape[1] not in _models_by_channels() or min(shape[2:]) < 4:
            return False
        return abs(shape[3] / shape[2] * self.size[1] / self.size[0] - 1) < 0.1


def _models_by_channels() -> dict[int, str]:
    return {len(model.keypoints): name for name, model in keypoint_models().items() if not model.depth_biases}


def _open(path: Path) -> Any:
    if not path.is_file():
        raise PoseError(f"There is no model {path}. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise PoseError(
            f"{path} is over {MAX_BYTES // 10**9} GB. Export it with its weights in a file beside it."
        )
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it reports usage to Microsoft; this is read on import
    try:
        import onnxruntime
    except ImportError:
        raise PoseError("The heatmap backend needs ONNX Runtime. Run `pip install onnxruntime`.") from None
    onnxruntime.disable_telemetry_events()  # older builds for Windows heed only this
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # its errors are raised too, and its warnings are for a model's author
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise PoseError(f"Cannot load the model {path}: {_brief(error)} Export it to ONNX again.") from None


def _brief(error: Exception) -> str:
    """The first line, without the error's codes."""
    return str(error).partition("\n")[0].split(" : ", 3)[-1][:300].rstrip(". ") + "."

"""The face's networks: one finds faces, one reads a face's mesh in a region, and one gives its shapes."""

import io
import math
import zipfile
from typing import NamedTuple

import numpy as np

from pose_core.arrays import Floats
from pose_core.face_mesh import POINTS
from pose_core.frame import Picture
from pose_estimation.detection.face_detection import EYE_CORNERS, FaceDetection, face_region
from pose_estimation.detection.litert.runtime import Network
from pose_estimation.detection.mediapipe.boxes import anchors, merged
from pose_estimation.detection.mediapipe.models import FACE_BUNDLE, SHA256, load_model
from pose_estimation.detection.mediapipe.prepared import halved, prepared
from pose_estimation.detection.region import Region

SIDE, DETECTOR_SIDE = 256, 128
_ANCHORS = anchors(DETECTOR_SIDE, {8: 2, 16: 6})
_TILT = math.radians(35)  # about as far as a neck bends
_FEATURES, _TOKENS, _WEIGHTS = 439, 77, 193  # tensors of the bundle's networks, which its hash pins


class FaceNetwork:
    def __init__(self) -> None:
        graphs = _graphs()
        self._backbone, self._head = Network(graphs.backbone), Network(graphs.mesh)

    def __call__(self, picture: Picture, region: Region) -> FaceDetection:
        picture_from_crop = region.picture_from_crop(SIDE)
        crop = picture.crop(picture_from_crop, (SIDE, SIDE), extend=True)
        mesh, logit = self._head(self._backbone(crop, scale=1 / 255)[0])
        points, linear = mesh.reshape(-1, 3).take(POINTS, 0).astype(float), picture_from_crop[:, :2]
        points[:, :2] = points[:, :2] @ linear.T + picture_from_crop[:, 2]
        points[:, 2] *= np.hypot(*linear[0])
        return FaceDetection(points, logit.item())


class ShapeNetwork:
    def __init__(self) -> None:
        graphs = _graphs()
        self._embedding, self._network = Network(graphs.embedding), Network(graphs.shapes)

    def __call__(self, pixels: Floats) -> Floats:
        """(52,) weights of `SHAPES`, from a face's pixels (146, 2)."""
        # The network begins with a neutral shape, and lacks the last of ARKit's, which is the tongue.
        return np.append(self._network(self._embedding(pixels @ _righting(pixels))[0])[0].ravel()[1:], 0.0)


class FaceDetector:
    def __init__(self) -> None:
        self._network = Network(_graphs().detector)

    def __call__(self, picture: Picture, centre: Floats, width: float) -> list[Region]:
        """The faces in a square of the picture, given in pixels; the likeliest first."""
        scale, origin = width / DETECTOR_SIDE, centre - width / 2
        crop = picture.crop(np.column_stack([np.eye(2) * scale, origin]), (DETECTOR_SIDE, DETECTOR_SIDE))
        boxes, logits = self._network(crop, scale=2 / 255, offset=-1)
        return [
            face_region(origin + middle, left_eye - right_eye, size.max())
            for middle, size, right_eye, left_eye, *_ in (
                box * scale for box in merged(boxes, logits, _ANCHORS)
            )
        ]


def _righting(pixels: Floats) -> Floats:
    """(2, 2) sets a face upright that lies on its side. A tilted one stays as MediaPipe would pass it on."""
    right, left = pixels[EYE_CORNERS]
    x, y = left - right
    roll = math.atan2(y, x)
    excess = roll * np.interp(abs(roll), (_TILT, 2 * _TILT), (0, 1))
    return Region(pixels[0], np.array([0, -1.0])).turned(float(excess)).rotation


class _Graphs(NamedTuple):
    """What works on pixel coordinates is in fp32, and the rest in fp16."""

    detector: bytes
    backbone: bytes
    mesh: bytes
    embedding: bytes
    shapes: bytes


def _graphs() -> _Graphs:
    return _Graphs(*prepared(SHA256[FACE_BUNDLE], _cut))


def _cut() -> _Graphs:
    from pose_estimation.detection.litert.graph import Graph

    with zipfile.ZipFile(io.BytesIO(load_model(FACE_BUNDLE))) as bundle:
        detector = halved(bundle.read("face_detector.tflite"))
        mesh, shapes = (
            Graph(bundle.read(f"face_{name}.tflite")) for name in ("landmarks_detector", "blendshapes")
        )
    return _Graphs(
        detector,
        mesh.cut(mesh.inputs, [_FEATURES], fp16=True),
        mesh.cut([_FEATURES], mesh.outputs[:2], fp16=False),
        shapes.cut(shapes.inputs, [_TOKENS], fp16=False),
        shapes.cut([_TOKENS], [_WEIGHTS], fp16=True),
    )

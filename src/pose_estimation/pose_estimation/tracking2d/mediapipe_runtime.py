"""Google's own runtime behind the landmarker's interface, as a reference."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np

from pose_core.arrays import Bytes
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.landmarks import JOINTS, Landmarks
from pose_estimation.detection.appearance import describe
from pose_estimation.detection.detection import Detection
from pose_estimation.detection.mediapipe.models import load_model, store
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.track import Track2D

_COMPLEXITIES = ("lite", "full", "heavy")
_HIPS = [JOINTS.index("left_hip"), JOINTS.index("right_hip")]


class MediaPipeLandmarker:
    """MediaPipe itself chooses whom to follow. When it changes person, so does the track number."""

    def __init__(self, model: str) -> None:
        if model not in _COMPLEXITIES:
            raise PoseError(
                f"The mediapipe backend cannot run {model}; choose the model lite, full or heavy."
            )
        try:
            import mediapipe

            solution = mediapipe.solutions.pose
        except (ImportError, AttributeError):  # later releases lack `solutions`, and report usage to Google
            raise PoseError(
                "The mediapipe backend needs mediapipe 0.10.21 or older, on Python 3.12 or older. "
                "Run `pip install mediapipe==0.10.18` in a venv of its own, or use the backend litert."
            ) from None
        # MediaPipe would download a missing model to this same place, but check no hash.
        path = Path(mediapipe.__file__).parent / "modules" / "pose_landmark" / f"pose_landmark_{model}.tflite"
        if not path.exists():
            store(path, load_model(path.stem))
        self._pose = solution.Pose(model_complexity=_COMPLEXITIES.index(model), smooth_landmarks=False)
        self._tracks = itertools.count()
        self._person: Track2D | None = None

    def __call__(self, frame: Frame, cut: bool = False) -> Landmarks:
        if cut:
            self._pose.reset()
        rgb = frame.picture.rgb()
        result = self._pose.process(rgb)
        if result.pose_landmarks is None:
            return Landmarks(frame.camera, frame.stamp, frame.picture.size, ())
        detection = _detection(result, rgb)
        if self._person is None or not self._person.is_in(detection, frame.stamp):
            self._person = Track2D(next(self._tracks), detection, frame.stamp)
        self._person.update(detection, frame.stamp)
        return Landmarks(
            frame.camera, frame.stamp, frame.picture.size, (detection.sighting(self._person.number),)
        )


def _detection(result: Any, rgb: Bytes) -> Detection:
    marks = np.array([(mark.x, mark.y, mark.visibility) for mark in result.pose_landmarks.landmark])
    pixels = marks[:, :2] * rgb.shape[1::-1]
    confidence = marks[:, 2] * ((marks[:, :2] >= 0) & (marks[:, :2] <= 1)).all(1)
    metric = np.array([(mark.x, mark.y, mark.z) for mark in result.pose_world_landmarks.landmark])
    hips = pixels[_HIPS].mean(0)
    region = Region(hips, np.array([0, -np.linalg.norm(pixels - hips, axis=1).max()]))
    appearance = describe(rgb, pixels, confidence)
    return Detection(pixels, confidence, metric, appearance, region, presence=1.0, clarity=1.0)

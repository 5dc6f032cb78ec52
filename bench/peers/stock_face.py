"""Stock MediaPipe's face landmarker. Runs in `.venv-mediapipe`: BUNDLE.task OUTPUT.pickle VIDEO..."""

import importlib
import pickle
import sys
from pathlib import Path

import av
import numpy as np

from pose_core.arrays import Floats
from pose_core.face import Face


def shapes_in(bundle: str, video: str) -> Floats:
    """(frames, 52) in the order of `SHAPES`; NaN where it finds no face."""
    mediapipe = importlib.import_module("mediapipe")
    vision = mediapipe.tasks.vision
    options = vision.FaceLandmarkerOptions(
        mediapipe.tasks.BaseOptions(bundle), vision.RunningMode.VIDEO, output_face_blendshapes=True
    )
    found = []
    with vision.FaceLandmarker.create_from_options(options) as tracker, av.open(video) as clip:
        for frame in clip.decode(video=0):
            image = mediapipe.Image(mediapipe.ImageFormat.SRGB, frame.to_ndarray(format="rgb24").copy())
            faces = tracker.detect_for_video(image, round(1000 * frame.time)).face_blendshapes
            weights = {shape.category_name: shape.score for face in faces for shape in face[1:]}
            found.append(Face.of(weights).shapes * (1 if faces else np.nan))
    return np.array(found)


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(pickle.dumps([shapes_in(sys.argv[1], video) for video in sys.argv[3:]]))

"""COCO's 17 keypoints, as heatmap networks such as ViTPose and TransPose give them."""

from pose_core.humanoid import SIDES
from pose_estimation.detection.keypoint_model import KeypointModel

_PAIRS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")

MODEL = KeypointModel(
    keypoints=("nose", *(f"{side}_{part}" for part in _PAIRS for side in SIDES)),
    # No trained weights were at hand to measure, so these are MediaPipe's sizes, with no biases.
    noise={"": 0.018, "hip": 0.028},
)

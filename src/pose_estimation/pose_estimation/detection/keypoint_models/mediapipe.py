"""MediaPipe's 33 pose landmarks. `make bench ARGS=landmarks` measures the `full` network on renders.

The offsets differ from what that prints, so that real footage and the demo's poses agree with them too: the
elbow's is mostly left out, and the wrist's wholly. Rigs disagree by 25 mm on how far forward the hip is, so
that lies nearer to the default avatar's.
"""

from pose_core.landmarks import JOINTS
from pose_estimation.detection.keypoint_model import KeypointModel

MODEL = KeypointModel(
    keypoints=JOINTS,
    noise={"": 0.018, "hip": 0.028, "pinky": 0.035, "index": 0.035, "heel": 0.035, "foot_index": 0.035},
    offsets={
        "shoulder": (0.008, -0.006, 0.018),
        "elbow": (0.003, 0.0, 0.0),
        "hip": (0.015, -0.003, 0.015),
        "knee": (-0.001, 0.0, 0.018),
        "ankle": (0.005, -0.004, 0.005),
    },
    shifts={"shoulder": ("elbow", 0.04), "hip": ("knee", 0.099), "knee": ("ankle", 0.056)},
    depth_biases={
        "trunk": (-0.39, -0.09, 0.0, 0.08),
        "upper_arm": (-0.13, -0.14, -0.06, -0.09),
        "forearm": (-0.21, 0.0, 0.17, 0.04),
        "thigh": (-0.1, 0.07, 0.09, 0.08),
        "shank": (-0.28, 0.06, -0.17, -0.01),
    },
)

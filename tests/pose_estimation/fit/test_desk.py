"""Real webcam close-ups, in which the pose network does not see the hand."""

from itertools import islice

import numpy as np
import pytest

from pose_capture.settings import SourceSettings
from pose_capture.sources import open_source
from pose_core.person import keypoints
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings


@pytest.mark.parametrize(
    ("clip", "hands", "side"), [("hand_over_face", False, "right"), ("hand_on_chin", True, "left")]
)
def test_a_hand_at_the_face_takes_its_arm_there(shared, clip, hands, side):
    find, fusion = make_landmarker(LandmarkSettings(hands=hands)), Fusion(FusionSettings(), hands=hands)
    frames = open_source(str(shared / f"data/everyday/desk/{clip}.mp4"), SourceSettings()).frames()
    raised = 0
    for view in map(find, islice(frames, 40)):
        (pose,), (seen,) = fusion([view]).people, view.people
        assert seen.placed_hands in ((), (side,))
        raised += bool(seen.placed_hands)
        if raised >= 3:
            wrist, row = pose.position(f"{side}Hand"), 15 + (side == "right")
            assert np.linalg.norm(wrist - keypoints(pose)[0][0]) < 0.3
            assert pose.position(f"{side}LowerArm")[2] < wrist[2] - 0.05
            miss = fusion.camera.project(wrist[None])[0] - seen.pixels[row]
            assert np.linalg.norm(miss) < 0.06 * view.size[1]  # the worst frame has 0.053 with no fp16
    assert raised > 20

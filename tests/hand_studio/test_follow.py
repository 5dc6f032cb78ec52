"""The studio's hand follows the live tracker."""

import numpy as np

from hand_studio.animation import Animation, Keyframe
from hand_studio.gestures import GESTURES
from hand_studio.recording.recorder import record
from hand_studio.settings import HandSettings, RecordSettings
from hand_studio.space import rest_pose
from pose_app.hand_feed import HandFeed
from tests.support.ros.hosts import until


def test_the_feed_gives_the_gesture_in_a_video_to_either_hand():
    hand = HandSettings("right")
    victory = Animation(hand, (Keyframe(0, rest_pose(hand).with_values(GESTURES["victory"]).values),))
    record("v", victory, RecordSettings(cameras="8", orbit=0, fps=3), frames=40)
    feed = HandFeed("v.008.mp4")
    with feed.tracking():
        angles = until(lambda: feed(rest_pose(HandSettings("left"))), "a hand", seconds=60).named()
    index, ring = np.degrees([angles["index_pip_flexion"], angles["ring_pip_flexion"]])
    assert index < 30 < 55 < ring

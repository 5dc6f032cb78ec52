from dataclasses import replace

import numpy as np
import pytest

from pose_core.landmarks import Landmarks
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings
from pose_ros.codecs.clouds import decode_cloud, encode_cloud
from pose_ros.codecs.landmarks import LANDMARK, decode_landmarks, encode_keypoints, encode_landmarks
from pose_ros.codecs.messages import BadMessage, header
from pose_ros.codecs.poses import decode_poses, encode_poses
from tests.support.hand_sightings import hand_sighting, playing
from tests.support.ros.probe import TYPES
from tests.support.sightings import ring, sighting, standing

CAMERA, RNG, HEADER = ring(1).cameras[0], np.random.default_rng(0), header(TYPES, 1, "lens")
LEFT, RIGHT = (hand_sighting(CAMERA, playing(side, 0), RNG) for side in ("left", "right"))
ALONE = Landmarks(CAMERA.name, 1, CAMERA.size, (), (RIGHT,))
WHOLE = replace(ALONE, people=(sighting(CAMERA, standing(), RNG, 7),), hands=(replace(LEFT, track=7), RIGHT))


@pytest.mark.parametrize("view", [ALONE, WHOLE])
def test_hands_survive_the_landmarks_topic(view):
    back = decode_landmarks(encode_landmarks(TYPES, view, HEADER), view.camera)
    assert (back.size, len(back.people)) == (view.size, len(view.people))
    for sent, got in zip(view.hands, back.hands, strict=True):
        assert (got.side, got.track, got.confidence) == (sent.side, sent.track, pytest.approx(0.95))
        assert got.pixels == pytest.approx(sent.pixels, abs=1e-3)
        assert got.metric == pytest.approx(sent.metric, abs=1e-6)


def test_part_of_a_hand_is_refused():
    points = encode_landmarks(TYPES, ALONE, HEADER).data.view(LANDMARK)
    with pytest.raises(BadMessage, match="right hand"):
        decode_landmarks(encode_cloud(TYPES, points[:-1], HEADER), "a")


@pytest.mark.parametrize(("view", "joints"), [(ALONE, range(54, 75)), (WHOLE, range(75))])
def test_keypoints_and_bones_include_the_hands(view, joints):
    poses = Fusion(FusionSettings())([view])
    cloud = decode_cloud(encode_keypoints(TYPES, poses, HEADER), ("joint", "z"))
    assert cloud["joint"].tolist() == list(joints)
    assert cloud["z"][-21:] == pytest.approx(poses.hands[-1].keypoints[:, 2], abs=1e-5)
    (back,) = decode_poses(encode_poses(TYPES, poses, HEADER)).people
    assert back.seen[back.bones.index("rightLittleDistal")]

"""From the virtual cameras' pixels to the avatar."""

import numpy as np
import pytest

from avatar_retarget.avatar import load_avatar
from avatar_viz import moves
from bench.virtual import demo_errors, lone_camera

AVATAR = load_avatar()


def test_every_limb_of_the_six_demo_poses_points_true():
    errors = demo_errors(AVATAR, (1280, 720), rate=30)
    assert len(errors) == 6
    assert np.max(list(errors.values())) < 10


def test_one_tilted_camera_measures_a_walk_towards_it():
    path, lean = lone_camera(AVATAR, moves.walk(AVATAR.rest, 2, 0.4), tilt=15, rate=20)
    assert np.linalg.norm(path[-1] - path[8]) == pytest.approx(2, rel=0.2)
    assert lean < 5


def test_one_tilted_camera_measures_a_jump():
    path, lean = lone_camera(AVATAR, moves.jump(AVATAR.rest, 0.3), tilt=15, rate=30)
    assert path[:, 2].max() - path[10, 2] == pytest.approx(0.3, rel=0.2)
    assert lean < 5

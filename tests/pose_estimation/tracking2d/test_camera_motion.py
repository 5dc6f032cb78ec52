"""Cuts and the camera's rotation, in a synthetic room of known shape."""

from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pose_core.cameras.camera import Camera
from pose_core.frame import Frame, RgbPicture, brightness
from pose_core.landmarks import Sighting
from pose_estimation.tracking2d.camera_motion.background import Background
from pose_estimation.tracking2d.camera_motion.cuts import CutDetector
from pose_estimation.tracking2d.camera_motion.estimator import CameraMotionEstimator
from pose_estimation.tracking2d.camera_motion.rotation import bearings, pure_rotation

SIZE = 480, 270
LENS = Camera.ideal("camera", SIZE).matrix
RATE = 30


@cache
def texture(seed):
    random = np.random.default_rng(seed)
    layers = [
        cv2.resize(random.normal(size=(n, n)), (1200, 1200), interpolation=cv2.INTER_CUBIC) for n in (30, 200)
    ]
    return (125 + 22 * sum(layers)).clip(30, 220).astype(np.uint8)


def room(turn=(0, 0, 0), place=(0, 0, 0), zoom=1.0, seed=0):
    """A wall 8 m ahead and a floor 1.4 m below, from a camera that is turned by so many degrees."""
    lens = LENS * [[zoom, 1, 1], [1, zoom, 1], [1, 1, 1]]
    camera = lens @ Rotation.from_rotvec(turn, degrees=True).as_matrix().T
    wall = np.array([[0.025, 0, -15], [0, 0.025, 1.4 - 30], [0, 0, 8]]) - np.outer(place, (0, 0, 1))
    floor = np.array([[0.025, 0, -15], [0, 0, 1.4], [0, -0.025, 8]]) - np.outer(place, (0, 0, 1))
    image = cv2.warpPerspective(texture(seed + 1)[:280], camera @ floor, SIZE, borderValue=125)
    return cv2.warpPerspective(texture(seed), camera @ wall, SIZE, image, borderMode=cv2.BORDER_TRANSPARENT)


still_room = cache(room)


def motions(images, people=(), noise=2.0, **frame):
    cuts, estimator, random = CutDetector(), CameraMotionEstimator(), np.random.default_rng(0)
    found = []
    for index, image in enumerate(images):
        noisy = (
            (image + noise * random.standard_normal(image.shape, np.float32)).clip(0, 255).astype(np.uint8)
        )
        picture = RgbPicture(cv2.cvtColor(noisy, cv2.COLOR_GRAY2RGB))
        change = cuts(brightness(picture))
        found.append(estimator(Frame("camera", index / RATE, picture, **frame), people, change))
    return found


def errors(found, turns):
    """Degrees in each frame."""
    estimates = Rotation.from_matrix([motion.start_from_now for motion in found])
    return np.degrees((estimates.inv() * Rotation.from_rotvec(turns, degrees=True)).magnitude())


def sway(frames, degrees):
    return degrees * np.sin(np.arange(frames)[:, None] * (0.21, 0.13, 0.17))


def pan(frames, degrees_a_frame):
    return np.outer(np.arange(frames), (0, degrees_a_frame, 0))


def with_patch(image, index, left, right):
    """Something slides through these columns."""
    image = image.copy()
    image[:, left:right] = texture(7)[: SIZE[1], 3 * index : 3 * index + right - left]
    return image


@given(st.integers(0, 1000))
def test_a_rotation_is_found_though_a_fifth_of_the_points_are_wrong(seed):
    random = np.random.default_rng(seed)
    rotation, first = Rotation.from_rotvec(random.normal(0, 0.03, 3)), random.uniform(-150, 150, (60, 2))
    rays = rotation.inv().apply(bearings(first, 300.0))
    second = 300 * rays[:, :2] / rays[:, 2:]
    second[:12] += random.normal(0, 30, (12, 2))
    assert pure_rotation(first, second, 300.0)[0] == pytest.approx(rotation.as_matrix(), abs=2e-3)


CLOSE_UP = np.random.default_rng(0).uniform(-1, 1, (33, 3))
STILL = {
    "noise": lambda i: still_room(),
    "a plain wall": lambda i: np.full(SIZE[::-1], 120),
    "a bystander before a plain wall": lambda i: with_patch(np.full(SIZE[::-1], 120), i, 40, 170),
    "flicker": lambda i: still_room() * (0.7 + 0.3 * np.sin(2.0 * i)),
    "a lamp is switched on": lambda i: still_room() * (0.3 if i < 20 else np.linspace(0.7, 1.3, SIZE[0])),
    "a flash": lambda i: still_room() * {20: 9.0, 21: 2.0}.get(i, 1.0),
    "a bus passes": lambda i: with_patch(still_room(), i, 0, min(8 * i, 270)),
    "a person fills the picture": lambda i: with_patch(still_room(), i, 70, 410),
}


@pytest.mark.parametrize("scene", STILL)
def test_a_still_camera_is_exactly_still_and_seldom_needs_optical_flow(scene, monkeypatch):
    flows, find = [], Background.find
    monkeypatch.setattr(Background, "find", lambda *given: flows.append(1) or find(*given))
    person = Sighting(0, (240, 135) + CLOSE_UP[:, :2] * (150, 250), np.ones(33), CLOSE_UP)
    found = motions(map(STILL[scene], range(45)), [person] * ("person" in scene), noise=5.0)
    assert all(np.array_equal(motion.start_from_now, np.eye(3)) for motion in found)
    assert not any(motion.shot or motion.translating for motion in found)
    assert len(flows) <= 10


def test_a_sway_does_not_drift():
    turns = sway(60, 3.0)
    found = motions(map(room, turns))
    assert errors(found, turns).max() < 0.1
    assert not any(motion.shot or motion.translating for motion in found)


def test_a_pan_that_comes_back_closes_its_loop():
    turns = np.vstack([pan(25, 1.0), pan(25, 1.0)[::-1]])
    misses = errors(motions(map(room, turns), focal_length=LENS[0, 0]), turns)
    assert misses.max() < 0.3
    assert misses[-1] < 0.03


def test_a_very_slow_pan_is_not_lost():
    turns = pan(60, 0.015)
    assert errors(motions(map(room, turns)), turns).max() < 0.2


def test_a_fast_pan_is_no_cut():
    turns = np.vstack([pan(3, 0.0), pan(5, 7.0)])
    found = motions(map(room, turns), focal_length=LENS[0, 0])
    assert found[-1].shot == 0
    assert errors(found, turns).max() < 1


@pytest.mark.parametrize("zoom", [0.8, 1.6])
def test_a_pan_reveals_the_focal_length(zoom):
    turns = pan(30, 0.8)
    found = motions(room(turn, zoom=zoom) for turn in turns)
    assert found[-1].focal_length == pytest.approx(zoom * LENS[0, 0], rel=0.05)
    assert errors(found, turns)[-1] < 1.5


@pytest.mark.parametrize("heading", [(1, 0, 0), (0, 0, -1), (0.7, 0, 0.7)])
def test_a_following_camera_is_not_taken_to_pan(heading):
    turns = sway(60, 1.0)
    found = motions(room(turn, np.multiply(heading, 1.2 * i / RATE)) for i, turn in enumerate(turns))
    assert all(motion.translating for motion in found[20:])
    assert errors(found, turns)[20:].max() < 1.5


def test_a_cut_starts_afresh_at_once():
    found = motions([*map(room, pan(10, 0.5)), *[room(seed=3)] * 5])
    assert [motion.shot for motion in found] == [0] * 10 + [1] * 5
    assert np.array_equal(found[-1].start_from_now, np.eye(3))


@pytest.mark.parametrize("shape", [(1, 1), (2, 500), (16, 16), (300, 40)])
def test_pictures_of_any_size_are_taken_and_a_new_size_is_a_cut(shape):
    images = [texture(0)[i : i + shape[0], : shape[1]] for i in range(0, 9, 3)]
    assert motions([*images, room(), *images])[-1].shot == 2

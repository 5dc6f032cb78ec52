"""Optical flow stands in for the network only where it can be trusted, and steadies it elsewhere."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from pose_core.frame import Frame, RgbPicture
from pose_core.landmarks import JOINTS, Sighting
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.optical_flow import OpticalFlowTracker

PIXELS = np.random.default_rng(1).uniform(150, 450, (33, 2))
PERSON = Sighting(5, PIXELS, np.ones(33), np.column_stack([(PIXELS - 300) / 200, np.zeros(33)]))
PICTURE_FROM_CROP = Region(np.array([300.0, 300.0]), np.array([40.0, -200.0])).picture_from_crop(256)
"""Two pixels of the picture to one of the crop."""
WRIST = JOINTS.index("left_wrist")


def texture(seed=0, right=0, down=0):
    noise = np.random.default_rng(seed).integers(0, 256, (20, 20, 3), np.uint8)
    return np.roll(cv2.resize(noise, (600, 600), interpolation=cv2.INTER_CUBIC), (down, right), (0, 1))


def frame(stamp, pixels):
    return Frame("camera", stamp, RgbPicture(pixels))


@pytest.fixture
def flow():
    flow = OpticalFlowTracker()
    flow.settle(PERSON, PICTURE_FROM_CROP, frame(0, texture()))
    return flow


def test_landmarks_follow_a_small_move(flow):
    moved = flow.carry(frame(1 / 30, texture(right=-4, down=3)))
    assert moved.pixels - PIXELS == pytest.approx(np.tile((-4, 3), (33, 1)), abs=0.5)
    assert moved.track == PERSON.track


def test_the_3d_estimate_moves_with_a_limb(flow):
    picture, (x, y) = texture(), PIXELS[WRIST].astype(int)
    picture[y - 30 : y + 30, x - 30 : x + 30] = texture(right=6)[y - 30 : y + 30, x - 30 : x + 30]
    change = flow.carry(frame(1 / 30, picture)).metric - PERSON.metric
    assert change[WRIST] == pytest.approx((0.033, 0, 0), abs=0.01)


@pytest.mark.parametrize(
    ("picture", "seconds"),
    [(texture(down=20), 1 / 30), (texture(2), 1 / 30), (texture(), 0.1), (texture(), -1)],
    ids=["fast", "another scene", "long after", "rewound"],
)
def test_anything_else_is_left_to_the_network(flow, picture, seconds):
    assert flow.carry(frame(seconds, picture)) is None


@pytest.mark.parametrize(("pixels_a_frame", "bridged"), [(0, 2), (6, 1)])
def test_stillness_is_bridged_for_longer_but_never_for_good(flow, pixels_a_frame, bridged):
    carried = [flow.carry(frame(n / 30, texture(right=n * pixels_a_frame))) for n in range(1, 6)]
    assert [sighting is not None for sighting in carried] == [n < bridged for n in range(5)]


def test_a_fast_move_is_found_where_the_velocity_points(flow):
    step = np.array([26, 0])
    flow.carry(frame(1 / 30, texture(right=26)), bridges=())
    flow.settle(replace(PERSON, pixels=PIXELS + step), PICTURE_FROM_CROP, frame(1 / 30, texture(right=26)))
    moved = flow.carry(frame(2 / 30, texture(right=52)), bridges=((0.04, 16),))
    assert np.median(moved.pixels - PIXELS, axis=0) == pytest.approx(2 * step, abs=0.5)


@pytest.mark.parametrize(("off", "kept", "bridges"), [(2, 1, True), (60, 60, False)], ids=["noise", "a leap"])
def test_a_detection_is_steadied_only_where_the_flow_agrees(flow, off, kept, bridges):
    flow.carry(frame(1 / 30, texture()))
    pixels = PIXELS.copy()
    pixels[WRIST, 0] += off
    settled = flow.settle(replace(PERSON, pixels=pixels), PICTURE_FROM_CROP, frame(1 / 30, texture()))
    assert settled.pixels[WRIST] - PIXELS[WRIST] == pytest.approx((kept, 0), abs=0.1)
    assert (flow.carry(frame(2 / 30, texture())) is not None) == bridges

"""Which tiles are searched for small people, and how many."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pose_estimation.tracking2d.tiles import BURST, RATE, TileScheduler

SIZE = 1920, 1080


def noise(seed, size=SIZE):
    return np.random.default_rng(seed).integers(0, 256, size[::-1], np.uint8)


def holds(tile, point, margin):
    return (np.abs(tile[0] - point) <= tile[1] / 2 - margin).all()


def test_the_first_four_frames_cover_a_small_person_anywhere():
    scheduler, image = TileScheduler(SIZE), noise(0)
    tiles = [tile for frame in range(4) for tile in scheduler.due(image, frame / 30, BURST)]
    for point in np.random.default_rng(0).uniform(40, np.subtract(SIZE, 40), (50, 2)):
        assert any(tile[1] < 300 and holds(tile, point, 40) for tile in tiles)


def test_a_scene_that_never_rests_costs_only_the_steady_rate():
    scheduler, images = TileScheduler(SIZE), [noise(0), noise(1)]
    counts = [len(list(scheduler.due(images[step % 2], step / 5, BURST))) for step in range(60)]
    assert max(counts) == BURST
    assert abs(sum(counts[10:]) - 10 * RATE) <= 1


def test_in_a_still_scene_only_what_changes_is_searched_again():
    scheduler, image = TileScheduler(SIZE), noise(0) // 4
    for step in range(5):
        list(scheduler.due(image, step, BURST))
    assert not scheduler.has_changed(image)
    assert not list(scheduler.due(image, 60, BURST))
    image[700:780, 300:330] = 200
    assert scheduler.has_changed(image)
    tiles = list(scheduler.due(image, 61, BURST))
    assert tiles
    assert all(holds(tile, (315, 740), -60) for tile in tiles)


@given(st.integers(1, 900), st.integers(1, 900))
def test_tiles_lie_within_a_picture_of_any_size(width, height):
    for centre, side in TileScheduler((width, height)).due(noise(0, (width, height)), 0, BURST):
        assert (centre - side / 2 >= 0).all() and (centre + side / 2 <= (width + 1e-6, height + 1e-6)).all()

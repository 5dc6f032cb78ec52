"""The motion prior: its windows, its invariances, and what its weights have learned."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pose_estimation.fit.view import View
from pose_estimation.prior.body_points import POINTS, SOLES
from pose_estimation.prior.features import LAGS, features
from pose_estimation.prior.history import SAME_TIME, History, Sample
from pose_estimation.prior.network import WEIGHTS, predict
from tests.support.sightings import exercising, film, ring, standing

CAMERA = ring(2).cameras[1]
DOWN = CAMERA.rotation[:, 1]


def samples_of(motion, seconds=1.2, rate=30):
    views = [View.of(each.people[0], CAMERA, each.stamp) for each in film(CAMERA, motion, seconds, rate)]
    return [view.sample(view.confidence, DOWN) for view in views]


def last_window(samples):
    history = History()
    for sample in samples:
        history.add([sample])
    return history.windows(samples[-1:])


@given(st.lists(st.floats(0.004, 0.3), min_size=1, max_size=60))
def test_a_window_is_interpolated_at_any_frame_times_and_holds_no_future(gaps):
    stamps = np.cumsum(gaps)
    ramp = [np.tile([stamp, 0, 1, 0.9], (len(POINTS), 1)) for stamp in stamps]
    window = last_window(
        [Sample("a", s, p, np.zeros(3), DOWN, False) for s, p in zip(stamps, ramp, strict=True)]
    )
    present, times = window.confidence[0, :, 0] > 0, stamps[-1] + LAGS
    assert present.tolist() == [stamps[0] <= time + SAME_TIME and time <= stamps[-1] for time in times]
    assert window.rays[0, present, 0, 0] == pytest.approx(times[present], abs=SAME_TIME + 1e-6)


@pytest.mark.parametrize("count", [3, 5, 9, 17])
def test_a_window_is_the_same_with_stamps_since_1970(count):
    samples = samples_of(exercising)[:count]
    for epoch in 1.7e9 + np.arange(10) / 7:
        later = [replace(sample, stamp=sample.stamp + epoch) for sample in samples]
        assert last_window(later).confidence == pytest.approx(last_window(samples).confidence)


def test_nothing_is_interpolated_over_a_gap():
    samples = samples_of(exercising)
    window = last_window(samples[:8] + samples[-3:])
    assert window.confidence[0].any(1).tolist() == [lag in (0, -1 / 15, -1) for lag in LAGS]


@given(st.integers(0, 2**31))
def test_the_inputs_are_the_same_however_the_frame_of_the_rays_is_turned(seed):
    window, turn = last_window(samples_of(exercising, 0.3)), Rotation.random(None, seed).as_matrix()
    turned = replace(
        window, rays=window.rays @ turn, directions=window.directions @ turn, down=window.down @ turn
    )
    np.testing.assert_allclose(features(turned)[0], features(window)[0], atol=1e-4)


def test_what_is_unseen_changes_nothing():
    window = last_window(samples_of(exercising))
    window.confidence[..., -4:] = 0
    rays = window.rays.copy()
    rays[:, :, -4:] += 0.1
    np.testing.assert_allclose(features(replace(window, rays=rays))[0], features(window)[0], atol=1e-3)


def test_it_knows_gravity_and_which_foot_bears_the_weight():
    prediction = predict(last_window(samples_of(exercising)))
    up = prediction.vectors[0, -2] @ prediction.axes[0]
    assert np.degrees(np.arccos(up[2] / np.linalg.norm(up))) < 8
    assert (prediction.resting[0, SOLES] > 0).tolist() == [False, True, False, True]
    assert (prediction.touching[0, SOLES.stop :] < 0).all() and prediction.upright[0] > 2


def test_it_is_less_sure_of_an_arm_that_it_cannot_see():
    seen = last_window(samples_of(lambda _: standing()))
    arm = [POINTS.index(name) for name in ("left_elbow", "left_wrist")]
    hidden = replace(seen, confidence=seen.confidence * ~np.isin(np.arange(len(POINTS)), arm))
    assert (predict(hidden).deviations / predict(seen).deviations)[0, :, 0].max() > 2


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 5e6

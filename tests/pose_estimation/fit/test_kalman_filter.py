"""The Kalman filter's block arithmetic, against the textbook's."""

import numpy as np
import pytest

from pose_estimation.fit.kalman_filter import KalmanFilter, invert, speed_variance


def positive_definite(count, seed):
    rows = np.random.default_rng(seed).normal(size=(2 * count, count))
    return rows.T @ rows


@pytest.mark.parametrize("count", [1, 40, 41, 63])
def test_the_inverse_holds_where_scales_differ_widely(count):
    scales = np.outer(*[np.geomspace(1, 1e5, count)] * 2)
    matrix = positive_definite(count, 0)
    np.testing.assert_allclose(invert(matrix * scales) * scales, np.linalg.inv(matrix), atol=1e-10)


def test_it_is_the_textbook_filter_also_where_some_coordinates_have_no_speed():
    noise, coasting, seconds, drift = np.array([2.0, 0, 1, 0, 0]), 0.3, 0.04, 0.1
    count, kept, eye = len(noise), np.exp(-seconds / coasting), np.eye(len(noise))
    kalman = KalmanFilter(np.zeros(count), positive_definite(count, 0), noise, coasting)
    state = np.zeros(2 * count)
    covariance = np.diag(np.append(0 * noise, noise**2 * coasting / 2))
    covariance[:count, :count] = kalman.covariance
    transition = np.kron([(1, coasting * (1 - kept)), (0, kept)], eye)
    for seed in range(1, 6):
        information, measured = positive_definite(count, seed), np.random.default_rng(seed).normal(size=count)
        gained = np.diag(speed_variance(noise, state[count:]) * seconds)
        state, covariance = transition @ state, transition @ covariance @ transition.T
        covariance += np.kron([(seconds**2 / 3, seconds / 2), (seconds / 2, 1)], gained)
        covariance[:count, :count] += drift**2 * seconds * eye
        gain = covariance[:, :count] @ np.linalg.inv(covariance[:count, :count] + np.linalg.inv(information))
        state, covariance = state + gain @ (measured - state[:count]), covariance - gain @ covariance[:count]

        kalman.predict(seconds, drift)
        equations = kalman.prior(measured)
        hessian = equations.hessian + information
        kalman.correct(measured + np.linalg.solve(hessian, equations.rhs), hessian)
        assert np.append(kalman.x, kalman.speeds) == pytest.approx(state)
        assert kalman.covariance == pytest.approx(covariance[:count, :count])

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from pose_core.geometry import quaternions

rotations = st.integers(0, 2**32 - 1).map(
    lambda seed: Rotation.from_quat(np.random.default_rng(seed).normal(size=(5, 4)))
)


def assert_same(q, rotation):
    np.testing.assert_allclose(quaternions.to_matrix(q), rotation.as_matrix(), atol=1e-8)


@given(rotations, rotations)
def test_products_and_conversions_agree_with_scipy(a, b):
    assert_same(quaternions.multiply(a.as_quat(), quaternions.inverse(b.as_quat())), a * b.inv())
    assert_same(quaternions.from_matrix(a.as_matrix()), a)
    assert_same(quaternions.from_vector(a.as_rotvec()), a)
    np.testing.assert_allclose(quaternions.to_vector(a.as_quat()), a.as_rotvec(), atol=1e-8)


@given(rotations, st.floats(0, 1))
def test_slerp_agrees_with_scipy(ends, fraction):
    assert_same(quaternions.slerp(*ends.as_quat()[:2], fraction), Slerp([0, 1], ends[:2])(fraction))


@given(rotations, rotations)
def test_between_turns_one_direction_into_the_other(a, b):
    start, end = a.apply((2, 0, 0)), b.apply((0, 1, 0))
    np.testing.assert_allclose(quaternions.rotate(quaternions.between(start, end), start), 2 * end, atol=1e-6)


def test_long_arrays_give_what_their_rows_give():
    a, b = quaternions.from_vector(np.random.default_rng(0).normal(size=(2, 400, 2, 3)))
    for first, second in ((a, b), (a[0, 0], b), (a, b[0, 0]), (a[:, :1], b)):
        rows = list(map(quaternions.multiply, *np.broadcast_arrays(first, second)))
        assert np.allclose(quaternions.multiply(first, second), rows)
    assert np.allclose(quaternions.to_matrix(a), list(map(quaternions.to_matrix, a)))

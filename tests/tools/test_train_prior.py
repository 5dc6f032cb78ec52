"""The training examples are seeded, and the shipped weights fit them."""

import numpy as np
import pytest
from train_prior.examples import Motions, examples
from train_prior.postures import POSTURES
from train_prior.scripted import scripted_clips

from pose_estimation.prior.body_points import PARTS, RADII, SEGMENTS, points
from pose_estimation.prior.network import forward


@pytest.fixture(scope="module")
def clips():
    return list(scripted_clips(len(POSTURES), np.random.default_rng(99), moves=1))


def test_every_scripted_posture_rests_on_the_parts_that_it_names(clips):
    for (name, posture), clip in zip(POSTURES.items(), clips, strict=True):
        gaps = clip.positions[0, PARTS, 2] - RADII
        assert np.abs(gaps[np.isin(PARTS, points(*posture.resting.split()))]).max() < 0.06, name


def test_examples_repeat_with_their_seed_and_the_weights_predict_their_slopes(clips):
    motions = Motions.of(clips, np.ones(sum(len(clip.positions) for clip in clips)))
    (inputs, targets), (again, _) = (examples(motions, 500, np.random.default_rng(1)) for _ in range(2))
    np.testing.assert_array_equal(inputs, again)
    upright, slopes = targets[:, -1] > 0, slice(2, 3 * len(SEGMENTS), 3)
    errors = (forward(inputs.astype(np.float32))[:, slopes] - targets[:, slopes])[upright]
    assert np.abs(errors).mean() < 0.4 * np.abs(targets[:, slopes].astype(float)).mean()

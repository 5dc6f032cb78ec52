"""`--smooth`, on landmarks made from a known skeleton."""

from dataclasses import replace

import numpy as np
import pytest

from pose_core.angles import joint_angles
from pose_core.person import keypoints
from pose_estimation import smoothing
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings
from tests.support.sightings import altered, error, exchange, exercising, film, merged, ring, standing

RIG = ring(2)


def filmed(motion, seconds):
    return [film(camera, motion, seconds) for camera in RIG.cameras]


def errors(take, motion=exercising):
    return np.array([error(poses.people[0], motion(poses.stamp)) for poses in take if poses.people])


def joints(take):
    return np.array([keypoints(poses.people[0])[0] for poses in take])


def test_it_is_nearer_the_truth_and_steadier_from_the_first_frame(fuse):
    clips = filmed(exercising, 2)
    live, smooth = fuse(RIG, *clips), fuse(RIG, *clips, smooth=True)
    assert [poses.stamp for poses in smooth] == [poses.stamp for poses in live]
    assert errors(smooth).mean() < 0.8 * errors(live).mean()
    assert errors(smooth).max() < 0.012
    shake = [np.abs(np.diff(joints(take), 3, axis=0)).mean() for take in (smooth, live)]
    assert shake[0] < shake[1] / 2
    assert np.ptp([poses.people[0].translations[1:] for poses in smooth], axis=0).max() < 1e-4


def test_a_clip_of_many_blocks_has_no_seams(fuse, monkeypatch):
    clips = filmed(exercising, 4)
    whole = fuse(RIG, *clips, smooth=True)
    monkeypatch.setattr(smoothing, "BLOCK", 30)
    monkeypatch.setattr(smoothing, "OVERLAP", 15)
    pieces = fuse(RIG, *clips, smooth=True)
    apart = joints(pieces) - joints(whole)
    assert 0 < np.linalg.norm(apart, axis=2).mean() < 0.004
    assert np.abs(np.diff(apart, axis=0)).max() < 0.004
    assert np.ptp([poses.people[0].translations[1:] for poses in pieces], axis=0).max() < 1e-4


def test_nothing_is_made_up_while_the_person_is_away_nor_carried_over_the_gap(fuse):
    def motion(time):
        return None if 1 <= time < 1.6 else standing(y=-0.5 if time < 1 else 0.5)

    take = fuse(RIG, *filmed(motion, 2.6), smooth=True)
    assert [bool(poses.people) for poses in take] == [motion(poses.stamp) is not None for poses in take]
    assert errors(take, motion).max() < 0.012


def test_exchanged_sides_and_unequal_rates(fuse):
    a, b = RIG.cameras
    tangled = altered(film(b, exercising, 1.95, rate=25, start=0.013), exchange, 0.7, 1.2)
    assert errors(fuse(RIG, film(a, exercising, 2), tangled, smooth=True)).max() < 0.015


def test_each_of_two_people_is_fitted_by_themselves(fuse):
    motions = (lambda time: exercising(time, y=-0.7), lambda time: standing(y=0.7, size=-0.1, z=0.81))
    clips = [
        [replace(a, people=(*a.people, replace(b.people[0], track=1))) for a, b in zip(*pair, strict=True)]
        for pair in zip(*(filmed(motion, 1.5) for motion in motions), strict=True)
    ]
    for poses in fuse(RIG, *clips, smooth=True, people=2):
        people = sorted(poses.people, key=lambda pose: pose.translations[0, 1])
        assert max(error(pose, m(poses.stamp)) for pose, m in zip(people, motions, strict=True)) < 0.015


def test_a_lone_camera_knows_its_place_from_the_first_frame(fuse):
    take = fuse(None, film(ring(1, span=0).cameras[0], lambda time: standing(), 2), smooth=True)
    assert np.ptp(joints(take), axis=0).mean() < 0.015
    assert abs(joints(take)[:, 27:29, 2].mean() - 0.085) < 0.02


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_the_shortest_clips(fuse, frames):
    take = fuse(RIG, *filmed(exercising, frames / 30), smooth=True)
    assert len(take) == frames
    assert errors(take).max() < 0.02


def test_a_straight_knee_does_not_bend_backwards(fuse):
    take = fuse(RIG, *filmed(lambda time: standing(left_knee_flexion=-0.3), 1), smooth=True)
    assert all(-1e-12 < joint_angles(poses.people[0])["left_knee_flexion"] < 0.05 for poses in take)


def test_a_long_take_comes_out_in_blocks_that_join_with_no_seam(fuse, monkeypatch):
    clips = filmed(exercising, 4)
    whole = fuse(RIG, *clips, smooth=True)
    monkeypatch.setattr(smoothing, "BLOCK", 35)
    monkeypatch.setattr(smoothing, "OVERLAP", 30)
    fusion = Fusion(FusionSettings(), RIG)
    blocks = fuse_clips(fusion, merged(*clips), smooth=True)
    first = next(blocks)
    assert fusion.fits[0].stamp < 2.2, "the rest of the take was read, and so held in memory"
    apart = joints([first, *blocks]) - joints(whole)
    assert np.abs(apart).max() < 0.01 and np.abs(np.diff(apart, 2, axis=0)).max() < 0.003

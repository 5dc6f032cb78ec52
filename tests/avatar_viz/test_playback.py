"""The viewer's sense of time, and its camera. Nothing is drawn here."""

from dataclasses import replace

import numpy as np
import pytest

from avatar_retarget.motion_files.bvh_reader import read_bvh
from avatar_viz.display import playback as notices
from avatar_viz.display.orbit import OrbitCamera
from avatar_viz.display.playback import Playback
from pose_core.pose import Poses

EPOCH = 1.8e9


@pytest.fixture
def at(avatar):
    """Somebody standing `x` metres ahead of the origin."""

    def pose(x, person=0):
        translations = avatar.rest.translations.copy()
        translations[0, 0] = x
        return replace(avatar.rest, person=person, translations=translations)

    return pose


def step(playback, now, *people):
    playback.add(Poses(now, people))
    return {pose.person: pose.translations[0, 0] for pose in playback.people(now)}


def test_poses_drawn_at_their_own_stamps_are_shown_exactly(at):
    playback = Playback()
    for stamp in (0.0, 0.03, 0.04, 0.2, 1.5, 1.53):
        assert step(playback, stamp, at(stamp)) == {0: stamp}
    assert (playback.notice, playback.delay) == ("", 0)


@pytest.mark.parametrize("age", [0.0, 86400.0])
def test_slow_uneven_poses_become_steady_motion(at, age):
    random = np.random.default_rng(0)
    stamps = np.arange(0, 4, 1 / 15)
    pending = list(zip(stamps + 0.05 + random.uniform(0, 0.02, len(stamps)), stamps, strict=True))
    playback, shown = Playback(), []
    for now in np.arange(0.1, 4, 1 / 60):
        while pending and pending[0][0] <= now:
            stamp = pending.pop(0)[1]
            playback.add(Poses(EPOCH - age + stamp, (at(stamp),)))
        shown.append(playback.people(EPOCH + now)[0].translations[0, 0])
    speeds = np.diff(shown[60:]) * 60
    assert speeds.min() > 0.3 and speeds.max() < 1.7 and speeds.std() < 0.2
    assert now - shown[-1] < 0.14
    assert playback.rate == pytest.approx(15, abs=0.1)
    assert playback.delay - age == pytest.approx(0.068, abs=0.012)


@pytest.mark.parametrize("person", [0, 5])
def test_a_lost_person_is_held_and_glides_back(at, person):
    playback = Playback()
    assert step(playback, 0.0) == {}
    assert playback.notice == notices.WAITING
    step(playback, 0.1, at(1))
    for now in np.arange(0.2, 3, 0.1):
        assert step(playback, now) == {0: 1}
        assert playback.notice == notices.LOST
    shown = [step(playback, now, at(2, person)) for now in np.arange(3, 3.5, 1 / 30)]
    assert all(list(people) == [person] for people in shown)
    path = [1] + [people[person] for people in shown]
    assert 0 <= np.diff(path).min() <= np.diff(path).max() < 0.2
    assert (path[-1], playback.notice) == (2, "")


def test_silence_is_reported_and_tracking_resumes(at):
    playback = Playback()
    step(playback, 0.0, at(1))
    assert playback.people(5.0)[0].translations[0, 0] == 1
    assert (playback.notice, playback.rate) == (notices.STOPPED, 0)
    step(playback, 6.0, at(2))
    assert (step(playback, 6.4, at(2)), playback.notice) == ({0: 2}, "")


def test_a_recording_that_loops_plays_on(at):
    playback = Playback()
    for now, stamp in enumerate((5.0, 5.1, 5.2, 0.0, 0.1)):
        playback.add(Poses(stamp, (at(stamp),)))
        assert playback.people(EPOCH + now / 10)[0].translations[0, 0] == pytest.approx(stamp, abs=1e-3)


def test_one_of_two_who_leaves_is_dropped_after_a_moment(at):
    playback = Playback()
    assert step(playback, 0.0, at(1), at(2, 1)) == {0: 1, 1: 2}
    assert step(playback, 0.1, at(1)) == {0: 1, 1: 2}
    assert step(playback, 1.5, at(1)) == {0: 1}


def heights_in_picture(orbit, pose, *bones):
    """From 0 at the top to 1 at the bottom."""
    return orbit.camera((1280, 720)).project(np.array([pose.position(bone) for bone in bones]))[:, 1] / 720


def test_the_camera_ignores_a_sway_and_follows_a_walk(at):
    orbit = OrbitCamera(1.6)
    orbit.follow([at(0)], 0)
    first = orbit.shot
    orbit.follow([at(0.2)], 0.5)
    assert np.array_equal(orbit.shot, first)
    for now in np.arange(0.5, 6, 1 / 30):
        walker = at(-min(now, 4))
        orbit.follow([walker], now)
        head, foot = heights_in_picture(orbit, walker, "head", "leftFoot")
        assert 0.1 < head < foot < 0.97
    assert orbit.shot[0] == pytest.approx(-4, abs=0.5)


def test_the_camera_closes_in_when_the_legs_stay_out_of_view(at):
    standing = at(0)
    seated = replace(standing, seen=np.array(["Leg" not in bone for bone in standing.bones]))
    orbit = OrbitCamera(1.6)
    orbit.follow([standing], 0)
    for now in np.arange(0, 4, 1 / 30):
        orbit.follow([seated], now)
        head, knee = heights_in_picture(orbit, seated, "head", "leftLowerLeg")
        assert now > 0.9 or knee < 0.8
    assert 0.2 < head < 0.5 and knee > 1


def test_two_people_one_behind_the_other_are_seen_from_the_side(at):
    orbit, people = OrbitCamera(1.6), [at(0), at(1.5, person=1)]
    orbit.follow(people[:1], 0)
    orbit.follow(people, 0.1)
    columns = orbit.camera((1280, 720)).project(np.array([pose.position("head") for pose in people]))[:, 0]
    assert np.ptp(columns) > 200 and columns.min() > 100 and columns.max() < 1180


def test_somebody_on_the_floor_is_whole_in_the_picture(shared):
    people = next(read_bvh(shared / "data/motion-corpus/bvh/push-up-cc0.bvh").poses()).people
    orbit = OrbitCamera(1.55)
    orbit.follow(people, 0.0)
    pixels = orbit.camera((640, 360)).project(people[0].world_from_bone[:, :3, 3])
    assert (pixels > 20).all() and (pixels < (620, 340)).all()

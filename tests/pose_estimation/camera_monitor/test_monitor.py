"""Cameras that are late, mirrored, moved or wrongly scaled, told from the person alone."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pose_core.rig import Rig
from pose_estimation.camera_monitor.monitor import ViewHealth
from tests.support.sightings import altered, error, exercising, film, mirror, ring, standing


def final_error(take, delay=0.0):
    return np.mean([error(poses.people[0], exercising(poses.stamp - delay)) for poses in take[-20:]])


def knocked(camera, degrees=5):
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_euler("xy", (degrees, degrees), degrees=True).as_matrix()
    return replace(camera, world_from_camera=camera.world_from_camera @ turn)


@pytest.mark.parametrize("motion", [exercising, lambda _: standing()], ids=["moving", "still"])
def test_sound_cameras_are_left_alone(fuse, caplog, motion):
    fuse(ring(3), *(film(camera, motion, 5) for camera in ring(3).cameras))
    assert set(fuse.fusion.health.values()) == {ViewHealth()}
    assert not caplog.records


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("delay", [0.12, -0.12, 0.3])
def test_a_constant_delay_is_found_corrected_and_reported(fuse, caplog, live, delay):
    a, b = ring(2).cameras
    take = fuse(ring(2), film(a, exercising, 6), film(b, lambda t: exercising(t - delay), 6), live=live)
    assert fuse.fusion.health["cam1"] == ViewHealth(pytest.approx(delay, abs=0.015))
    assert "cam1 runs" in caplog.text and ("behind" if delay > 0 else "ahead of") in caplog.text
    assert final_error(take[:-12]) < 0.025


def test_a_camera_that_begins_alone_has_the_size_that_both_show_later(fuse):
    def small(time):
        return exercising(time, size=np.log(0.88), z=0.79)

    a, b = ring(2).cameras
    take = fuse(ring(2), film(a, small, 5, rate=15), film(b, small, 3, rate=15, start=2))
    assert {pose.person for poses in take for pose in poses.people} == {0}
    assert np.mean([error(poses.people[0], small(poses.stamp)) for poses in take[5:28]]) < 0.06


def test_views_that_arrive_late_with_true_stamps_are_waited_for(fuse):
    a, b = (film(camera, exercising, 3) for camera in ring(2).cameras)
    take = fuse(ring(2), a[6:], b[:-6], live=True)
    assert np.diff([poses.stamp for poses in take]).min() >= 0
    assert final_error(take) < 0.025


@pytest.mark.parametrize(("count", "which"), [(2, 0), (2, 1), (3, 1)])
def test_another_view_reveals_a_mirrored_camera(fuse, caplog, count, which):
    clips = [film(camera, exercising, 2) for camera in ring(count).cameras]
    clips[which] = altered(clips[which], mirror)
    take = fuse(ring(count), *clips)
    assert [health.mirrored for health in fuse.fusion.health.values()] == [i == which for i in range(count)]
    assert f"cam{which} shows a mirror image" in caplog.text
    assert final_error(take) < 0.025


@pytest.mark.parametrize(("count", "which"), [(2, 0), (2, 1), (4, 2)])
def test_a_bumped_camera_is_left_out_and_reported(fuse, caplog, count, which):
    rig = ring(count)
    clips = [film(camera, exercising, 5) for camera in rig.cameras]
    clips[which][45:] = film(knocked(rig.cameras[which]), exercising, 5)[45:]
    take = fuse(rig, *clips, live=True)
    assert [health.bumped for health in fuse.fusion.health.values()] == [i == which for i in range(count)]
    assert f"cam{which} disagrees" in caplog.text
    assert final_error(take) < (0.025 if count > 2 else 0.1)


def test_sparse_views_at_other_times_blame_no_camera(fuse, caplog):
    def bouncing(time):
        return exercising(time, z=1.1 + 0.25 * np.sin(2 * np.pi * 3 * time + 1.5))

    a, b = ring(2).cameras
    fuse(ring(2), film(a, bouncing, 9, rate=3), film(b, bouncing, 9, rate=3, start=1 / 6), live=True)
    assert "disagrees" not in caplog.text


def test_a_camera_that_is_put_back_is_used_again(fuse, caplog):
    clips = [film(camera, exercising, 7) for camera in ring(3).cameras]
    clips[0][:90] = film(knocked(ring(3).cameras[0]), exercising, 3)
    fuse(ring(3), *clips, live=True)
    assert "cam0 disagrees" in caplog.text
    assert not fuse.fusion.health["cam0"].bumped


def test_three_bad_views_of_sixteen_are_found(fuse):
    rig, bad = ring(16, span=5.9), {0, 5, 6}
    clips = [film(knocked(c, 7) if i in bad else c, exercising, 1.5) for i, c in enumerate(rig.cameras)]
    take = fuse(rig, *clips)
    assert {i for i, health in enumerate(fuse.fusion.health.values()) if health.bumped} == bad
    assert final_error(take) < 0.02


@pytest.mark.parametrize(
    ("scale", "height", "warns"),
    [(1, 0, False), (1, 1.72, False), (1 / 0.94, 1.72, True), (1.25, 0, True), (0.8, 0, True)],
)
def test_the_persons_height_reveals_a_wrong_scale(fuse, caplog, scale, height, warns):
    factors = np.ones((4, 4))
    factors[:3, 3] = scale
    rig = Rig(tuple(replace(c, world_from_camera=c.world_from_camera * factors) for c in ring(2).cameras))
    fuse(rig, *(film(camera, exercising, 1.5) for camera in ring(2).cameras), height=height)
    assert ("--tag-size" in caplog.text) == warns

"""The fitted skeleton, projected back, lies on the person in each camera's own image."""

from dataclasses import replace

import numpy as np
import pytest

from pose_core.cameras.camera import Camera, look_at
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import rigid
from pose_core.landmarks import CameraMotion, Landmarks
from pose_core.person import keypoints
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.reprojection import Projection, projections
from pose_estimation.settings import FusionSettings
from tests.support.sightings import LIMB_JOINTS, exercising, mirror, ring, sighting, true_joints

SIZE = (1280, 720)
FRONT = look_at((3.2, 0.4, 1.6), (0, 0.5, 0.9))


def turned(*degrees):
    return FRONT @ rigid(quaternions.to_matrix(quaternions.from_vector(np.radians(degrees))))


SHOTS = {
    "long lens": (55, {}, lambda _: (FRONT, 0)),
    "rolled": (80, {}, lambda _: (turned(0, 0, 15), 0)),
    "upside down": (80, {"rotate": 180}, lambda _: (turned(0, 0, 180), 0)),
    "panning": (70, {}, lambda time: (turned(0, -20 * time, 0), 0)),
    "panning in a mirror": (70, {"mirror": "cam"}, lambda time: (turned(0, -20 * time, 0), 0)),
    "cut": (70, {}, lambda time: (FRONT, 0) if time < 0.5 else (look_at((1, -4, 1), (0.5, 0, 0.9)), 1)),
}


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("shot", SHOTS)
def test_a_lone_camera(shot, smooth):
    (fov, settings, aim), rng, views, truths = SHOTS[shot], np.random.default_rng(0), [], []
    for time in np.arange(15) / 15:
        place, cuts = aim(time)
        camera, x = (
            replace(Camera.ideal("cam", SIZE, np.radians(fov)), world_from_camera=place),
            exercising(time),
        )
        person, truth = sighting(camera, x, rng), camera.project(true_joints(x))
        turn = np.eye(3) if cuts else aim(0)[0][:3, :3].T @ camera.rotation
        if "mirror" in settings:
            person, truth = mirror(person), truth * (-1, 1) + (SIZE[0] - 1, 0)
            turn = np.diag((-1, 1, 1)) @ turn @ np.diag((-1, 1, 1))
        views.append(Landmarks("cam", time, SIZE, (person,), camera_motion=CameraMotion(cuts, turn)))
        truths.append(truth)
    fusion = Fusion(FusionSettings(**{"rotate": 0} | settings))
    for poses, view, truth in zip(fuse_clips(fusion, views, smooth), views, truths, strict=True):
        (pose,) = poses.people
        pixels = projections(fusion, view, pose)[0](keypoints(pose)[0][LIMB_JOINTS])
        assert np.linalg.norm(pixels - truth, axis=1).mean() < 0.02 * np.ptp(truth, axis=0).max()


def test_a_camera_on_a_robot_is_where_each_image_says():
    fusion = Fusion(FusionSettings(), ring(1))
    camera = replace(ring(1).cameras[0], world_from_camera=turned(0, 10, 0))
    person = sighting(camera, exercising(0), np.random.default_rng(0))
    view = Landmarks(camera.name, 0, SIZE, (person,), world_from_camera=camera.world_from_camera)
    (pose,) = fusion([view]).people
    pixels = projections(fusion, view, pose)[0](keypoints(pose)[0][LIMB_JOINTS])
    assert np.linalg.norm(pixels - camera.project(true_joints(exercising(0))), axis=1).mean() < 8


def test_points_behind_the_camera_or_folded_back_by_the_lens_have_no_pixel():
    lens = replace(Camera.ideal("cam", SIZE), distortions=np.array([-0.33, 0, 0, 0, 0]))
    points = np.array([(0.5, 0.2, 1), (0.1, 0.1, -2), (0, 0, 0), (1.6, 0, 1)])
    assert 0 < lens.project(points)[3, 0] < SIZE[0]
    pixels = Projection(lens, np.eye(4), mirrored=False)(points)
    assert pixels[0] == pytest.approx(lens.project(points)[0])
    assert np.isnan(pixels[1:]).all()

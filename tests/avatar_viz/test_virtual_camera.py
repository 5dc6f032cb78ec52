"""What a virtual camera films lies where its `Camera` says."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pupil_apriltags
import pytest

from avatar_viz.demo_scene import TAG_SIZE, demo_cameras, demo_rig, demo_tags
from avatar_viz.simulation.placard import Placard
from avatar_viz.virtual_camera import Flaws, VirtualCamera
from pose_core.cameras.camera import Camera, look_at
from pose_core.frame import JpegPicture
from pose_core.pose import Poses

NOBODY = Poses(0.0, ())
LOPSIDED = Camera(
    "odd",
    (481, 359),
    np.array([[400, 0, 251.3], [0, 415, 170.6], [0, 0, 1]]),
    world_from_camera=look_at((2.6, 1.0, 1.7), (0, 0, 0.9)),
)


def film(avatar, camera, poses=NOBODY, **options):
    with closing(VirtualCamera(avatar, camera, **options)) as virtual:
        return virtual.film(poses).picture.rgb().astype(float)


def facing(camera, local, size, image):
    """A placard square to the camera, at a point in its axes."""
    camera_from_placard = np.diag([1.0, -1, -1, 1])
    camera_from_placard[:3, 3] = local
    return Placard(image, camera.world_from_camera @ camera_from_placard, (size, size))


@pytest.mark.parametrize("distortions", [(0, 0, 0, 0, 0), (-0.33, 0.12, 0.002, -0.001, 0)])
def test_spots_appear_where_the_camera_projects_them(avatar, distortions):
    camera = replace(LOPSIDED, distortions=np.array(distortions, float))
    places = [(x, y, 1) for x in (-0.58, 0.013, 0.54) for y in (-0.38, 0.021, 0.41)]
    spot = np.pad(np.full((1, 1), 255, np.uint8), 2)
    placards = [facing(camera, place, 0.07, spot) for place in places]
    picture = film(avatar, camera, placards=placards)[..., 0]
    for truth in camera.project(np.array([placard.world_from_placard[:3, 3] for placard in placards])):
        x, y = np.rint(truth).astype(int) - 6
        moments = cv2.moments(picture[y : y + 13, x : x + 13])
        centre = x + moments["m10"] / moments["m00"], y + moments["m01"] / moments["m00"]
        assert centre == pytest.approx(truth, abs=0.05)


def test_the_figure_fills_the_outline_of_its_projected_surface(avatar, demo):
    pose = demo.pose_at(demo.marks["superman"])
    green = np.array([[(0, 255, 0)]], np.uint8)
    picture = film(avatar, LOPSIDED, Poses(0, (pose,)), placards=[facing(LOPSIDED, (0, 0, 6), 20, green)])
    drawn = picture[..., 0] + picture[..., 2] > 20  # shadows darken the green, but add no other colour

    truth, start = np.zeros((359 * 8, 481 * 8), np.uint8), 0
    corners = np.rint((LOPSIDED.project(avatar.surface(pose)) + 0.5) * 8 - 0.5).astype(np.int32)
    for mesh in avatar.meshes:
        for triangle in corners[start + mesh.triangles]:
            cv2.fillConvexPoly(truth, triangle, 255)
        start += len(mesh.positions)
    cover = cv2.resize(truth, LOPSIDED.size, interpolation=cv2.INTER_AREA) / 255
    assert drawn[cover == 1].mean() > 0.995
    assert not drawn[cv2.dilate(cover, np.ones((3, 3))) == 0].any()


def test_a_placard_hides_whoever_is_behind_it(avatar):
    screen = facing(LOPSIDED, (0, 0, 1), 0.3, np.full((1, 1), 200, np.uint8))
    picture = film(avatar, LOPSIDED, Poses(0, (avatar.rest,)), placards=[screen])
    assert np.all(picture[140:200, 220:280] == 200)


def test_flaws_have_their_size_and_repeat_with_the_seed(avatar):
    clean = film(avatar, LOPSIDED, placards=demo_tags())
    noisy, again = (
        film(avatar, LOPSIDED, placards=demo_tags(), flaws=Flaws(noise=4, seed=3)) for _ in range(2)
    )
    assert np.array_equal(noisy, again)
    assert (noisy - clean).std() == pytest.approx(4, rel=0.05)
    with closing(VirtualCamera(avatar, LOPSIDED, demo_tags(), Flaws(blur=2, jpeg=95))) as virtual:
        frame = virtual.film(Poses(7.5, ()))
    assert (frame.camera, frame.stamp, type(frame.picture)) == ("odd", 7.5, JpegPicture)
    assert np.abs(frame.picture.rgb() - cv2.GaussianBlur(clean, (0, 0), 2)).max() < 10


def test_the_demo_cameras_see_the_whole_performer(avatar, demo):
    points = np.concatenate([avatar.surface(demo.pose_at(t))[::20] for t in np.arange(0, demo.duration, 0.5)])
    for camera in demo_rig().cameras:
        pixels = camera.project(points)
        assert np.all((pixels > 10) & (pixels < np.subtract(camera.size, 10)))


@pytest.fixture(scope="module")
def detector():
    detector = pupil_apriltags.Detector(quad_decimate=1)
    yield detector
    detector.tag_families.clear()  # its destructor would free them too early


def test_cameras_in_threads_of_their_own_show_all_tags_in_place(avatar, demo, detector):
    poses = Poses(0, (demo.pose_at(0),))

    def shoot(virtual):
        with closing(virtual):
            return [virtual.film(poses) for _ in range(3)][-1]

    cameras = demo_cameras(avatar)
    shoot(cameras[0])  # once closed, it can move to another thread
    with ThreadPoolExecutor(2) as threads:
        frames = list(threads.map(shoot, cameras))
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * TAG_SIZE / 2
    for virtual, frame in zip(cameras, frames, strict=True):
        found = detector.detect(cv2.cvtColor(frame.picture.rgb(), cv2.COLOR_RGB2GRAY))
        assert [tag.tag_id for tag in found] == [0, 1, 2, 3]
        for tag, placard in zip(found, demo_tags(), strict=True):
            world = corners @ placard.world_from_placard[:3, :3].T + placard.world_from_placard[:3, 3]
            assert tag.corners - 0.5 == pytest.approx(virtual.camera.project(world), abs=0.6)

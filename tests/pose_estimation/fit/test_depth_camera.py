"""One camera with a depth image, on a tall person whose height nobody gave."""

from dataclasses import replace

import numpy as np
import pytest

from pose_core.frame import DepthImage, Frame, RgbPicture
from pose_core.landmarks import JOINTS, Landmarks
from pose_core.person import BONES
from pose_core.rig import Rig
from pose_estimation.detection.depth_sampling import sample, with_depths
from pose_estimation.fit.model import LANDMARKS
from pose_estimation.fit.residuals.ranges import BELOW_SKIN
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings
from tests.support.sightings import KINEMATICS, error, exercising, film, ring, sighting, standing

CAMERA = ring(3).cameras[1]
LEGS = np.arange(len(JOINTS)) >= JOINTS.index("left_knee")
RANDOM = np.random.default_rng(0)


def tall(time):
    return exercising(time, size=0.1, z=0.96)


def with_depth(view, change=lambda depths: depths):
    KINEMATICS.move(tall(view.stamp))
    depths = (KINEMATICS.positions[len(BONES) :][: len(JOINTS)] - CAMERA.position) @ CAMERA.rotation[:, 2]
    depths[LANDMARKS] -= 1.1 * BELOW_SKIN + RANDOM.normal(0, 0.015, len(LANDMARKS))
    return replace(view, people=(replace(view.people[0], depths=change(depths)),))


def mean_error(fuse, clip):
    take = fuse(Rig((CAMERA,)), clip)
    return np.mean([error(poses.people[0], tall(poses.stamp)) for poses in take])


@pytest.mark.parametrize(
    "change",
    [
        lambda depths: depths,
        lambda depths: depths * (RANDOM.random(len(depths)) > 0.4),
        lambda depths: np.where(LEGS, 2.0, depths),
        lambda depths: np.where(RANDOM.random(len(depths)) > 0.9, 7.0, depths),
    ],
    ids=["whole", "holes", "behind a table", "the wall shows through"],
)
def test_depth_more_than_halves_the_error_and_measures_the_height(fuse, change):
    clip = film(CAMERA, tall, 1.5)
    without = mean_error(fuse, clip)
    assert mean_error(fuse, [with_depth(view, change) for view in clip]) < min(0.5 * without, 0.04)
    assert fuse.fusion.fits[0].height == pytest.approx(1.7 * np.exp(0.1), abs=0.05)


def test_tracking_goes_on_when_the_depth_stops(fuse):
    clip = [with_depth(view) if view.stamp < 0.7 else view for view in film(CAMERA, tall, 1.5)]
    assert mean_error(fuse, clip) < 0.06


@pytest.mark.parametrize("knows_lens", [True, False])
def test_with_no_rig_the_person_is_as_far_away_as_the_depth_says(knows_lens):
    fusion = Fusion(FusionSettings())
    if knows_lens:
        fusion.set_lens(replace(CAMERA, world_from_camera=np.eye(4)))
    for view in film(CAMERA, tall, 1):
        poses = fusion([with_depth(view)])
    distance = np.linalg.norm(poses.people[0].position("hips") - fusion.camera.position)
    true = np.linalg.norm(tall(poses.stamp)[:3] - CAMERA.position)
    assert distance == pytest.approx(true, abs=0.04 if knows_lens else 0.5)


@pytest.mark.parametrize(("kind", "unit", "hole"), [(np.uint16, 0.001, 0), (np.float32, 1.0, np.nan)])
def test_a_thin_limb_is_read_among_holes_and_before_a_wall(kind, unit, hole):
    person = sighting(CAMERA, standing(), RANDOM)
    person.pixels[0] = -50, 100
    wrist, knee = JOINTS.index("left_wrist"), JOINTS.index("right_knee")
    values = np.full((CAMERA.size[1] // 2, CAMERA.size[0] // 2), 6 / unit, kind)
    column, row = (person.pixels[wrist] / 2).astype(int)
    values[:, column : column + 3] = 3 / unit
    values[row - 1 : row + 1] = hole
    column, row = (person.pixels[knee] / 2).astype(int)
    values[row - 9 : row + 9, column - 9 : column + 9] = hole
    depths = sample(DepthImage(values, unit), person, CAMERA.size)
    assert depths[[wrist, knee, 0]] == pytest.approx([3, 0, 0])


def test_only_a_frame_with_depth_gives_depths():
    view = Landmarks("a", 0, CAMERA.size, (sighting(CAMERA, standing(), RANDOM),))
    find, frame = with_depths(lambda _: view), Frame("a", 0, RgbPicture(np.zeros((8, 8, 3), np.uint8)))
    assert find(frame) is view
    assert set(find(replace(frame, depth=DepthImage(np.full((9, 16), 2.5)))).people[0].depths) == {2.5}

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pose_core.cameras.up_direction import moved
from pose_core.geometry.vectors import rigid
from pose_core.person import HEIGHT
from pose_core.rig import Rig
from pose_estimation.extrinsics.correction import corrected_rig, relocated_rig
from pose_estimation.settings import SceneSettings
from tests.support.sightings import circling, film, knocked, ring, standing, worst_angle


def corrected(rig, truth, motion=circling):
    return corrected_rig(rig, {c.name: film(c, motion, 7, rate=10) for c in truth.cameras}, SceneSettings())


@pytest.mark.parametrize("motion", [circling, lambda _: standing(), lambda _: None])
def test_a_good_rig_is_left_exactly_as_it_is(motion):
    rig = ring(2)
    assert corrected(rig, rig, motion) is rig


@pytest.mark.parametrize(("degrees", "metres"), [(20, -0.64), (0, 0.4), (12, 0)])
def test_a_tilted_or_sunken_world_is_set_on_the_floor(degrees, metres, caplog):
    caplog.set_level("INFO")
    truth = ring(2)
    frame = rigid(Rotation.from_euler("x", degrees, degrees=True).as_matrix(), (0, 0, metres))
    rig = corrected(Rig(moved(truth.cameras, frame)), truth)
    for found, true in zip(rig.cameras, truth.cameras, strict=True):
        assert np.degrees(np.arccos(min(found.rotation[2] @ true.rotation[2], 1))) < 1
        assert found.position[2] == pytest.approx(true.position[2], abs=0.06)
    assert worst_angle(rig, truth) < 1e-6 and "The rig's world is not" in caplog.text


def test_a_slightly_wrong_rig_is_refined():
    truth = ring(2)
    given = truth.updated(knocked(truth.cameras[1], 1.5))
    rig = corrected(given, truth)
    assert worst_angle(rig, truth) < worst_angle(given, truth) / 2 and "refined" in rig.method


@pytest.mark.parametrize("order", [(1, 0), (1, 2, 0), (0, 4, 2, 3, 1)])
def test_videos_under_each_others_names_are_paired_anew(order, caplog):
    truth = ring(len(order), span=2.5)
    pairs = zip(order, truth.names, strict=True)
    rig = corrected(Rig(tuple(replace(truth.cameras[index], name=name) for index, name in pairs)), truth)
    assert rig.names == truth.names and worst_angle(rig, truth) < 1e-6
    assert "only under other names" in caplog.text


def test_of_two_cameras_the_floor_shows_which_was_bumped():
    given = ring(2)
    truth = given.updated(knocked(given.cameras[0], 8))
    clips = {camera.name: film(camera, circling, 7, rate=10) for camera in truth.cameras}
    rig = relocated_rig(given, clips, SceneSettings(height=HEIGHT), bumped=["cam1"])
    assert rig.cameras[1] is given.cameras[1] and np.degrees(worst_angle(rig, truth)) < 1

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from pose_core.cameras.camera import Camera, look_at
from pose_core.errors import PoseError
from pose_core.person import HEIGHT
from pose_core.rig import Rig, read_rig, write_rig
from pose_estimation.extrinsics.from_people import place_cameras
from pose_estimation.settings import SceneSettings
from tests.support.sightings import (
    altered,
    circling,
    exchange,
    exercising,
    film,
    mirror,
    ring,
    standing,
    worst_angle,
)


def phones(*bearings):
    """Unlike lenses, and every second camera in portrait."""
    cameras = []
    for i, bearing in enumerate(np.radians(bearings)):
        lens = Camera.ideal(f"cam{i}", (720, 1280) if i % 2 else (1280, 720), np.radians(80 - 7 * (i % 3)))
        place = look_at((4 * np.cos(bearing), 4 * np.sin(bearing), 1.0 + 0.4 * (i % 3)), (0, 0, 0.9))
        cameras.append(replace(lens, world_from_camera=place))
    return Rig(tuple(cameras))


def filmed(rig, motion=circling):
    return {camera.name: film(camera, motion, 7, rate=10) for camera in rig.cameras}


def baseline(rig):
    return np.linalg.norm(rig.cameras[0].position - rig.cameras[1].position)


def assert_true(rig, truth):
    assert np.degrees(worst_angle(rig, truth)) < 1.5
    assert baseline(rig) == pytest.approx(baseline(truth), rel=0.04)
    for found, true in zip(rig.cameras, truth.cameras, strict=True):
        assert found.matrix[0, 0] == pytest.approx(true.matrix[0, 0], rel=0.04)
        assert np.degrees(np.arccos(found.rotation[2] @ true.rotation[2])) < 2
        assert found.position[2] == pytest.approx(true.position[2], abs=0.12)


@pytest.mark.parametrize("bearings", [(0, 80), (0, 180), (0, 25), (0, 100, 190, 280)])
def test_cameras_lenses_and_the_floor_are_found(bearings):
    truth = phones(*bearings)
    rig = place_cameras(filmed(truth), SceneSettings()).rig
    assert_true(rig, truth)
    assert rig.has_floor and not rig.mirrored


def test_exchanged_sides_and_another_frame_rate_do_no_harm():
    truth = phones(0, 80)
    clips = filmed(truth)
    clip = film(truth.cameras[1], circling, 7, rate=25, start=0.013)
    clips["cam1"] = altered(altered(clip, exchange, 1, 2.5), partial(exchange, rows=slice(23, None)), 4, 5)
    assert_true(place_cameras(clips, SceneSettings()).rig, truth)


@pytest.mark.parametrize("other", [lambda _: standing(x=-1.5), lambda t: exercising(1.3 * t + 2, x=-1.5)])
def test_a_second_person_is_not_taken_for_the_first(other):
    truth = ring(2)
    clips, others = filmed(truth), filmed(truth, other)
    for order, (name, clip) in zip((1, -1), clips.items(), strict=True):
        clips[name] = [
            replace(view, people=(*view.people, replace(more.people[0], track=1))[::order])
            for view, more in zip(clip, others[name], strict=True)
        ]
    assert_true(place_cameras(clips, SceneSettings()).rig, truth)


@pytest.mark.parametrize("declared", [(), ("cam1",)])
def test_a_mirrored_camera_is_flipped_back(declared):
    truth = ring(2)
    clips = filmed(truth)
    clips["cam1"] = altered(clips["cam1"], mirror)
    rig = place_cameras(clips, SceneSettings(mirror=declared)).rig
    assert rig.mirrored == ("cam1",)
    assert_true(rig, truth)


def test_the_height_gives_the_scale_and_the_file_says_so(tmp_path):
    truth = ring(2)
    calibration = place_cameras(filmed(truth), SceneSettings(height=1.5), truth.cameras)
    assert baseline(calibration.rig) == pytest.approx(baseline(truth) * 1.5 / HEIGHT, rel=0.03)
    assert np.allclose(calibration.rig.cameras[1].matrix, truth.cameras[1].matrix, atol=0.01)
    write_rig(calibration.rig, tmp_path / "rig.toml")
    rig = read_rig(tmp_path / "rig.toml")
    assert rig.method == "people" and "1.50 m" in rig.scale_from and rig.scale_from in calibration.report()
    assert rig.uncertainty == pytest.approx(calibration.rig.uncertainty, abs=1e-4) and rig.uncertainty > 0


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (lambda _: standing(), lambda _: standing(), "moved too little"),
        (circling, lambda _: None, "cam1 never showed a person"),
        (lambda _: None, lambda _: None, "never showed a person"),
        (lambda t: circling(t) if t < 0.4 else None, circling, "for long enough"),
        (circling, lambda t: exercising(1.7 * t, y=0.8 * np.sin(2 * t)), "same motion"),
    ],
)
def test_what_does_not_fix_the_rig_is_refused_with_what_to_do(first, second, words):
    clips = {
        c.name: film(c, motion, 7, 10) for c, motion in zip(ring(2).cameras, (first, second), strict=True)
    }
    with pytest.raises(PoseError, match=f"{words}.*alk a circle"):
        place_cameras(clips, SceneSettings())

"""A camera on a moving robot has the place that TF gives for each image's stamp."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pose_core.landmarks import Landmarks
from pose_core.rig import Rig
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings
from pose_ros.bags.cameras import bag_cameras
from pose_ros.bags.reader import Bag
from pose_ros.bags.rigs import bag_rig
from pose_ros.codecs.cameras import encode_camera_info
from pose_ros.codecs.messages import header
from pose_ros.codecs.rigs import RigReader
from pose_ros.codecs.transforms import encode_tf
from pose_ros.settings import FrameSettings
from tests.support.bags import EPOCH, grey, stamped, write_bag
from tests.support.moving_camera import camera_at, transforms
from tests.support.ros.probe import TYPES
from tests.support.sightings import error, exercising, film, merged, ring, sighting

TRANSFORMS = sorted(transforms(2), key=lambda item: item[0])


def reader_until(end, reader=None, start=-1):
    reader = reader or RigReader(["head"], FrameSettings("odom"))
    reader.add_info(encode_camera_info(TYPES, camera_at(0), header(TYPES, 0, "lens")), "head")
    for time, topic, message in TRANSFORMS:
        if topic == "/tf_static":
            reader.add_tf(message)
        elif start < time <= end:
            reader.tree.add_moving(message.transforms[0])
    return reader


WHOLE = reader_until(2.1)


@given(st.floats(0, 2))
def test_each_link_is_interpolated_to_the_stamp(time):
    assert WHOLE.place_at("head", time) == pytest.approx(camera_at(time).world_from_camera, abs=1e-4)


def test_a_late_tf_is_extrapolated_and_a_stopped_one_is_held():
    reader = reader_until(1)
    assert reader.place_at("head", 1.05) == pytest.approx(camera_at(1.05).world_from_camera, abs=0.003)
    assert reader.place_at("head", 60) == pytest.approx(camera_at(0.993).world_from_camera, abs=1e-6)


def test_a_move_is_no_new_rig_and_time_may_run_back():
    reader = reader_until(1)
    assert reader.news() and not reader.is_static
    assert reader_until(2, reader, start=1).news() is None
    newest = reader_until(0.5, reader).tree.lookup("odom", "lens")
    assert newest == pytest.approx(camera_at(0.493).world_from_camera, abs=1e-6)


def test_a_broken_link_is_passed_over():
    reader, (link,) = (
        reader_until(1),
        encode_tf(TYPES, {"base": np.eye(4)}, header(TYPES, 1, "odom")).transforms,
    )
    link.transform.translation.x = np.nan
    reader.tree.add_moving(link)
    assert np.isfinite(reader.place_at("head", 1)).all()


@pytest.mark.parametrize("drivers_clock", [0, -5000])
def test_a_bags_frames_have_their_places(tmp_path, drivers_clock):
    times = np.arange(0, 1, 0.13)
    images = [(t, "/head/image_raw", grey(0, stamped(t + drivers_clock, "lens"))) for t in times]
    info = 0, "/head/camera_info", encode_camera_info(TYPES, camera_at(0), stamped(0, "lens"))
    (camera,) = bag_cameras(Bag(write_bag(tmp_path / "bag", [*images, info, *transforms(1, EPOCH)])))
    assert bag_rig([camera]).has_floor
    for time, frame in zip(times, camera.frames(), strict=True):
        assert frame.world_from_camera == pytest.approx(camera_at(time).world_from_camera, abs=1e-3)


@pytest.mark.parametrize("fixed", [(), ring(2).cameras[1:]])
def test_the_fit_goes_on_while_the_camera_moves(fixed):
    rng, views = np.random.default_rng(0), []
    for time in np.arange(0, 4.5, 1 / 15):
        camera = camera_at(time)
        view = Landmarks("head", time, camera.size, (sighting(camera, exercising(time), rng),))
        views.append(replace(view, world_from_camera=camera.world_from_camera))
    fusion = Fusion(FusionSettings(), Rig((camera_at(0), *fixed)))
    take = list(fuse_clips(fusion, merged(views, *(film(c, exercising, 4.5, rate=15) for c in fixed))))
    assert len({poses.people[0].epoch for poses in take}) == 1
    assert not any(health.bumped or health.delay for health in fusion.health.values())
    errors = [error(poses.people[0], exercising(poses.stamp)) for poses in take[15:]]
    assert np.mean(errors) < (0.02 if fixed else 0.08)

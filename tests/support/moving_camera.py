"""A camera on a robot's pan-tilt head, which drives round the origin and keeps looking at it."""

from dataclasses import replace

import numpy as np

from pose_core.cameras.camera import Camera, look_at
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import rigid
from pose_ros.codecs.messages import header
from pose_ros.codecs.transforms import encode_tf
from tests.support.ros.probe import TYPES

HEAD_FROM_LENS = look_at((0.05, 0, 0.1), (3, 0, -0.3))


def _about_z(angle, translation):
    return rigid(quaternions.to_matrix(quaternions.about_z(angle)), translation)


def odom_from_base(time):
    """It drives at 0.5 m/s."""
    bearing = -0.5 + time / 6
    return _about_z(bearing + np.pi / 2, (3 * np.cos(bearing), 3 * np.sin(bearing), 0))


def base_from_head(time):
    """It pans at up to 23 degrees a second."""
    return _about_z(np.pi / 2 + 0.2 * np.sin(2 * time), (0, 0, 1.2))


def camera_at(time, name="head", size=(1280, 720)):
    place = odom_from_base(time) @ base_from_head(time) @ HEAD_FROM_LENS
    return replace(Camera.ideal(name, size), world_from_camera=place)


def transforms(seconds, epoch=0):
    """(time, topic, message): odometry at 20 Hz and the head's joint at 50 Hz, out of step with images."""
    yield 0, "/tf_static", encode_tf(TYPES, {"lens": HEAD_FROM_LENS}, header(TYPES, epoch, "head"))
    for parent, child, link, rate in (
        ("odom", "base", odom_from_base, 20),
        ("base", "head", base_from_head, 50),
    ):
        for time in np.arange(-0.107, seconds + 0.1, 1 / rate):
            yield time, "/tf", encode_tf(TYPES, {child: link(time)}, header(TYPES, epoch + time, parent))

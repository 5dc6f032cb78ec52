"""Which way is up, judged from how cameras are held, for worlds that no floor has fixed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import rigid, unit

USUAL_HEIGHT = 1.1
"""Metres above the floor at which cameras are put when the floor is unknown."""
LOWEST = 0.1


def guess_up(cameras: Sequence[Camera]) -> Floats:
    """The unit vector (3,) that makes the cameras' horizons most level and their pictures upright."""
    rights = np.array([camera.rotation[:, 0] for camera in cameras])
    tops = -np.array([camera.rotation[:, 1] for camera in cameras])
    # People tilt a camera far more readily than they roll it, so horizons weigh more.
    up = np.linalg.solve(20 * rights.T @ rights + len(cameras) * np.eye(3), tops.sum(axis=0) + 1e-9)
    return unit(up)


def level_frame(up: Floats, origin: Floats, forward: Floats) -> Floats:
    """`new_from_old` (4, 4) of the world with that origin, Z along `up` and X as near `forward` as can be."""
    left = np.cross(up, forward)
    if np.linalg.norm(left) < 1e-6:
        left = np.cross(up, np.eye(3)[np.argmin(np.abs(up))])
    axes = unit(np.array([np.cross(left, up), left, up]))
    return rigid(axes, -axes @ origin)


def guessed_frame(cameras: Sequence[Camera], centre: Floats) -> Floats:
    """`new_from_old` (4, 4) with up and the floor guessed, the origin under `centre`, X towards camera 0."""
    up = guess_up(cameras)
    height = np.mean([camera.position - centre for camera in cameras], axis=0) @ up
    return level_frame(up, centre + (height - USUAL_HEIGHT) * up, cameras[0].position - centre)


def moved(cameras: Sequence[Camera], new_from_old: Floats) -> tuple[Camera, ...]:
    return tuple(replace(c, world_from_camera=new_from_old @ c.world_from_camera) for c in cameras)


def stand_upright(cameras: Sequence[Camera]) -> tuple[tuple[Camera, ...], bool, str]:
    """Another tool's cameras in a Z-up world, whether z = 0 is its floor, and what was done, if anything.

    The world is kept as it is unless the cameras agree that Z is not up.
    """
    above_floor = all(camera.position[2] > LOWEST for camera in cameras)
    voters = [c for c in cameras if not (above_floor and abs(c.rotation[2, 0]) > 0.85)]  # not on their side
    up = guess_up(voters) if voters else np.array([0.0, 0.0, 1.0])
    agreed = all(-c.rotation[:, 1] @ up > 0.5 and abs(c.rotation[:, 0] @ up) < 0.6 for c in voters)
    if up[2] > 0.7 or not agreed:
        return tuple(cameras), above_floor, ""
    index = int(np.argmax(np.abs(up)))
    axis = np.sign(up[index]) * np.eye(3)[index]
    if axis @ up > 0.85 and all(camera.position @ axis > 3 * LOWEST for camera in cameras):
        frame = level_frame(axis, np.zeros(3), np.array([1.0, 0.0, 0.0]))
        return moved(cameras, frame), True, f"its {'-' * int(up[index] < 0)}{'XYZ'[index]} axis points up"
    frame = guessed_frame(cameras, _looked_at(cameras))
    return moved(cameras, frame), False, "up is guessed from the cameras' horizons"


def _looked_at(cameras: Sequence[Camera]) -> Floats:
    """The point nearest to all optical axes; where they are parallel, one 2 m ahead."""
    normal, target = np.zeros((3, 3)), np.zeros(3)
    for camera in cameras:
        forward = camera.rotation[:, 2]
        weight = np.eye(3) - 0.99 * np.outer(forward, forward)
        normal += weight
        target += weight @ (camera.position + 2 * forward)
    return np.linalg.solve(normal, target)

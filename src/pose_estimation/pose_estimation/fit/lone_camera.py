"""One camera with no calibration. The person reveals its tilt and height by standing on the floor.

The camera is on the world's X axis and looks back along it, so someone who faces it faces +X. Scale comes
from the person's height, and distance from a typical webcam's field of view.
"""

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_estimation.fit.model import SKELETON

_PITCH, _ROLL, _HEIGHT = (SKELETON.index[f"camera_{name}"] for name in ("pitch", "roll", "height"))


class LoneCamera:
    def __init__(self) -> None:
        self._distance: float | None = None

    def set_up(self, x: Floats, shift: Floats, lift: float) -> Floats:
        """Stand a pose on the floor, `shift` (3,) from the camera. The first to stand there marks x = 0."""
        if self._distance is None:
            self._distance = -shift[0]
        x[:3] += self._distance + shift[0], shift[1], lift
        x[_HEIGHT] = lift - shift[2]
        return x

    def world_from_camera(self, x: Floats) -> Floats:
        down, roll = x[_PITCH], x[_ROLL]
        forward = np.array([-np.cos(down), 0, -np.sin(down)])
        level = np.array([(0, 1, 0), (np.sin(down), 0, -np.cos(down))])
        transform = np.eye(4)
        transform[:3, :2] = level.T @ [(np.cos(roll), -np.sin(roll)), (np.sin(roll), np.cos(roll))]
        transform[:3, 2] = forward
        transform[:3, 3] = self._distance or 0, 0, x[_HEIGHT]
        return transform

    def locate(self, x: Floats, positions: Floats) -> Floats:
        """World positions (points, 3) in the camera's frame."""
        transform = self.world_from_camera(x)
        return (positions - transform[:3, 3]) @ transform[:3, :3]

    def differentiate(self, x: Floats, positions: Floats, jacobian: Floats) -> Floats:
        """The Jacobian of `locate`, from that of the world positions."""
        transform = self.world_from_camera(x)
        rotation, levers = transform[:3, :3], positions - transform[:3, 3]
        jacobian = jacobian.copy()
        jacobian[:, :, _PITCH] = quaternions.cross(levers, np.array([0, -1.0, 0]))
        jacobian[:, :, _ROLL] = quaternions.cross(levers, rotation[:, 2])
        jacobian[:, 2, _HEIGHT] = -1
        return rotation.T @ jacobian

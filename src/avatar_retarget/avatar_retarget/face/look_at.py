"""VRM's look-at: how far an avatar's eyes follow the gaze, by their bones or by expressions."""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_core.face import GAZE_RANGE, SHAPES, Face
from pose_core.geometry import quaternions

_GAZE_FROM_SHAPES = np.array([Face(shapes).gaze for shapes in np.eye(len(SHAPES))])


def gaze_of(shapes: Floats) -> Floats:
    """`Face.gaze` (..., 2) of many faces (..., 52) at once."""
    return shapes @ _GAZE_FROM_SHAPES


def gaze_rotation(gaze: Floats) -> Floats:
    """The rotations (..., 4) that look so many radians (..., 2) to the left and upwards."""
    yaw, pitch = gaze[..., :1] * (0, 0, 1), gaze[..., 1:] * (0, -1, 0)
    return quaternions.multiply(quaternions.from_vector(yaw), quaternions.from_vector(pitch))


@dataclass(frozen=True)
class LookAt:
    """Each range map is linear up to its input, and is given for inwards, outwards, up and down."""

    eyes: tuple[int, ...] = ()
    """The nodes of the left and the right eye. With none, expressions move the eyes."""
    inputs: tuple[float, ...] = (GAZE_RANGE,) * 4
    """Radians of gaze."""
    outputs: tuple[float, ...] = (1.0,) * 4
    """Radians of a bone, or an expression's weight."""

    def rotations(self, shapes: Floats) -> Floats:
        """Each eye bone's rotation (..., eyes, 4) in the head."""
        left, up = np.moveaxis(gaze_of(shapes), -1, 0)
        pitch = self._mapped(up, 2) - self._mapped(-up, 3)
        yaws = self._mapped(left, 1) - self._mapped(-left, 0), self._mapped(left, 0) - self._mapped(-left, 1)
        angles = np.stack([np.stack([yaw, pitch], -1) for yaw in yaws], -2)
        return gaze_rotation(angles[..., : len(self.eyes), :])

    def weights(self, shapes: Floats) -> Floats:
        """The weights (..., 4) of the presets `LOOKS`."""
        left, up = np.moveaxis(gaze_of(shapes), -1, 0)
        looks = self._mapped(left, 1), self._mapped(-left, 1), self._mapped(up, 2), self._mapped(-up, 3)
        return np.stack(looks, -1).clip(0, 0 if self.eyes else 1)

    def _mapped(self, angle: Floats, direction: int) -> Floats:
        return np.interp(angle, (0, self.inputs[direction]), (0, self.outputs[direction]))

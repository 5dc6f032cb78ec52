"""The results of IK for consecutive frames. The solver stands at one frame at a time, so they are copied."""

from typing import NamedTuple

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.geometry import quaternions
from pose_core.model.kinematics import Kinematics

_XYZW = np.array([1, 2, 3, 0])


class Links(NamedTuple):
    """Where an avatar's links are in the world."""

    positions: Floats
    """(frames, links, 3)."""
    orientations: Floats
    """(frames, links, 3, 3)."""


class SolvedFrames:
    def __init__(self, kinematics: Kinematics, bodies: Ints, count: int) -> None:
        """`bodies` are MuJoCo's numbers for the links."""
        self._kinematics, self._bodies, data = kinematics, bodies, kinematics.data
        self._present = data.xmat, data.xquat
        self.x = np.empty((count, len(kinematics.skeleton.names)))
        """(frames, coordinates)."""
        self.positions = np.empty((count, len(bodies), 3))
        """(frames, links, 3) in the world."""
        self._matrices = np.empty((count, *data.xmat.shape))
        self._quaternions = np.empty((count, *data.xquat.shape))

    def keep(self, frame: int, x: Floats) -> None:
        """Makes `x`, where the kinematics stand, the result for this frame."""
        self.x[frame], self.positions[frame] = x, self._kinematics.positions
        self._matrices[frame], self._quaternions[frame] = self._present

    def links(self, frames: Ints) -> Links:
        matrices = self._matrices.take(frames, 0).take(self._bodies, 1)
        return Links(self.positions.take(frames, 0), matrices.reshape(len(frames), -1, 3, 3))

    def rotations(self, count: int) -> Floats:
        """(frames, count, 4) of the first links, each relative to its parent."""
        world, bodies = self._quaternions.take(_XYZW, 2), self._bodies[:count]
        parents = world.take(self._kinematics.model.body_parentid.take(bodies), 1)
        return quaternions.multiply(quaternions.inverse(parents), world.take(bodies, 1))

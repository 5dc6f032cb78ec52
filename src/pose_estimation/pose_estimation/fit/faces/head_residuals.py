"""Residuals on the head's rotation, as the face's mesh shows it. The body's five points show it poorly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_core.solver import NormalEquations
from pose_estimation.fit.faces.view import FaceView
from pose_estimation.fit.model import LINKS, SKELETON, points
from pose_estimation.fit.residuals.directions import DirectionResiduals, combined

NOISE = 0.02
"""Radians, for a close-up from the front."""

_HEAD = points("nose", "eye", "ear")
_ON_HEAD = np.array([SKELETON.links[link].offset for link in LINKS[_HEAD]])
_AXES = np.linalg.pinv(_ON_HEAD - _ON_HEAD.mean(0))
"""(3, 5) takes the head's points to its three axes."""


@dataclass(frozen=True, eq=False)
class HeadResiduals:
    directions: DirectionResiduals

    @classmethod
    def of(cls, faces: Sequence[FaceView | None]) -> "HeadResiduals | None":
        """None if no view has a face."""
        if not (shown := [face for face in faces if face]):
            return None
        trust = np.array([f.sharpness * f.facing**2 for f in shown])
        axes = np.array([face.rotation.T for face in shown])
        return cls(DirectionResiduals(axes, np.eye(3)[None], np.array(NOISE), trust[:, None, None]))

    def add(self, equations: NormalEquations, positions: Floats, jacobian: Floats) -> None:
        """Add the residuals at the positions (points, 3) of all `POINTS`, along the views' axes."""
        self.directions.add(equations, _AXES @ positions[_HEAD], combined(_AXES, jacobian[_HEAD]))

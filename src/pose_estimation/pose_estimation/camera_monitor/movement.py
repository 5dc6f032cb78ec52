"""Tells when a camera whose images each come with a place, as on a robot, is really moving."""

from collections.abc import Iterable

import numpy as np

from pose_core.arrays import Floats
from pose_core.landmarks import Landmarks

JITTER = 0.005
"""Metres and radians by which encoders and localisation shake a camera that stands still."""


class CameraMovement:
    def __init__(self) -> None:
        self._rests: dict[str, Floats] = {}

    def has_moved(self, view: Landmarks) -> bool:
        """Whether the view's camera has left the place that it had when this was last true."""
        if (place := view.world_from_camera) is None:
            return False
        if np.abs(place - self._rests.setdefault(view.camera, place)).max() <= JITTER:
            return False
        self._rests[view.camera] = place
        return True


def any_camera_moves(clips: Iterable[Iterable[Landmarks]]) -> bool:
    movement = CameraMovement()
    return any(movement.has_moved(view) for clip in clips for view in clip)

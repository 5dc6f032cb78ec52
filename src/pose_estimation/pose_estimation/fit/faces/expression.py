"""One person's expression in one camera: the network's shapes, less the resting face, and steadied."""

import numpy as np

from pose_core.arrays import Floats
from pose_core.face import SHAPE_INDEX, SHAPES
from pose_core.live.one_euro import OneEuroFilter
from pose_estimation.fit.faces.eyelids import Eyelids
from pose_estimation.fit.faces.quantiles import RunningQuantile
from pose_estimation.fit.faces.view import FaceView
from pose_estimation.fit.model import by_name

LEARNING = 3.0
"""Seconds in which the resting face is learned. Later it can only relax, so that a long smile stays one."""
AT_REST = 0.1
"""The quantile of a shape that is taken for its rest: most shapes only ever rise from it."""
MOST_AT_REST = by_name(
    SHAPES,
    {
        **dict.fromkeys(("eyeLookIn", "eyeLookOut"), 0.0),
        **dict.fromkeys(("jaw", "mouthSmile", "mouthUpperUp", "mouthLowerDown"), 0.1),
    },
    0.4,
)
"""More is an expression, even from the first frame on. Twenty calm faces stayed within these."""
STEADYING = 1.5, 6.0, 3.0
"""Of the `OneEuroFilter`. They trade the jitter of a still face against the depth of speech."""

_BLINKS = [SHAPE_INDEX["eyeBlinkLeft"], SHAPE_INDEX["eyeBlinkRight"]]


class Expression:
    """Each camera has its own resting face, since the network's bias depends on the angle of view."""

    def __init__(self, view: FaceView) -> None:
        self._usual, self._eyelids = RunningQuantile(len(SHAPES), AT_REST), Eyelids()
        self._steadying = OneEuroFilter(*STEADYING)
        self._rest, self._watched, self.view = MOST_AT_REST, 0.0, view
        self.shapes: Floats = np.zeros(len(SHAPES))
        """(52,) those of the last `view`."""

    def update(self, view: FaceView) -> None:
        self._watched += min(abs(view.stamp - self.view.stamp), 0.1)
        self.view, shapes = view, self._steadying(view.shapes, view.stamp)
        self._usual.add(shapes)
        self._rest = np.minimum(self._usual.value, self._rest if self._watched > LEARNING else MOST_AT_REST)
        self.shapes = ((shapes - self._rest) / (1 - self._rest)).clip(0, 1)
        self.shapes[_BLINKS] = self._eyelids(view, self.shapes[_BLINKS].min())

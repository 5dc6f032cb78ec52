"""Which views show one person's face, and which of them gives the expression."""

import math
from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.face import SHAPES
from pose_estimation.association.track import CURRENT, SAME_PLACE
from pose_estimation.detection.face_detection import READABLE
from pose_estimation.fit.faces.expression import Expression
from pose_estimation.fit.faces.view import FaceView
from pose_estimation.fit.limb_visibility import EASING

BETTER = 1.2
"""By this factor a view must beat the one in use, so that two alike do not take turns."""
SURER = 1.15
"""The factor by which a guessed face must exceed `READABLE` before it is believed again."""
CROSS_FADE = 0.1
"""Seconds in which a view takes 63% over from the last."""


def own_faces(faces: Sequence[FaceView], head: Floats | None) -> list[FaceView]:
    """Each camera's best. A face with no body counts only if it is where this person's `head` (3,) is."""
    own = [f for f in faces if f.track is not None or head is None or f.misses(head).min() < SAME_PLACE]
    return list({face.camera: face for face in sorted(own, key=lambda face: face.quality)}.values())


class BestView:
    """Cross-fades to the camera that sees a face best or, while none can read it, to the resting face."""

    def __init__(self) -> None:
        self._expressions: dict[str, Expression] = {}
        self._qualities: dict[str, float] = {}
        """Of the cameras that can read the face just now."""
        self._shares: dict[str, float] = {}
        """What they lack of 1 is the resting face's."""
        self._camera: str | None = None
        self._stamp = math.inf

    def __call__(
        self, views: Sequence[FaceView], cameras: Sequence[str], stamp: float
    ) -> tuple[Floats, bool]:
        """The shapes (52,), and whether they are seen. `cameras` are all that have new pictures."""
        seconds, self._stamp = abs(stamp - self._stamp), stamp
        readable = [
            v for v in views if v.readability >= READABLE * (1 if v.camera in self._qualities else SURER)
        ]
        for view in readable:
            if view.camera not in self._expressions:
                self._expressions[view.camera] = Expression(view)
            self._expressions[view.camera].update(view)
        self._qualities = {
            name: quality
            for name, quality in self._qualities.items()
            if name not in cameras and abs(stamp - self._expressions[name].view.stamp) < CURRENT
        } | {view.camera: view.quality for view in readable}
        bids = {name: q * (BETTER if name == self._camera else 1) for name, q in self._qualities.items()}
        self._camera = max(bids, key=bids.__getitem__, default=None)

        kept = math.exp(-seconds / (EASING if self._camera is None else CROSS_FADE))
        self._shares = {name: kept * self._shares.get(name, 0) for name in self._expressions}
        if self._camera is not None:
            self._shares[self._camera] += 1 - kept
        shapes = sum(
            (s * self._expressions[name].shapes for name, s in self._shares.items()), np.zeros(len(SHAPES))
        )
        return shapes.clip(0, 1), self._camera is not None

"""Resolves left and right, which the network sometimes exchanges, for head, arms and legs apart."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_estimation.fit.model import OTHER_SIDE, PART, POINTS
from pose_estimation.fit.view import View

FAR = 0.3
"""Metres beyond which a landmark is simply wrong."""
CLEARLY, MARGIN = 0.5, 0.04
"""The network's word stands unless the other way leaves this share of the distance, and these metres less."""
PATIENCE = 0.35
"""If every view contradicts the fit for so many seconds, it is the fit that has the sides wrong."""
CREDIT = 2.0
"""Nobody turns round in an instant, so arms that agreed for long are believed for up to this much longer."""

_KEPT = np.arange(len(POINTS))
_MARGINS = MARGIN * np.bincount(PART)


def part_misses(view: View, positions: Floats) -> tuple[Floats, Floats]:
    """(3,) each part's summed distance from positions (points, 3): as labelled, and the other way round."""
    kept, other = np.minimum(view.misses(np.array([positions, positions[OTHER_SIDE]])), FAR) * view.confidence
    return np.bincount(PART, kept), np.bincount(PART, other)


class LeftRightResolver:
    def __init__(self) -> None:
        self._contradicted = np.zeros(len(_MARGINS))
        self._credit = 0.0

    @property
    def mistaken(self) -> bool:
        """Whether the fit has been contradicted for too long, and should start again."""
        _, arms, legs = self._contradicted
        return bool(arms > PATIENCE + self._credit or (legs > PATIENCE and not arms))

    def resolve(self, views: Sequence[View], positions: Floats, seconds: float) -> tuple[list[View], Flags]:
        """The views labelled to fit positions (points, 3), and (views, 3) which parts that exchanged."""
        kept, other = np.array([part_misses(view, positions) for view in views]).transpose(1, 0, 2)
        exchanged = other < np.minimum(CLEARLY * kept, kept - _MARGINS)
        seconds = seconds if seconds < np.inf else 0.0  # the first frame
        self._contradicted = (self._contradicted + seconds) * exchanged.all(0)
        if not self._contradicted[1]:
            self._credit = min(self._credit + seconds, CREDIT)
        return [
            view.relabelled(np.where(parts[PART], OTHER_SIDE, _KEPT)) if parts.any() else view
            for view, parts in zip(views, exchanged, strict=True)
        ], exchanged

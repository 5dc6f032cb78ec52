"""Resolves left and right, which the network sometimes exchanges, for head, arms and legs apart."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_estimation.fit.camera_rays import ray_distances, stacked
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
_BOTH_WAYS, _IN_PART = np.array([_KEPT, OTHER_SIDE]), np.eye(3)[PART]
_MARGINS = MARGIN * np.bincount(PART)


def part_misses(views: Sequence[View], positions: Floats) -> Floats:
    """(2, views, 3) each part's summed distance from the rays: as labelled, and the other way round.

    `positions` are (views, points, 3), or (1, points, 3) if they are the same for all.
    """
    origins, rays = stacked(views)
    misses = ray_distances((positions - origins).take(_BOTH_WAYS, 1).swapaxes(0, 1), rays)
    return (np.minimum(misses, FAR) * np.array([view.confidence for view in views])) @ _IN_PART


class LeftRightResolver:
    def __init__(self) -> None:
        self._contradicted = np.zeros(len(_MARGINS))
        self._credit = 0.0

    @property
    def mistaken(self) -> bool:
        """Whether the fit has been contradicted for too long, and should start again."""
        _, arms, legs = self._contradicted.tolist()
        return bool(arms > PATIENCE + self._credit or (legs > PATIENCE and not arms))

    def resolve(self, views: Sequence[View], misses: Floats, seconds: float) -> tuple[list[View], Flags]:
        """The views labelled to fit, by their `part_misses`, and (views, 3) which parts that exchanged."""
        kept, other = misses
        exchanged = other < np.minimum(CLEARLY * kept, kept - _MARGINS)
        seconds = seconds if seconds < np.inf else 0.0  # the first frame
        self._contradicted = (self._contradicted + seconds) * exchanged.all(0)
        if not self._contradicted[1]:
            self._credit = min(self._credit + seconds, CREDIT)
        return [
            view.relabelled(np.where(np.take(parts, PART), OTHER_SIDE, _KEPT)) if any(parts) else view
            for view, parts in zip(views, exchanged.tolist(), strict=True)
        ], exchanged

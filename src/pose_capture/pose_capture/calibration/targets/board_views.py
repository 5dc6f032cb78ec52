"""Collects each camera's views of a waved board, and synchronises them by time slots, called moments."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import floor

import numpy as np

from pose_capture.calibration.adjustment.scene import Observation
from pose_capture.calibration.targets.board import Board
from pose_capture.calibration.targets.board_detector import BoardDetector
from pose_core.arrays import Bytes, Floats

MOMENT = 1 / 6
"""Seconds between the moments at which all cameras look for the board."""
KEPT, USED = 1800, 40
"""How many views of each camera are stored, and about how many of them enter the bundle adjustment."""
CORNER_NOISE = 0.05
"""The least noise of a corner, in pixels. The bundle adjustment estimates how much more there is."""


@dataclass(frozen=True, eq=False)
class View:
    stamp: float | None
    """None for a photo, which no other camera shares."""
    pixels: Floats
    """(n, 2), NaN where unseen."""


def _moment(stamp: float) -> int:
    return floor(stamp / MOMENT + 0.02)  # stamps are rounded, and one just short of a moment means it


class BoardViews:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.views: dict[str, dict[int, View]] = {}
        self._detector = BoardDetector(board)
        self._looked: dict[str, int] = {}

    def due(self, camera: str, stamp: float) -> bool:
        return self._looked.get(camera) != _moment(stamp)

    def add(self, camera: str, stamp: float | None, gray: Bytes) -> None:
        views = self.views.setdefault(camera, {})
        if stamp is not None:
            self._looked[camera] = _moment(stamp)
        if (pixels := self._detector(gray)) is not None:
            views[-1000 - len(views) if stamp is None else _moment(stamp)] = View(stamp, pixels)
            if len(views) > KEPT:
                del views[next(iter(views))]

    def moments(self, camera: str) -> set[int]:
        """Those of a camera's views that can link it to another."""
        views = {} if self.board.symmetric else self.views.get(camera, {})
        return {moment for moment, view in views.items() if view.stamp is not None}

    def distinct(self, camera: str) -> list[int]:
        """The moments of a camera's views, but for those in which the board had hardly moved."""
        kept: list[int] = []
        views = self.views.get(camera, {})
        for moment, view in views.items():
            if not kept or not np.any(np.linalg.norm(view.pixels - views[kept[-1]].pixels, axis=1) < 3):
                kept.append(moment)
        return kept

    def earlier(self, steps: Mapping[str, int]) -> "BoardViews":
        """A copy in which each camera's views are moved back by that many moments."""
        copy = BoardViews(self.board)
        for camera, views in self.views.items():
            copy.views[camera] = {
                moment - steps[camera]: View((view.stamp or 0) - steps[camera] * MOMENT, view.pixels)
                for moment, view in views.items()
            }
        return copy

    def observations(self) -> list[Observation]:
        linking = {camera: self.moments(camera) for camera in self.views}
        camera_counts = Counter(moment for moments in linking.values() for moment in moments)
        chosen: set[int] = set()
        for camera, moments in linking.items():
            distinct = self.distinct(camera)
            shared = [m for m in distinct if m in moments and camera_counts[m] > 1]
            for wanted, count in ((shared, USED), (distinct, USED // 2)):
                chosen.update(
                    wanted[i] for i in np.linspace(0, len(wanted) - 1, count if wanted else 0, dtype=int)
                )
        return [
            self._observation(camera, moment, moment in linking[camera])
            for camera, views in self.views.items()
            for moment in sorted(chosen & views.keys())
        ]

    def _observation(self, camera: str, moment: int, linking: bool) -> Observation:
        view = self.views[camera][moment]
        seen = ~np.isnan(view.pixels[:, 0])
        velocity, late = np.zeros_like(view.pixels[seen]), 0.0
        if linking and view.stamp is not None:
            velocity, late = self._velocity(camera, moment)[seen], view.stamp - moment * MOMENT
        # The view is carried back to the start of its moment, by a velocity that is only roughly known.
        smear = 0.2 * late * velocity.ravel()
        covariance = CORNER_NOISE**2 * np.eye(len(smear)) + np.outer(smear, smear)
        target, pixels = ("" if linking else camera, moment), view.pixels[seen] - velocity * late
        return Observation(camera, target, self.board.points[seen], pixels, covariance, velocity)

    def _velocity(self, camera: str, moment: int) -> Floats:
        """(n, 2) pixels a second, from the views before and after; zero if there are none."""
        views = self.views[camera]
        before, after = (views.get(moment + step, views[moment]) for step in (-1, 1))
        velocity = (after.pixels - before.pixels) / max((after.stamp or 0) - (before.stamp or 0), 1e-3)
        known = ~np.isnan(velocity[:, 0])
        return np.where(known[:, None], velocity, velocity[known].mean(axis=0) if known.any() else 0)

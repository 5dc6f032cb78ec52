"""Finds which way is up in a lone camera's footage, by asking the motion prior about all four quarter turns.

The prior knows handstands and floor work, so it calls an image turned only if the body is unlikely as it is.
"""

import logging
from dataclasses import replace

import numpy as np

from pose_core.cameras.camera import Camera
from pose_core.landmarks import Landmarks
from pose_estimation.fit.view import View
from pose_estimation.prior.history import History
from pose_estimation.prior.network import predict

PERIOD = 0.2
"""Seconds between looks."""
SHORTEST, LONGEST = 1.0, 10.0
"""Seconds of a person that it takes to be sure, and after which the footage is left as it is."""
SURE = 2.0
"""The mean log odds at which it is sure: 7 to 1."""
MOST = 6.0
"""The most log odds that one look counts for, so that a few odd images decide nothing."""

_DOWN = np.array([(0, 1, 0), (1, 0, 0), (0, -1, 0), (-1, 0, 0)], float)
"""In an image that is upright after 0, 1, 2 and 3 quarter turns clockwise."""

log = logging.getLogger(__name__)


class ImageRotation:
    def __init__(self, quarter_turns: int | None = None) -> None:
        """With `quarter_turns`, the user has said how the footage is turned."""
        self.quarter_turns = quarter_turns or 0
        """Clockwise, that set the footage upright."""
        self.settled = quarter_turns is not None
        self._history, self._looked, self._track = History(), -np.inf, -1
        self._odds, self._looks = np.zeros(len(_DOWN)), 0

    def add(self, landmarks: Landmarks) -> bool:
        """Take one image's landmarks. Returns whether `quarter_turns` has changed."""
        if self.settled or not landmarks.people:
            return False
        lens = Camera.ideal(landmarks.camera, landmarks.size)
        view = View.of(landmarks.people[0], lens, landmarks.stamp)
        if not view.usable:
            return False
        if view.track != self._track:
            self._history, self._track = History(), view.track
        sample = view.sample(view.confidence, _DOWN[0])
        self._history.add([sample])
        if abs(view.stamp - self._looked) < PERIOD:
            return False
        self._looked, self._looks = view.stamp, self._looks + 1
        windows = self._history.windows([replace(sample, down=down) for down in _DOWN])
        self._odds += predict(windows).upright.clip(-MOST, MOST)
        seconds = self._looks * PERIOD
        if seconds >= SHORTEST and self._odds[0] > SURE * self._looks:
            self.settled = True
        return self.conclude() if seconds >= LONGEST or (seconds >= 2 * SHORTEST and self._turned) else False

    def conclude(self) -> bool:
        """Decide from what has been seen. Returns whether `quarter_turns` has changed."""
        if self.settled or not self._looks:
            return False
        self.settled, best = True, int(self._odds.argmax())
        if self._turned:
            self.quarter_turns = best
            log.warning(
                "The footage seems turned, so it is taken %d degrees clockwise. "
                "If it is upright, give --rotate 0.",
                90 * best,
            )
        elif self._odds[0] < 0:
            log.warning(
                "The footage does not show which way is up, so it is taken as it is. "
                "If it is turned, give --rotate."
            )
        return self.quarter_turns > 0

    @property
    def _turned(self) -> bool:
        return bool(self._odds[0] < -SURE * self._looks < SURE * self._looks < self._odds.max())

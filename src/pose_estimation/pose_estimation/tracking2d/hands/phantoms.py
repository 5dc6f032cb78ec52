"""Whether to believe a body. The pose network makes some up: around a lone arm, or as a doll in a hand."""

import math
from collections.abc import Sequence

from pose_core.landmarks import Landmarks
from pose_estimation.detection.mediapipe.hand import HandDetection
from pose_estimation.tracking2d.hands.wrists import Wrists

PROOF = 0.5
"""Seconds for which a trunk must show to prove its body, and for which a doubt lasts."""
MEMORY = 2.0
"""Seconds without a body, after which one that turns up beside a hand must first be proven."""
SEARCH_INTERVAL = 0.4
"""Seconds between searches for a body while a hand is followed by itself."""


class Belief:
    def __init__(self) -> None:
        self._track: int | None = None
        """Of the body whose trunk is showing, or has been proven."""
        self._proven = False
        self._trunk_since = self._believed_at = self._doubted_at = self._sought_at = -math.inf

    def worth_seeking(self, stamp: float, has_hands: bool) -> bool:
        """Whether to look for a body in this frame."""
        promising = self._track is not None and not self._proven
        if not has_hands or promising or stamp - self._believed_at < MEMORY:
            return True
        if due := stamp - self._sought_at >= SEARCH_INTERVAL:
            self._sought_at = stamp
        return due

    def __call__(self, view: Landmarks, hands: Sequence[HandDetection]) -> Wrists | None:
        """The body's wrists, unless there is none or these hands explain it away."""
        if not view.people:
            self._track = self._track if self._proven else None
            return None
        body, stamp = view.people[0], view.stamp
        wrists = Wrists(body, view.size)
        if body.track != self._track:
            self._track, self._proven, self._trunk_since = body.track, False, stamp
        if not (wrists.has_trunk or self._proven):
            self._track = None
        self._proven |= self._track is not None and stamp - self._trunk_since > PROOF
        if any(self._track is None or wrists.lies_in(hand) for hand in hands):
            self._doubted_at, self._believed_at = stamp, -math.inf
        if stamp - self._doubted_at <= PROOF or (
            hands and not self._proven and stamp - self._believed_at > MEMORY
        ):
            return None
        self._believed_at = stamp
        return wrists

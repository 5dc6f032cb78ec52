"""Rejects phantoms: bodies that the pose network imagines around a lone arm, or as a doll in a hand."""

import math
from collections.abc import Sequence

from pose_estimation.detection.hand_detection import HandDetection
from pose_estimation.tracking2d.hands.arms import SHOULDERS, Arms

SURELY_CLEAR = 0.7
"""The clarity that proves a body at once. People at desks measured 0.8 to 0.95, and phantoms about 0.5."""
SHOULDERS_SHOWN = 0.95
"""Otherwise both shoulders must reach this confidence. Real ones that are in the picture score 0.99."""
PROOF = 0.5
"""Seconds for which they must do so, and for which a doubt lasts. Phantoms keep both only briefly."""
MEMORY = 2.0
"""Seconds without a body, after which a hand counts as being alone, and for which that is remembered."""
SEARCH_INTERVAL = 0.4
"""Seconds between searches for a body beside such a hand. It is a choice between delay and CPU time."""


class PhantomFilter:
    """A body is doubted only where hands have been seen. Otherwise there is nothing better to follow."""

    def __init__(self) -> None:
        self._shown_since: dict[int, float] = {}
        """By track, when its shoulders began to show. It stays once that has proven the body."""
        self._doubted_at: dict[int, float] = {}
        self._believed_at = self._sought_at = self._hand_at = -math.inf
        self._promising = False

    def is_worth_seeking(self, stamp: float, has_hands: bool) -> bool:
        """Whether to look for bodies in this frame."""
        if not has_hands or self._promising or stamp - self._believed_at < MEMORY:
            return True
        if due := stamp - self._sought_at >= SEARCH_INTERVAL:
            self._sought_at = stamp
        return due

    def __call__(self, bodies: Sequence[Arms], hands: Sequence[HandDetection], stamp: float) -> list[Arms]:
        """Those of the bodies that these hands do not explain away."""
        self._doubted_at = {track: at for track, at in self._doubted_at.items() if stamp - at <= PROOF}
        self._hand_at = stamp if hands else self._hand_at
        tracks = {arms.body.track for arms in bodies}
        self._shown_since = {t: at for t, at in self._shown_since.items() if t in tracks or at == -math.inf}
        believed = [arms for arms in bodies if self._is_real(arms, hands, stamp)]
        self._promising = any(at > -math.inf for at in self._shown_since.values())
        if bodies:
            self._believed_at = stamp if believed else -math.inf
        return believed

    def _is_real(self, arms: Arms, hands: Sequence[HandDetection], stamp: float) -> bool:
        body, since = arms.body, self._shown_since.pop(arms.body.track, stamp)
        shown = body.confidence[SHOULDERS].min() > SHOULDERS_SHOWN
        proven = body.clarity > SURELY_CLEAR or since == -math.inf or (shown and stamp - since > PROOF)
        if proven or shown:
            self._shown_since[body.track] = -math.inf if proven else since
        if any(not (proven or shown) or arms.is_doll_in(hand) for hand in hands):
            self._doubted_at[body.track] = stamp
        beside_lone_hand = stamp - self._hand_at <= MEMORY < stamp - self._believed_at
        return body.track not in self._doubted_at and bool(proven or not beside_lone_hand)

"""Which of the two hands each view shows.

The body's wrists decide. With no body, a hand is what it has been, or else what most views take it for.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.humanoid import SIDES
from pose_estimation.association.hands.track import HandFollower, ray_gap
from pose_estimation.fit.hands.view import HandView

AT_WRIST, AT_FIT, ONE_HAND = 0.2, 0.05, 0.02
"""Metres within which rays pass the body's wrist, the last fit, and another camera's rays of one hand."""
MISTAKEN = 0.35
"""A hand by itself changes side once it has looked less like its own than this."""


def by_side(
    views: Sequence[HandView], wrists: Mapping[str, Floats], hands: Mapping[str, HandFollower]
) -> dict[str, list[HandView]]:
    """At most one view a camera for each side. `wrists` are the body's, each (3,), if there is one."""
    offers = []
    for view in views:
        for side in SIDES:
            taken = view.taken_for(side)
            if side in wrists and (miss := np.linalg.norm(view.across(wrists[side])[0]) / AT_WRIST) < 1:
                offers.append((miss + 0.3 * (1 - taken.agreement), view, taken))
            elif view.alone:
                offers.append((3 - _followed(view, hands[side]) - _vote(view, side, views), view, taken))
    chosen: dict[HandView, HandView] = {}
    for _, view, taken in sorted(offers, key=lambda offer: offer[0]):
        if view not in chosen and all(
            (v.camera, v.side) != (view.camera, taken.side) for v in chosen.values()
        ):
            chosen[view] = taken
    return {side: [view for view in chosen.values() if view.side == side] for side in SIDES}


def _followed(view: HandView, hand: HandFollower) -> bool:
    if not (hand.fit and hand.views and hand.agreement > MISTAKEN):
        return False
    return bool(view.misses(hand.fit.landmarks).mean() < AT_FIT)


def _vote(view: HandView, side: str, views: Sequence[HandView]) -> float:
    """How much the cameras that see this same hand take it for that side, from 0 to 1."""
    company = [v for v in views if v is view or (v.camera != view.camera and ray_gap(v, view) < ONE_HAND)]
    return sum(v.taken_for(side).agreement for v in company) / len(company)

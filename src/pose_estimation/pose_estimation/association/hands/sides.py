"""Assigns each view of a hand to the left or the right hand.

The body's wrists decide. With no body, a hand is what it has been, or else what most views take it for.
The constants were tuned with `HandTrack3D`'s.
"""

import math
from collections.abc import Mapping, Sequence

from pose_core.arrays import Floats
from pose_core.humanoid import SIDES
from pose_estimation.association.hands.track import HandTrack3D, ray_gap
from pose_estimation.fit.hands.view import HandView
from pose_estimation.tracking2d.assignment import greedy_assignment

AT_WRIST, AT_FIT, ONE_HAND = 0.2, 0.05, 0.02
"""Metres within which rays pass the body's wrist, the last fit, and another camera's rays of one hand."""
MISTAKEN = 0.35
"""A hand by itself changes side once it has looked less like its own than this."""


def by_side(
    views: Sequence[HandView], wrists: Mapping[str, Floats], hands: Mapping[str, HandTrack3D]
) -> dict[str, list[HandView]]:
    """At most one view a camera for each side. `wrists` are the body's, each (3,), if there is one."""
    bids = []
    for view in views:
        for side in SIDES:
            slot = view.camera, side
            if side in wrists and (miss := math.hypot(*view.across(wrists[side])[0]) / AT_WRIST) < 1:
                bids.append((miss + 0.3 * (1 - view.taken_for(side).agreement), view, slot))
            elif view.alone:
                bids.append((3 - _followed(view, hands[side]) - _vote(view, side, views), view, slot))
    chosen = [view.taken_for(side) for view, (_, side) in greedy_assignment(bids).items()]
    return {side: [view for view in chosen if view.side == side] for side in SIDES}


def _followed(view: HandView, hand: HandTrack3D) -> bool:
    if not (hand.fit and hand.views and hand.agreement > MISTAKEN):
        return False
    return bool(view.misses(hand.fit.landmarks).mean() < AT_FIT)


def _vote(view: HandView, side: str, views: Sequence[HandView]) -> float:
    """How much the cameras that see this same hand take it for that side, from 0 to 1."""
    company = [v for v in views if v is view or (v.camera != view.camera and ray_gap(v, view) < ONE_HAND)]
    return sum(v.taken_for(side).agreement for v in company) / len(company)

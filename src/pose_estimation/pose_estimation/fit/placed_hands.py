"""Hands that the hand network has placed in a close-up: their depths as residuals, and arms that reach them.

The elbow is usually out of the picture, so no chain of segments tells such a hand's depth.
"""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.vectors import lengths, unit
from pose_core.solver import NormalEquations
from pose_estimation.fit.limb_reinitializer import ACROSS, posed_like, trunk_axes
from pose_estimation.fit.model import POINTS, points
from pose_estimation.fit.view import View

RAY_NOISE = 0.005
"""Metres by which the hand network misses a wrist or a knuckle, as in the hand's own fit."""
DEPTH_NOISE, AT_FACE, NOISE_GROWTH = 0.02, 0.2, 0.4
"""Metres by which a depth misses, up to a hand's length from the head, and its growth with each metre more.

At the face, occlusion and contact tell the depth. On the desk only the hand's size does, to about 0.15 m.
"""

_EARS = points("ear")
_FROM_EARS = np.eye(len(POINTS)) - np.eye(len(POINTS))[_EARS].mean(0)
_SHOULDERS, _ELBOWS, _WRISTS = points("shoulder", "elbow", "wrist").reshape(3, 2)
_ELBOW_WAYS = np.array([(0, 0.5, -1), (0, -0.5, -1)])  # forward, left and up: elbows hang, a little outwards


@dataclass(frozen=True, eq=False)
class HandDepths:
    """How far each placed point lies behind the ears, in one view."""

    view: View

    def add(self, equations: NormalEquations, positions: Floats, jacobian: Floats) -> None:
        """Add the residuals of positions (points, 3) along the views' axes, with their Jacobian."""
        placed, away = self.view.placed, _towards_head(self.view)
        offsets = _FROM_EARS[placed] @ positions
        aside = lengths(offsets - np.outer(offsets @ away, away))[:, 0]
        noise = DEPTH_NOISE + NOISE_GROWTH * np.maximum(aside - AT_FACE, 0)
        errors = self.view.hand_depths[placed] - offsets @ away
        equations.add_rows(_FROM_EARS[placed] @ (away @ jacobian), errors, 1 / noise**2)


def reaching(x: Floats, view: View, positions: Floats) -> Floats | None:
    """`x` with two-bone IK for each arm whose placed hand is far from it, if there is one.

    A hand that comes into view is beyond the reach of small steps. Positions (points, 3) are those of `x`.
    """
    if not view.sighting.placed_hands:
        return None
    far = view.placed[_WRISTS] & (view.misses(positions)[_WRISTS] > ACROSS)
    if not far.any():
        return None
    shoulders, rays, away = positions[_SHOULDERS], view.rays[_WRISTS], _towards_head(view)
    depths = (positions[_EARS].mean(0) - view.origin) @ away + np.nan_to_num(view.hand_depths[_WRISTS])
    spans = view.origin + rays * (depths / (rays @ away))[:, None] - shoulders
    upper, lower = lengths(positions[[_ELBOWS, _WRISTS]] - positions[[_SHOULDERS, _ELBOWS]])
    ahead = ((lengths(spans) ** 2 + upper**2 - lower**2) / (2 * lengths(spans))).clip(-upper, upper)
    along, ways = unit(spans), _ELBOW_WAYS @ trunk_axes(positions, shoulders[0] - shoulders[1])
    aside = unit(ways - along * (ways * along).sum(1, keepdims=True))
    shape = positions.copy()
    shape[_ELBOWS] = shoulders + ahead * along + np.sqrt(upper**2 - ahead**2) * aside
    shape[_WRISTS] = shoulders + spans
    return posed_like(x, shape, np.append(far, [False, False]))


def _towards_head(view: View) -> Floats:
    return unit(view.rays[_EARS].sum(0))

"""Epipolar matching: finds the views of different cameras that show one person, and starts a fit on them."""

import statistics
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pose_estimation.association.epipolar import disagreement, meeting_points
from pose_estimation.fit.context import FitContext
from pose_estimation.fit.model import OTHER_SIDE, points
from pose_estimation.fit.person import PersonFit
from pose_estimation.fit.view import View

NEAR = 0.15
"""Two views may show one person if their rays pass, on average, within so many metres."""
FITS = 0.1
"""They do if one skeleton then comes within so many metres of each."""
SEEDS = LEADERS = 3
"""How many views are tried as the seed of a group, and for their own 3D estimate as the start of its fit."""
BEYOND_DOUBT = 0.04
"""No other start is tried once most of three views or more lie so near, in metres, as true views do."""
CLEARLY = 0.06
"""Metres of `mismatch` by which one pairing must beat another to undo it."""

_ANKLES, _HIPS = points("ankle"), points("hip")
_REACH = 1.3  # metres from the hips
_ANKLE_HEIGHT = 0.08
_HINT, _MOST = 0.3, 0.5  # what a wrong size, shape or footing counts for beside the rays, and its cap


def best_group(context: FitContext, seeds: Sequence[View], views: Sequence[View]) -> list[View]:
    """A seed, then the views that agree with it: whoever most views see, then whoever is largest."""
    seeds = sorted(seeds, key=lambda view: -view.prominence)[:SEEDS]
    return max((_mutual_matches(context, seed, views) for seed in seeds), key=len)


def fit_group(context: FitContext, group: list[View]) -> tuple[PersonFit, list[View]] | None:
    """A new fit, and the views that it bears out. The first always stays; alone, it must have depth."""
    while len(group) > 1 or group[0].has_depth:
        leaders = sorted(group, key=lambda view: -view.confidence.sum())[:LEADERS]
        fit = _best_fit(context, group, leaders)
        misses = fit.misses(group)
        if len(group) == 1 or max(misses) < FITS:
            return fit, group
        limit = min(FITS, max(misses[1:]))
        group = [group[0], *(view for view, miss in zip(group[1:], misses[1:], strict=True) if miss < limit)]
    return None


def _best_fit(context: FitContext, group: list[View], leaders: Sequence[View]) -> PersonFit:
    """A body that faces the wrong way fits the rays worse, and has most views' sides against it."""
    costs = {}
    for leader in leaders:
        fit = PersonFit(context, group, _with_depth(leader, group))
        either, labelled = fit.misses(group), fit.misses(group, either_side=False)
        if len(group) > 2 and statistics.median(labelled) < BEYOND_DOUBT:
            return fit
        costs[fit] = sum(either) + 0.02 * sum(labelled)
    return min(costs, key=costs.__getitem__)


def mismatch(view: View, other: View, has_floor: bool) -> float:
    """How unlikely it is that two cameras' views show one person, as a distance in metres.

    The rays of people who stand side by side meet whichever way they are paired. But a wrong pair makes a
    giant who is sunk in the floor, or a dwarf who floats above it.
    """
    trust = view.confidence * other.confidence
    trust = trust * trust[OTHER_SIDE] + 1e-6
    # Midway between left and right, since a view may have those exchanged.
    rays, other_rays, shape = (each + each[OTHER_SIDE] for each in (view.rays, other.rays, view.shape))
    body = meeting_points(view.origin, rays, other.origin, other_rays)
    hints = []
    if view.has_depth and other.has_depth:
        found, expected = (np.cov(each.T, aweights=trust, ddof=0).trace() for each in (body, shape / 2))
        unlike = np.linalg.norm(view.shape - other.shape, axis=1)
        hints += [abs(np.log((found + 1e-9) / (expected + 1e-9))) / 2, np.average(unlike, weights=trust)]
    if has_floor:
        hints.append(abs(body[_ANKLES[0], 2] - _ANKLE_HEIGHT) * trust[_ANKLES[0]])
    return disagreement([view], [other]) + _HINT * float(np.minimum(hints, _MOST).sum())


def better_partner(context: FitContext, view: View, partner: View, views: Sequence[View]) -> View | None:
    """Another of the partner's camera's `views` that goes far better with `view`, if there is one."""
    rivals = [other for other in views if other.camera == partner.camera and other.track != partner.track]
    bar = mismatch(view, partner, context.has_floor) - CLEARLY if rivals else 0
    return next((other for other in rivals if mismatch(view, other, context.has_floor) < bar), None)


def _with_depth(view: View, group: Sequence[View]) -> View:
    """The view with a 3D estimate: its own, or else where its rays meet those that are most nearly square."""
    if view.has_depth:
        return view
    other = min((v for v in group if v is not view), key=lambda v: abs(v.axes[2] @ view.axes[2]))
    ways = other, other.relabelled(OTHER_SIDE)
    other = min(ways, key=lambda way: disagreement([view], [way], either_side=False))
    body = meeting_points(view.origin, view.rays, other.origin, other.rays)
    shape = (body - body[_HIPS].mean(0)).clip(-_REACH, _REACH)
    return replace(view, shape=shape, confidence=np.minimum(view.confidence, other.confidence))


def _mutual_matches(context: FitContext, seed: View, views: Sequence[View]) -> list[View]:
    """The seed, and from each other camera the view that is its best match, if that is mutual."""

    def best(view: View, others: list[View]) -> View:
        return (
            min(others, key=lambda other: mismatch(view, other, context.has_floor))
            if others[1:]
            else others[0]
        )

    gaps = {view: disagreement([seed], [view]) for view in views if view.camera != seed.camera}
    near: dict[str, list[View]] = {}
    for view in sorted((view for view in gaps if gaps[view] < NEAR), key=gaps.__getitem__, reverse=True):
        near.setdefault(view.camera, []).append(view)
    beside = [seed, *(view for view in views if view.camera == seed.camera and view is not seed)]
    partners = [best(seed, others) for others in near.values()]
    return [seed, *(partner for partner in partners if best(partner, beside) is seed)]

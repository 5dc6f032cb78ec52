"""Correspondences between cameras: who is who, which side is which, and where their points lie."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import unit
from pose_estimation.detection.keypoint_model import KeypointModel
from pose_estimation.extrinsics import segments
from pose_estimation.extrinsics.moments import Lifted
from pose_estimation.extrinsics.segments import KIND, LABELLINGS

FAR = 0.3
"""Metres beyond which a point is simply wrong."""
SHAPE_WEIGHT = 0.5
"""What a segment's error counts for beside a ray's miss. Only the shape tells depth, and it is less exact."""
EXCHANGE_COST = 0.004
"""Metres added to the cost of exchanging left and right, so that the network's word stands in a tie."""
PULL = (0.02 / 0.5) ** 2
"""The weight of a point's nearness to the trunk: a ray's noise over a limb's reach, squared."""
SAME_POSE = 0.08
"""Metres between two poses' points within which a network repeats its errors. It is empirical."""


@dataclass(frozen=True, eq=False)
class Matches:
    """Samples, each of one person at one moment as several cameras saw them."""

    views: Lifted
    """(samples, cameras), with the same side on the left in all."""
    moment: Ints
    """(samples,)."""
    person: Ints
    """(samples,) from 0, which is whoever moves most."""
    exchanged: Flags
    """(samples,) whether the cameras disagreed about left and right. Then their directions are in doubt."""
    weight: Floats
    """(samples,) one over the number of samples with much the same pose, so they count distinct poses."""

    def __getitem__(self, rows: Flags | Ints) -> "Matches":
        return Matches(*(array[rows] for array in vars(self).values()))

    def __len__(self) -> int:
        return len(self.moment)


def triangulate(views: Lifted, cameras: Sequence[Camera]) -> tuple[Floats, Floats]:
    """Midpoint triangulation of views (..., cameras). A weak pull to the trunk settles facing cameras.

    Returns the points (..., points, 3), and their distances from the rays (..., cameras, points) in metres.
    """
    rotations = np.array([camera.rotation.T for camera in cameras])
    origins = np.array([camera.position for camera in cameras])[:, None]
    rays, weights = unit(views.rays) @ rotations, views.confidence[..., None]
    shares = weights.sum(-2, keepdims=True) + 1e-9
    trunk = (shares * (views.centre[..., None, :] @ rotations + origins)).sum(-3) / shares.sum(-3)
    normal = (weights.sum(-3)[..., None] + PULL) * np.eye(3)
    normal -= np.einsum("...cpi,...cpj->...pij", weights * rays, rays)
    right = (weights * (origins - rays * (rays * origins).sum(-1, keepdims=True))).sum(-3) + PULL * trunk
    positions = np.linalg.solve(normal, right[..., None])[..., 0]
    offsets = positions[..., None, :, :] - origins
    along = np.maximum((offsets * rays).sum(-1, keepdims=True), 0)
    return positions, np.linalg.norm(offsets - along * rays, axis=-1)


def stacked(views: Sequence[Lifted]) -> Lifted:
    """Puts several cameras' views along a new, last axis."""
    columns = zip(*(vars(view).values() for view in views), strict=True)
    return Lifted(*(np.stack(arrays, views[0].track.ndim) for arrays in columns))


def relabelled(views: Lifted, labellings: Ints) -> Lifted:
    """Views (n,) with their points in the order of `LABELLINGS[labellings]`."""
    rows = np.arange(len(labellings))[:, None], LABELLINGS[labellings]
    return replace(views, rays=views.rays[rows], confidence=views.confidence[rows])


def pair_costs(views: Sequence[Lifted], cameras: Sequence[Camera], model: KeypointModel) -> Floats:
    """(moments, slots, slots, labellings) how badly two cameras' people fit together, in metres.

    It is the gap between their rays, plus how far the triangulated body is from the shape that either sees.
    """
    both = (views[0].track[:, :, None] >= 0) & (views[1].track[:, None] >= 0)
    costs = np.full((*both.shape, len(LABELLINGS)), np.inf)
    moment, slot, other_slot = np.nonzero(both)
    first, second = views[0][moment, slot], views[1][moment, other_slot]
    lengths = segments.typical_lengths(model)[KIND, None]
    for index, order in enumerate(LABELLINGS):
        pair = stacked([first, relabelled(second, np.full(len(moment), index))])
        positions, misses = triangulate(pair, cameras)
        shared, errors = pair.confidence.prod(1), []
        for view, camera, own in zip((first, second), cameras, (LABELLINGS[0], order), strict=True):
            seen, found = view.directions[:, :-1] @ camera.rotation.T, segments.vectors(positions[:, own])
            weights = segments.weakest_end(shared[:, own]) + 1e-9
            size = _mean(np.linalg.norm(found, axis=2), weights) / _mean(lengths.T, weights) + 1e-9
            gaps = np.linalg.norm(found / size[:, None, None] - lengths * seen, axis=2)
            errors.append(_mean(np.minimum(gaps, FAR), weights))
        cost = _mean(np.minimum(misses.sum(1), FAR), shared + 1e-9) + SHAPE_WEIGHT * np.minimum(*errors)
        enough = (shared > 0).sum(1) >= len(segments.TRUNK)
        costs[moment, slot, other_slot, index] = np.where(enough, cost + EXCHANGE_COST * (index > 0), np.inf)
    return costs


def match(views: Sequence[Lifted], cameras: Sequence[Camera], model: KeypointModel, limit: float) -> Matches:
    """Greedy matching of each camera's people to those of later cameras, up to a `pair_costs` of `limit`."""
    free = [view.track >= 0 for view in views]
    parts = []
    for lead in range(len(views) - 1):
        moment, slot = np.nonzero(free[lead])
        slots, labellings = np.full((2, len(views), *free[lead].shape), -1)
        slots[lead], labellings[:] = np.arange(free[lead].shape[1]), 0
        for other in range(lead + 1, len(views)):
            pair = [replace(views[i], track=np.where(free[i], views[i].track, -1)) for i in (lead, other)]
            costs = pair_costs(pair, (cameras[lead], cameras[other]), model)
            for _ in range(min(costs.shape[1:3])):
                flat = costs.reshape(len(costs), -1)
                rows = np.flatnonzero(flat.min(1) < limit)
                own, theirs, labelling = np.unravel_index(flat.argmin(1)[rows], costs.shape[1:])
                slots[other, rows, own], labellings[other, rows, own] = theirs, labelling
                costs[rows, own] = costs[rows, :, theirs] = np.inf
                free[other][rows, theirs] = False
        kept = (slots[:, moment, slot] >= 0).sum(0) > 1
        moment, slot = moment[kept], slot[kept]
        chosen = []
        for view, own, labelling in zip(
            views, slots[:, moment, slot], labellings[:, moment, slot], strict=True
        ):
            chosen.append(relabelled(view[moment, own], labelling))
            chosen[-1].confidence[own < 0], chosen[-1].track[own < 0] = 0, -1
        parts.append((*vars(stacked(chosen)).values(), moment, labellings[:, moment, slot].any(0)))
    *arrays, moment, exchanged = map(np.concatenate, zip(*parts, strict=True))
    matched = Lifted(*arrays)
    weight = _novelty(triangulate(matched, cameras)[0], (matched.confidence > 0).sum(1) > 1)
    return Matches(matched, moment, _identities(matched.track, moment, weight), exchanged, weight)


def _mean(values: Floats, weights: Floats) -> Floats:
    return (values * weights).sum(-1) / weights.sum(-1)


def _novelty(positions: Floats, seen: Flags) -> Floats:
    """One over the kernel density of poses (samples, points, 3), compared at the points that both show."""
    mask = seen.astype(float)
    flat = (positions * mask[..., None]).reshape(len(mask), 3 * mask.shape[1])
    squares = (mask * (positions**2).sum(2)) @ mask.T
    distances = (squares + squares.T - 2 * flat @ flat.T + 1e-6) / (mask @ mask.T + 1e-6)
    return 1 / np.maximum(np.exp(-distances / (2 * SAME_POSE**2)).sum(1), 1)


def _identities(tracks: Ints, moment: Ints, weight: Floats) -> Ints:
    """Joins samples whose tracks (samples, cameras) mostly agree, unless they are of one moment."""
    groups, group = np.unique(tracks, axis=0, return_inverse=True)
    group, person = group.ravel(), np.full(len(tracks), -1)
    for index in np.argsort(-np.bincount(group, minlength=len(groups))):
        own = group == index
        votes = np.bincount(person + 1, ((tracks == groups[index]) & (tracks >= 0)).sum(1))[1:]
        known = [
            p for p in np.argsort(-votes) if votes[p] and not np.isin(moment[own], moment[person == p]).any()
        ]
        person[own] = known[0] if known else person.max() + 1
    return np.argsort(np.argsort(-np.bincount(person, weight)))[person]

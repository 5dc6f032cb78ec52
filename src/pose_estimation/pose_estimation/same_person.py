"""Picks one person out of several in each camera's views, for the checks that compare cameras."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, product

import numpy as np

from pose_estimation.epipolar import disagreement
from pose_estimation.fit.view import View
from pose_estimation.matching import SEEDS, mismatch
from pose_estimation.moments import nearest

UNRELATED = 0.5
"""Metres of `mismatch` from which two tracks simply show different people."""
AGREE = 0.06
"""Metres between rays, under which two cameras show somebody in the same place."""
ENOUGH = 8
"""The fewest views by which a camera is judged."""


def is_crowded(views: Sequence[View]) -> bool:
    """Whether one camera's views, in order, ever show two people at once."""
    return any(a.stamp == b.stamp for a, b in pairwise(views))


def same_person(
    clips: Mapping[str, Sequence[View]], delays: Mapping[str, float], times: Sequence[float], has_floor: bool
) -> dict[str, list[View]]:
    """From each camera's views, the track of the person on whom most cameras agree at these `times`.

    That needs no fit, since a late, mirrored or moved camera is still nearer to the right person than to
    another. A camera that misses that person, but agrees on somebody else, is sound, and is left out.
    """
    cameras = {name: tracks for name, views in clips.items() if (tracks := _tracks(views, times))}
    if len(cameras) < 2:
        return {}
    samples = {
        name: [[nearest(track, time + delays[name]) for time in times] for track in tracks]
        for name, tracks in cameras.items()
    }

    def cost(views: list[View], others: list[View]) -> float:
        costs = [
            np.median([mismatch(a, b, has_floor) for a, b in zip(views, way, strict=True)])
            for way in (others, [view.flipped() for view in others])
        ]
        return min(UNRELATED, *map(float, costs))

    choices = []
    for lead in sorted(samples, key=lambda name: -len(samples[name]))[: SEEDS - 1]:
        for index, seed in enumerate(samples[lead]):
            others = (name for name in samples if name != lead)
            choice = {
                name: min((cost(seed, own), i) for i, own in enumerate(samples[name])) for name in others
            }
            choices.append((sum(each for each, _ in choice.values()), lead, choice | {lead: (0.0, index)}))
    _, lead, choice = min(choices, key=lambda entry: entry[0])
    picked = {name: samples[name][index] for name, (_, index) in choice.items()}

    def shows_others(name: str) -> bool:
        if name == lead or disagreement(picked[lead], picked[name]) < AGREE:
            return False
        rest = (views for other in samples if other != name for views in samples[other])
        return any(disagreement(a, b) < AGREE for a, b in product(samples[name], rest))

    return {name: tracks[choice[name][1]] for name, tracks in cameras.items() if not shows_others(name)}


def misfit(reference: Sequence[View], everybody: Sequence[View], delay: float) -> float:
    """Mean metres between one person's rays and the nearest in another camera, whose stamps are so late."""
    distances = []
    for view in reference[:: -(-len(reference) // (2 * ENOUGH))]:
        stamp = nearest(everybody, view.stamp + delay).stamp
        distances.append(min(disagreement([view], [other]) for other in everybody if other.stamp == stamp))
    return float(np.mean(distances))


def _tracks(views: Sequence[View], times: Sequence[float]) -> list[list[View]]:
    """The views of each track that lasts through these times."""
    tracks = [[view for view in views if view.track == track] for track in {view.track for view in views}]
    return [
        own for own in tracks if len(own) >= ENOUGH and own[0].stamp <= times[0] <= times[-1] <= own[-1].stamp
    ]

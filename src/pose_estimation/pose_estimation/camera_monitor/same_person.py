"""Picks one person out of several in each camera's views, for the checks that compare cameras."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from pose_estimation.association.epipolar import disagreement
from pose_estimation.association.matching import mismatch
from pose_estimation.camera_monitor.simultaneous import nearest
from pose_estimation.fit.view import View

SEED_CAMERAS = 2
"""How many cameras' people are tried. One may be the camera at fault."""
MAX_MISMATCH = 0.5
"""Metres of `mismatch`, about a body's width, from which two tracks show different people."""
MOTION_ALLOWANCE = 0.05
"""Metres of `mismatch` that a moving person may have above a still one. The value is empirical."""
MAX_RAY_GAP = 0.06
"""Metres between rays under which two cameras agree on a person. It is half the gap of a moved camera."""
MIN_VIEWS = 8
"""The fewest views by which a camera is judged. A camera at 6 Hz gives so many in `JUDGED_SPAN`."""


class _Choice(NamedTuple):
    lead: str
    indices: dict[str, int]
    """Of the track in each camera that goes best with the lead's."""
    cost: float
    motion: float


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
        return min(MAX_MISMATCH, *map(float, costs))

    def match(lead: str, index: int) -> _Choice:
        seed, others = samples[lead][index], [name for name in samples if name != lead]
        best = {name: min((cost(seed, own), i) for i, own in enumerate(samples[name])) for name in others}
        indices = {name: i for name, (_, i) in best.items()} | {lead: index}
        return _Choice(lead, indices, float(np.mean([each for each, _ in best.values()])), _motion(seed))

    leads = sorted(samples, key=lambda name: -len(samples[name]))[:SEED_CAMERAS]
    choices = [match(lead, index) for lead in leads for index in range(len(samples[lead]))]
    # Of those on whom the cameras agree about as well, whoever moves most shows best which camera is late.
    bar = min(choice.cost for choice in choices) + MOTION_ALLOWANCE
    lead, indices, *_ = max((each for each in choices if each.cost <= bar), key=lambda each: each.motion)
    picked = {name: samples[name][index] for name, index in indices.items()}

    def shows_others(name: str) -> bool:
        if name == lead or disagreement(picked[lead], picked[name]) < MAX_RAY_GAP:
            return False
        rest = (views for other in samples if other != name for views in samples[other])
        return any(disagreement(a, b) < MAX_RAY_GAP for a, b in product(samples[name], rest))

    return {name: tracks[indices[name]] for name, tracks in cameras.items() if not shows_others(name)}


def misfit(views: Sequence[View], others: Sequence[View], delay: float) -> float:
    """Mean metres from everybody's rays in one camera to the nearest in another, whose stamps are so late."""
    distances = []
    for time in np.linspace(views[0].stamp, views[-1].stamp, 2 * MIN_VIEWS).tolist():
        theirs = _image_at(others, time + delay)
        distances += [
            min(disagreement([view], [other]) for other in theirs) for view in _image_at(views, time)
        ]
    return float(np.mean(distances))


def _image_at(views: Sequence[View], time: float) -> list[View]:
    stamp = nearest(views, time).stamp
    return [view for view in views if view.stamp == stamp]


def _motion(views: Sequence[View]) -> float:
    return float(np.ptp([view.rays for view in views], axis=0).mean())


def _tracks(views: Sequence[View], times: Sequence[float]) -> list[list[View]]:
    """The views of each track that lasts through these times."""
    tracks = [[view for view in views if view.track == track] for track in {view.track for view in views}]
    return [
        own
        for own in tracks
        if len(own) >= MIN_VIEWS and own[0].stamp <= times[0] <= times[-1] <= own[-1].stamp
    ]

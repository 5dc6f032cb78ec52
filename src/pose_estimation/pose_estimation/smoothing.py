"""Offline smoothing: every frame is filtered first, and then each person's motion is fitted again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.face import Face
from pose_core.pose import Pose, Poses
from pose_estimation.fit.batch_smoother import refit
from pose_estimation.fit.person import PersonFit
from pose_estimation.fit.residuals.contacts import planted_bones
from pose_estimation.fit.residuals.frame import FrameResiduals
from pose_estimation.fit.residuals.prior import with_hindsight
from pose_estimation.fusion import Fusion
from pose_estimation.parts import PersonParts
from pose_estimation.sync.delay_buffer import CameraObservation

BLOCK, OVERLAP = 1800, 90
"""Frames that are kept and fitted together, which bounds the memory, and the further frames that they see.

The first block that has a person measures their bones, and the later ones keep those.
"""
_ANCHORS = 2  # final frames, from whose place and speed the next block goes on


@dataclass(eq=False)
class _Entry:
    """One person in one frame."""

    fit: PersonFit
    residuals: FrameResiduals
    coordinates: Floats
    is_final: bool = False


class _Frame(NamedTuple):
    bodies: Poses
    claims: list[PersonParts]
    entries: dict[int, _Entry]
    lens: Camera | None


def smoothed(fusion: Fusion, frames: Iterable[tuple[list[CameraObservation], float]]) -> Iterator[Poses]:
    """Take each frame's observations and time. Poses come out a `BLOCK` at a time."""
    take: list[_Frame] = []
    histories: dict[int, list[_Entry]] = defaultdict(list)
    for observations, stamp in frames:
        bodies, claims = fusion.fit_bodies(observations, stamp)
        for person, fit in fusion.fits.items():
            history = histories[person]
            if not history or history[-1].residuals.samples is not fit.residuals.samples:
                history.append(_Entry(fit, fit.residuals, fit.coordinates))
        entries = {person: histories[person][-1] for person in fusion.fits}
        take.append(_Frame(bodies, claims, entries, fusion.cameras.latest))
        if len(take) == BLOCK + OVERLAP:
            yield from _finish(fusion, take, histories.values(), BLOCK)
            del take[:BLOCK]
            for history in histories.values():
                del history[: max(sum(entry.is_final for entry in history) - OVERLAP, 0)]
    yield from _finish(fusion, take, histories.values(), len(take))


def _finish(
    fusion: Fusion, take: list[_Frame], histories: Iterable[list[_Entry]], count: int
) -> Iterator[Poses]:
    """The poses of the first `count` frames."""
    for history in histories:
        if not history[-1].is_final:
            _refit(history)
    futures = _faces_backwards(fusion, take)
    for bodies, claims, entries, lens in take[:count]:
        for entry in entries.values():
            entry.is_final = True
        fusion.placement = lens, {person: entry.coordinates for person, entry in entries.items()}
        people = tuple(_posed(pose, entries[pose.person]) for pose in bodies.people)
        claims = [
            replace(c, coordinates=entries[c.person].coordinates) if c.person in entries else c
            for c in claims
        ]
        poses, future = fusion.add_parts(replace(bodies, people=people), claims), futures.pop()
        yield replace(
            poses, people=tuple(_with_future(pose, future.get(pose.person)) for pose in poses.people)
        )


def _faces_backwards(fusion: Fusion, take: list[_Frame]) -> list[dict[int, Face | None]]:
    """Each frame's faces by person, from the last frame to the first. This also learns the resting faces."""
    if "faces" not in fusion.parts.kinds:
        return [{}] * len(take)
    frames = (fusion.add_parts(bodies, claims, ["faces"]) for bodies, claims, *_ in reversed(take))
    return [{pose.person: pose.face for pose in poses.people} for poses in frames]


def _with_future(pose: Pose, future: Face | None) -> Pose:
    """Forward-backward filtering: the mean of the two ways has no lag, and less noise than either."""
    return replace(pose, face=future.towards(pose.face, 0.5)) if future and pose.face else pose


def _refit(history: list[_Entry]) -> None:
    for _, group in groupby(history, lambda entry: entry.fit):
        entries = list(group)
        priors = with_hindsight([entry.residuals.samples for entry in entries])
        for entry, prior in zip(entries, priors, strict=True):
            entry.residuals = replace(entry.residuals, prior=prior)
    history = history[max(sum(entry.is_final for entry in history) - _ANCHORS, 0) :]
    joined = np.array([entry.fit is history[i - 1].fit for i, entry in enumerate(history)])
    xs, final = np.array([e.coordinates for e in history]), np.array([e.is_final for e in history])
    for entry, x in zip(history, refit([e.residuals for e in history], xs, joined, final), strict=True):
        entry.coordinates = x


def _posed(pose: Pose, entry: _Entry) -> Pose:
    residuals, context = entry.residuals, entry.residuals.context
    context.solver.kinematics.move(entry.coordinates)
    translations, rotations = context.bones(entry.coordinates)
    planted = planted_bones(residuals.moving_points(), residuals.prior) & context.has_floor
    return replace(pose, translations=translations, rotations=rotations, planted=planted)

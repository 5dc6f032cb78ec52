"""Whole takes fitted again with hindsight: the poses of a first pass in, better ones out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.pose import Pose, Poses
from pose_estimation.fit.batch_smoother import refit
from pose_estimation.fit.frame_residuals import FrameResiduals
from pose_estimation.fit.person import PersonFit
from pose_estimation.fusion import Fusion
from pose_estimation.sync.delay_buffer import CameraObservation


@dataclass(eq=False)
class _Entry:
    """One person at one moment."""

    fit: PersonFit
    moment: FrameResiduals
    coordinates: Floats


def smoothed(fusion: Fusion, moments: Iterable[tuple[list[CameraObservation], float]]) -> Iterator[Poses]:
    """Take each moment's shots and time. Nothing comes out until the last has gone in."""
    histories: dict[int, list[_Entry]] = defaultdict(list)
    take = []
    for shots, stamp in moments:
        bodies, claims = fusion.fit_bodies(shots, stamp)
        for person, fit in fusion.fits.items():
            history = histories[person]
            if not history or history[-1].moment is not fit.moment:
                history.append(_Entry(fit, fit.moment, fit.coordinates))
        take.append((bodies, claims, {person: histories[person][-1] for person in fusion.fits}))
    for history in histories.values():
        _refit(history)
    for bodies, claims, entries in take:
        people = tuple(_posed(pose, entries[pose.person]) for pose in bodies.people)
        claims = [
            replace(c, coordinates=entries[c.person].coordinates) if c.person in entries else c
            for c in claims
        ]
        yield fusion.add_hands(replace(bodies, people=people), claims)


def _refit(history: list[_Entry]) -> None:
    joined = np.array([entry.fit is history[i - 1].fit for i, entry in enumerate(history)])
    xs = refit([entry.moment for entry in history], np.array([e.coordinates for e in history]), joined)
    for entry, x in zip(history, xs, strict=True):
        entry.coordinates = x


def _posed(pose: Pose, entry: _Entry) -> Pose:
    room = entry.moment.room
    room.solver.kinematics.move(entry.coordinates)
    translations, rotations = room.bones(entry.coordinates)
    return replace(pose, translations=translations, rotations=rotations)

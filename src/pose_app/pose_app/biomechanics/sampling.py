"""Brings a recording, whose frames may come at any times, to one even rate."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from avatar_retarget.motion_files.recording import Part, Recording
from pose_core.arrays import Flags, Floats


def even_times(take: Recording[Any]) -> Floats:
    """Seconds from the first frame."""
    return np.linspace(0, take.times[-1], round(take.times[-1] / take.period()) + 1)


def resampled(take: Recording[Any], part: Part[Any], rows: Sequence[Floats]) -> Floats:
    """Linear interpolation at the `even_times` of one row for each of the part's frames.

    It is NaN where the person is missing, where the take itself has a gap, and beyond a row that is short.
    """
    times, wanted = np.array([*take.times, np.inf]), even_times(take)
    values = np.full((len(times), *max(row.shape for row in rows)), np.nan, np.float32)
    for frame, row in zip(part.frames, rows, strict=True):
        values[frame, : len(row)] = row
    before = np.searchsorted(times, wanted, "right") - 1
    since, step = wanted - times[before], np.diff(times)[before]
    shares = np.where(step < take.gap(), since / step, np.nan).astype(np.float32)
    result = values[before] + ((values[before + 1] - values[before]).T * shares).T
    nearest = before + (since > step / 2)
    at_edge = (np.isnan(result).T & (np.abs(times[nearest] - wanted) < take.period() / 2)).T
    return np.where(at_edge, values[nearest], result)


def spans(flags: Flags) -> list[slice]:
    """Each unbroken run of true flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]

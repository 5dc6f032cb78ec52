"""Gait events by the coordinate method of Zeni, Richards and Higginson (2008), and the steps between them.

A foot strikes when its heel is furthest ahead of the hips, and leaves when its toes are furthest behind. All
is measured from the hips, so it holds on a treadmill and for a camera that follows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from pose_app.biomechanics.sampling import spans
from pose_core.arrays import Floats
from pose_core.geometry.vectors import unit
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS

SMOOTHING = 0.022
"""The standard deviation in seconds of a Gaussian filter that cuts off at 6 Hz, as is usual for gait."""
TURNING = 0.25
"""The same for the walking direction, about which the pelvis swings once in a stride."""
SHORTEST_STEP = 0.2
"""In leg lengths. It is about twice the noise between two feet that one camera sees."""
LOW = 0.25
"""Leg lengths above the lowest sole, beyond which a foot is kicking or in flight."""
STEP_TIMES = (0.2, 1.5)
"""The seconds between two strikes of one walk: from a sprint to 40 steps a minute."""
FLIGHT = 0.07
"""Seconds on neither foot that make a step part of a run: more than one frame at 15 a second."""
IRREGULAR = 1.4
"""A step that is so many times quicker or slower than the median is left out of the cadence."""
NEARLY = 0.04
"""Leg lengths from a heel's furthest place: see `_strike_time`.

On rendered walks and on opencap's, the strikes hardly change from 0.025 to 0.06.
"""


@dataclass(frozen=True)
class Event:
    time: float
    side: str


@dataclass(frozen=True)
class Step(Event):
    """It ends with a strike of the foot on this side."""

    duration: float
    length: float
    """Metres from the other foot's print to this one's, along the walk. NaN in a run."""


@dataclass(frozen=True)
class Gait:
    strikes: list[Event]
    offs: list[Event]
    steps: list[Step]
    cadence: float
    """Steps a minute, or NaN where nobody walks."""


@dataclass(frozen=True)
class _Lead:
    """A time in which one foot is ahead. The times are NaN for events beyond the ends of the tracking."""

    side: int
    passing: float
    """When it passed the other foot. That is the sharpest of the three events, so it helps the cadence."""
    strike: float
    off: float
    """Of the other foot."""
    length: float


def find_gait(times: Floats, markers: Floats) -> Gait:
    """From even `times` and markers (frames, 33 or more, 3) that follow `JOINTS`, with NaN in the gaps."""
    strikes, offs, steps, durations = [], [], [], []
    for span in spans(np.isfinite(markers[:, : len(JOINTS)].sum((1, 2)))):
        if span.stop - span.start < 3:
            continue
        for one, other in pairwise(_leads(times[span], markers[span])):
            gaps = other.strike - one.strike, other.off - one.off, other.passing - one.passing
            usual = [gap for gap in gaps if STEP_TIMES[0] < gap < STEP_TIMES[1]]
            if one.side == other.side or not usual:
                continue
            durations += usual
            strikes += [Event(lead.strike, SIDES[lead.side]) for lead in (one, other)]
            offs += [Event(lead.off, SIDES[1 - lead.side]) for lead in (one, other)]
            if gaps[0] in usual:
                steps.append(Step(other.strike, SIDES[other.side], gaps[0], other.length))
    if not steps:
        return Gait([], [], [], np.nan)
    median = sorted(durations)[len(durations) // 2]
    regular = [each for each in durations if 1 / IRREGULAR < each / median < IRREGULAR]
    return Gait(_known(strikes), _known(offs), steps, 60 / float(np.mean(regular)))


def _known(events: list[Event]) -> list[Event]:
    return list(dict.fromkeys(event for event in events if np.isfinite(event.time)))


def _leads(times: Floats, markers: Floats) -> Iterator[_Lead]:
    def pair(name: str, seconds: float = SMOOTHING) -> Floats:
        both = markers[:, [JOINTS.index(f"{side}_{name}") for side in SIDES]].astype(float)
        return gaussian_filter1d(both, seconds / (times[1] - times[0]), axis=0, mode="nearest")

    hips, knees, heels, toes = map(pair, ("hip", "knee", "heel", "foot_index"))
    leg = np.linalg.norm([knees - hips, heels - knees], axis=-1).sum(0).mean()
    foot = np.linalg.norm(toes - heels, axis=-1).mean()
    across = pair("hip", TURNING) + pair("shoulder", TURNING)
    forward = unit(np.cross(across[:, 0] - across[:, 1], (0, 0, 1)))[:, None]
    heels_ahead, toes_ahead = (((p - hips.mean(1, keepdims=True)) * forward).sum(2) for p in (heels, toes))
    soles = np.minimum(heels, toes)[..., 2]
    is_low = soles - soles.min(1, keepdims=True) < LOW * leg
    is_upright = hips[..., 2].mean(1) - soles.min(1) > 2 * leg / 3

    apart = heels_ahead[:, 0] - heels_ahead[:, 1]
    leading = [(span, side) for side in (0, 1) for span in spans(apart * (1 - 2 * side) > 0)]
    for span, side in sorted(leading, key=lambda each: each[0].start):
        strike = span.start + int(heels_ahead[span, side].argmax())
        off = span.start + int(toes_ahead[span, 1 - side].argmin())
        if np.abs(apart[span]).max() > SHORTEST_STEP * leg and is_low[strike, side] and is_upright[strike]:
            # The gap is widest while both feet stand. The other heel has lifted by then, but not its toes.
            length = (heels_ahead[span, side] - toes_ahead[span, 1 - side]).max() + foot
            is_walk = times[strike] - times[off] < FLIGHT and is_low[strike, 1 - side]
            yield _Lead(
                side,
                _crossing(times, apart, 0, span.start - 1) if span.start else np.nan,
                _strike_time(times, heels_ahead[:, side] / leg, strike),
                _peak_time(times, -toes_ahead[:, 1 - side], off),
                float(length) if is_walk else np.nan,
            )


def _strike_time(times: Floats, ahead: Floats, index: int) -> float:
    """When a heel's swing ends: at its peak, or earlier if the fit lingers or overshoots there.

    A parabola takes as long from four times `NEARLY` to `NEARLY` as from there to its top.
    """
    peak, crossings = _peak_time(times, ahead, index), []
    for level in ahead[index] - NEARLY * np.array([4, 1]):
        last = next((frame for frame in reversed(range(index)) if ahead[frame] < level), None)
        if last is None or np.isnan(peak):
            return peak
        crossings.append(_crossing(times, ahead, level, last))
    return min(peak, 2 * crossings[1] - crossings[0])


def _crossing(times: Floats, values: Floats, level: float, before: int) -> float:
    """When the values pass that level, between the frame `before` and the next."""
    share = (level - values[before]) / (values[before + 1] - values[before])
    return float(times[before] + share * (times[1] - times[0]))


def _peak_time(times: Floats, values: Floats, index: int) -> float:
    """The top of the parabola through a peak and its neighbours, or NaN if it is no peak."""
    if not 0 < index < len(times) - 1:
        return np.nan
    rise, fall = values[index] - values[[index - 1, index + 1]]
    if rise <= 0 or fall < 0:
        return np.nan
    return float(times[index] + (times[1] - times[0]) * (rise - fall) / (rise + fall) / 2)

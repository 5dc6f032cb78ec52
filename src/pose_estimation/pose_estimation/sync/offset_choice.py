"""Chooses the time offset of two videos, from their motion, their sound, a rig, and what the user said."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pose_estimation.sync.clock_map import ClockMap
from pose_estimation.sync.motion_match import CERTAIN, Match
from pose_estimation.sync.motion_search import find_matches
from pose_estimation.sync.trajectories import RATE, Trajectories

LONGEST = 62.0
"""Seconds. Two videos can be so far apart if each starts within half a minute of a third."""
SHARED_MOTION = 0.5, 2.0
"""Seconds. Two videos must share half of the shorter one's motion, within these bounds. One step takes the
first; and of different performances, pieces shorter than the second often look alike."""
GOOD, FAIR = 0.7, 0.4
"""Agreements. On real and rendered pairs, true offsets gave 0.75 to 0.99, and other performances up to 0.62.
A fair one is believed if something else speaks for it, since slow or badly seen motion agrees less."""
STRONG = 2.0
"""The evidence, and the factor over any other's, that speak for a fair agreement. False ones had 1.1."""
RAYS_MEET = 0.06
"""Metres. Rays of a real rig miss by 0.02 to 0.03, and those to different performances by 0.08 and more."""


@dataclass(frozen=True)
class Hint:
    """An offset that is likely for another reason than the motion."""

    offset: float
    reach: float
    """Seconds by which the motion may correct it."""
    tolerance: float
    """Seconds of correction under which it stays exactly as it is. With 0, the motion always refines it."""
    source: str
    """For the report. It is empty for a mere guess."""
    binding: bool = False
    """Whether it holds even where the motion speaks against it."""


@dataclass(frozen=True)
class Choice:
    clock: ClockMap | None
    """None if nothing decides."""
    source: str = ""
    rivals: tuple[float, ...] = ()
    """Offsets that fit as well as any."""
    moves: bool = True
    """Whether both videos show enough motion to be compared."""


def choose_offset(
    reference: Trajectories,
    video: Trajectories,
    hints: Sequence[Hint],
    ray_gap: Callable[[ClockMap], float] | None = None,
) -> Choice:
    """The first of the `hints` that the motion allows, or else the one offset that the motion shows.

    With a rig, `ray_gap` gives the metres by which the two cameras' rays miss each other.
    """
    motion = min(reference.moving.sum(), video.moving.sum()) / RATE
    least = min(max(motion / 2, SHARED_MOTION[0]), SHARED_MOTION[1])
    moves = motion >= SHARED_MOTION[1]
    is_bound = any(hint.binding for hint in hints)
    matches = [] if is_bound else find_matches(reference, video, (-LONGEST, LONGEST), least)
    best = _unrefuted(_plausible(matches))
    if ray_gap and len(best) > 1:
        gaps = [ray_gap(match.clock) for match in best]
        best = [match for match, gap in zip(best, gaps, strict=True) if _is_as_small(gap, min(gaps))]

    def allows(near: Match) -> bool:
        if near.agreement < FAIR or any(match.lead(near) > CERTAIN for match in best):
            return False
        if ray_gap and best:
            return _is_as_small(ray_gap(near.clock), ray_gap(best[0].clock))
        if best:
            return near.agreement > GOOD
        return near.agreement > GOOD or not ray_gap or ray_gap(near.clock) < RAYS_MEET

    for hint in hints:
        limits = hint.offset - hint.reach, hint.offset + hint.reach
        near = next(iter(find_matches(reference, video, limits, SHARED_MOTION[0])), None)
        if near and allows(near):
            clock = _corrected(hint, near)
            if hint.source:
                return Choice(clock, hint.source if clock.offset == hint.offset else "")
            rivals = [match for match in best if not match.coincides(near) and near.lead(match) < CERTAIN]
            return Choice(clock, "", _offsets([near, *rivals]))
        clock = ClockMap(hint.offset)
        is_unopposed = not best and (not moves or (ray_gap is not None and ray_gap(clock) < RAYS_MEET))
        if hint.binding or is_unopposed:
            return Choice(clock, hint.source)
    return Choice(best[0].clock if len(best) == 1 else None, "", _offsets(best), moves)


def _is_as_small(gap: float, least: float) -> bool:
    """Gaps between rays vary by about a third with the frames that they are taken from."""
    return gap <= 1.5 * least + 0.005


def _plausible(matches: Sequence[Match]) -> list[Match]:
    """Of matches with the best first, those that can be the same performance."""
    if not matches:
        return []
    first, *rest = matches
    if first.agreement > FAIR and first.evidence > STRONG * max([1.0, *(match.evidence for match in rest)]):
        return [first]
    return [match for match in matches if match.agreement > GOOD and match.evidence > first.evidence / 2]


def _unrefuted(matches: Sequence[Match]) -> list[Match]:
    """Those that no other explains clearly better, best first."""
    refuted = [match for match in matches if any(other.lead(match) > CERTAIN for other in matches)]
    left = [match for match in matches if match not in refuted]
    # Half a step later a walk looks the same, with left and right exchanged. Networks are seldom so wrong.
    left = [match for match in left if not match.exchanged] or left

    def is_cut_off(match: Match) -> bool:
        """What refutes a nearer offset would refute this one too, if the overlap still held it."""
        low, high = sorted((left[0].clock.offset, match.clock.offset))
        return match.seconds < left[0].seconds and any(low < each.clock.offset < high for each in refuted)

    return [match for match in left if not is_cut_off(match)]


def _corrected(hint: Hint, match: Match) -> ClockMap:
    ends = match.stamps[[0, -1]]
    change = abs(match.clock(ends) - ends - hint.offset).max()
    is_certain = change > max(hint.tolerance, CERTAIN * match.deviation)
    return match.clock if is_certain or not hint.tolerance else ClockMap(hint.offset)


def _offsets(matches: Sequence[Match]) -> tuple[float, ...]:
    return tuple(match.clock.offset for match in matches) if len(matches) > 1 else ()

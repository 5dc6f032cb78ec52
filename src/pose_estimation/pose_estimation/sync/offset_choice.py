"""Chooses the time offset of two videos, from their motion, their sound, a rig, and what the user said."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from pose_core.arrays import Floats
from pose_estimation.sync.clock_map import ClockMap
from pose_estimation.sync.epipolar_flow import fundamental_matrix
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
WEAK = 1.1
"""The most evidence that unlike performances gave."""
STRONG, MARGIN = 2.0, 1.6
"""A fair agreement needs this evidence, and this many times any other offset's. Two parts of one exercise
gave 2.0 and 1.4, and slow motion at its true offset 2.4 and 1.7."""
RIVAL, TIE = 0.7, 0.85
"""Shares of the best evidence. The first makes a rival: an exact repeat has it with half the overlap. From
the second on, a match that keeps left and right wins over one that exchanges them."""
UNSHARED = 1.7
"""Evidence that is needed on top, times the share of the motion that lies outside the overlap. Short pieces
at the videos' ends are where an exercise that was done twice looks like one."""
BY_MOTION = "by the motion"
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
    """For the report. It is empty if the offset is a guess that nothing confirms."""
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

    With a rig, `ray_gap` gives the metres by which the two cameras' rays miss each other. The rig's geometry
    is tried first, since it tells more. If its rays then miss, it is wrong and would bias the offset.
    """
    motion = min(reference.moving.sum(), video.moving.sum()) / RATE
    least = min(max(motion / 2, SHARED_MOTION[0]), SHARED_MOTION[1])
    is_bound = any(hint.binding for hint in hints)

    def attempt(known: Floats | None) -> Choice | None:
        search = partial(find_matches, reference, video, known=known)
        matches = [] if is_bound else search((-LONGEST, LONGEST), least)
        best = _unrefuted(_plausible(matches, motion))
        is_rig_wrong = ray_gap is not None and known is None
        for hint in hints:
            for near in search((hint.offset - hint.reach, hint.offset + hint.reach), SHARED_MOTION[0])[:1]:
                may_be_fair = not is_rig_wrong and _stands_out(near, best if hint.source else matches)
                if near.agreement > (FAIR if may_be_fair else GOOD) and (
                    choice := _confirmed(hint, near, best)
                ):
                    return choice
            clock = ClockMap(hint.offset)
            if hint.binding or (ray_gap and not (best or is_rig_wrong) and ray_gap(clock) < RAYS_MEET):
                return Choice(clock, hint.source)
        return Choice(best[0].clock if len(best) == 1 else None, BY_MOTION, _offsets(best)) if best else None

    by_rig = None
    if ray_gap and reference.camera and video.camera:
        by_rig = attempt(fundamental_matrix(reference.camera, video.camera))
        if by_rig and (by_rig.clock is None or ray_gap(by_rig.clock) < RAYS_MEET):
            return by_rig
    if choice := attempt(None) or by_rig:
        return choice
    if motion < SHARED_MOTION[1] and hints:
        return Choice(ClockMap(hints[0].offset), hints[0].source)
    return Choice(None, moves=motion >= SHARED_MOTION[1])


def _stands_out(near: Match, matches: Sequence[Match]) -> bool:
    return all(match.coincides(near) or TIE * near.evidence > match.evidence for match in matches)


def _confirmed(hint: Hint, near: Match, best: Sequence[Match]) -> Choice | None:
    """The hint as the match `near` to it corrects it, or None if the `best` matches speak against it."""
    if any(match.refutes(near) for match in best):
        return None
    ends = near.stamps[[0, -1]]
    change = abs(near.clock(ends) - ends - hint.offset).max()
    is_kept = hint.tolerance and change < max(hint.tolerance, CERTAIN * near.deviation)
    if hint.source:
        is_kept = is_kept or near.agreement < GOOD
        return Choice(ClockMap(hint.offset), hint.source) if is_kept else Choice(near.clock, BY_MOTION)
    # A mere guess only breaks a tie, and does not settle it.
    rivals = [match for match in best if not (match.coincides(near) or near.refutes(match))]
    if not is_kept and rivals and (len(best) == 1 or near.evidence < RIVAL * best[0].evidence):
        return None
    return Choice(ClockMap(hint.offset) if is_kept else near.clock, BY_MOTION, _offsets([near, *rivals]))


def _plausible(matches: Sequence[Match], motion: float) -> list[Match]:
    """Of matches with the best first, those that can be the same performance."""
    if not matches:
        return []
    first, *rest = matches
    if first.agreement > FAIR and first.evidence > max([STRONG, *(MARGIN * each.evidence for each in rest)]):
        return [first]
    return [
        match
        for match in matches
        if match.agreement > GOOD and match.evidence > WEAK + UNSHARED * max(1 - match.seconds / motion, 0)
    ]


def _unrefuted(matches: Sequence[Match]) -> list[Match]:
    """Those that no other explains clearly better, best first."""
    refuted = [match for match in matches if any(other.refutes(match) for other in matches)]
    left = [match for match in matches if match not in refuted]
    if any(not match.exchanged and match.evidence > TIE * left[0].evidence for match in left):
        left = [match for match in left if not match.exchanged]

    def is_cut_off(match: Match) -> bool:
        """What refutes a nearer offset would refute this one too, if the overlap still held it."""
        low, high = sorted((left[0].clock.offset, match.clock.offset))
        return match.seconds < left[0].seconds and any(low < each.clock.offset < high for each in refuted)

    return [match for match in left if match.evidence > RIVAL * left[0].evidence and not is_cut_off(match)]


def _offsets(matches: Sequence[Match]) -> tuple[float, ...]:
    return tuple(match.clock.offset for match in matches) if len(matches) > 1 else ()

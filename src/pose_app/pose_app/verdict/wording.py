"""Doubtful stretches as a few lines of text."""

from collections.abc import Iterator, Sequence

from pose_app.verdict.causes import CAUSES
from pose_app.verdict.stretches import Stretch, covered
from pose_core.time_range import minutes_and_seconds

LISTED = 8
"""So many stretches of one cause, the longest, are listed with their times."""


def times_of(stretch: Stretch, with_person: bool) -> str:
    """Such as 0:01.2-0:03.4, which --start and --end read."""
    times = "-".join(minutes_and_seconds(time, 1) for time in (stretch.start, stretch.end))
    return f"{times} (person {stretch.person})" if with_person else times


def by_cause(stretches: Sequence[Stretch]) -> list[list[Stretch]]:
    """The gravest cause comes first."""
    return [group for doubt in CAUSES if (group := [each for each in stretches if each.doubt == doubt])]


def amount(stretches: Sequence[Stretch]) -> str:
    count = len(stretches)
    return f"{covered(stretches):.1f} s in {count} stretch{'es' * (count > 1)}"


def doubt_lines(stretches: Sequence[Stretch], with_person: bool) -> Iterator[str]:
    """A heading, and a line for each cause. A clean take has none."""
    if stretches:
        yield f"Do not trust {amount(stretches)}:"
    for group in by_cause(stretches):
        longest = sorted(group, key=lambda each: each.start - each.end)[:LISTED]
        times = ", ".join(times_of(each, with_person) for each in group if each in longest)
        more = f" and {len(group) - LISTED} shorter" if len(group) > LISTED else ""
        yield f"  {times}{more}: {group[0].cause}. {group[0].remedy}"

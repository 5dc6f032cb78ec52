"""Looks up a name, and suggests similar ones if it is not there."""

from collections.abc import Collection
from difflib import get_close_matches

from pose_core.errors import PoseError


def find(name: object, names: Collection[str], kind: str, owner: str) -> int:
    """Returns the index of `name`. The error reads `{owner} has no {kind} {name}`, with close matches."""
    for index, known in enumerate(names):
        if known == name:
            return index
    by_lower_case = {known.lower(): known for known in names}
    near = get_close_matches(str(name).lower(), by_lower_case, n=5, cutoff=0.5)
    if near:
        advice = f"Did you mean {', '.join(by_lower_case[known] for known in near)}?"
    else:
        advice = f"It has: {', '.join(list(names)[:30])}{', ...' if len(names) > 30 else '.'}"
    raise PoseError(f"{owner} has no {kind} {str(name)[:80]!r}. {advice}")

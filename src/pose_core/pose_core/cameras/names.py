"""Pairs videos with a file's cameras by name, only where there is no doubt."""

import re
import unicodedata
from collections.abc import Callable, Sequence


def pair_names(names: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """For each of `names` that can be paired, its own one of `known`."""
    if webcams := _webcams_by_index(names, known):
        return webcams
    rules: list[Callable[[str, str], bool]] = [str.__eq__, _spelled_alike, _one_within_the_other]
    # Numbers alone count only if both sides have the same ones: one may start at 0 and the other at 1.
    if sorted(map(_number, names)) == sorted(map(_number, known)):
        rules.append(lambda name, other: _number(name) == _number(other) >= 0)
    pairs: dict[str, str] = {}
    for rule in rules:
        matches = [
            (name, other) for name in names if name not in pairs for other in known if rule(name, other)
        ]
        for name, other in matches:
            rivals = sum(name == a or other == b for a, b in matches) - 1
            if not rivals and other not in pairs.values():
                pairs[name] = other
    return pairs


def _webcams_by_index(names: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """Linux gives each USB webcam two devices, so webcams 0, 1, 2 are named webcam0, webcam2, webcam4 there.

    They pair with a file's cameras 0, 1, 2 only if both sides have all of these and no others.
    """
    pairs = {f"webcam{2 * _number(other)}": other for other in known}
    return (
        pairs if sorted(map(_number, known)) == list(range(len(names))) and set(pairs) == set(names) else {}
    )


def _words(name: str) -> str:
    """The name "vid-camA_01" as " vid cam a 01 "."""
    name = unicodedata.normalize("NFC", name)  # macOS spells accents in file names its own way
    words = re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [name]
    if len(words) == 1 and (words[0].isdigit() or len(words[0]) == 1):
        words.insert(0, "cam")  # Anipose keeps only what follows "cam" in a video's name
    return f" {' '.join(words)} "


def _spelled_alike(name: str, other: str) -> bool:
    return _words(name) == _words(other)


def _one_within_the_other(name: str, other: str) -> bool:
    """As "cam01" is in "walk_cam01". A single word is too little: "left" is also in "far_left"."""
    short, long = sorted((_words(name), _words(other)), key=len)
    return len(short.split()) > 1 and short in long


def _number(name: str) -> int:
    """The only number in a name, or -1."""
    numbers = re.findall(r"\d{1,9}", name)
    return int(numbers[0]) if len(numbers) == 1 else -1

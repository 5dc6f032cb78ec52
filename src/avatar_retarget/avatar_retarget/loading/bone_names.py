"""Finds the humanoid bones of a skeleton, by the names that other tools give them and by how they hang.

Names alone are not enough: "LeftShoulder" is a collar bone in one file and an upper arm in the next, and
"Spine1" may be any part of the back. So limbs are followed inwards from their ends, and the trunk is
whatever joins them.
"""

import re
from collections.abc import Sequence

from pose_core.humanoid import FINGERS, LIMBS, PARENTS, SIDES

SYNONYMS = {
    "hips": ("hips", "pelvis", "hip"),
    "neck": ("neck",),
    "head": ("head",),
    "Shoulder": ("shoulder", "collar", "clavicle"),
    "UpperArm": ("upperarm", "uparm", "arm", "shldr", "shldrbend", "humerus", "shoulder"),
    "LowerArm": ("lowerarm", "lowarm", "forearm", "forearmbend", "elbow", "radius"),
    "Hand": ("hand", "wrist"),
    "UpperLeg": ("upperleg", "upleg", "thigh", "thighbend", "femur", "leg", "hip"),
    "LowerLeg": ("lowerleg", "lowleg", "calf", "shin", "knee", "tibia", "leg"),
    "Foot": ("foot", "ankle"),
    "Toes": ("toes", "toe", "toebase", "ball"),
    "Thumb": ("thumb",),
    "Index": ("index",),
    "Middle": ("middle", "mid"),
    "Ring": ("ring",),
    "Little": ("little", "pinky"),
}
"""The words for each part, the surest first, without side, number, separators or a rig's prefix."""

_KNOWN = {word for words in SYNONYMS.values() for word in words}
_SIDES = {"left": "left", "right": "right", "l": "left", "r": "right"}
_PALM = {"in", "metacarpal", "carpal", "palm"}


def find_bones(names: Sequence[str], parents: Sequence[int], required: Sequence[str] = ()) -> dict[str, int]:
    """The index of each humanoid bone that can be found, parents first. A root's parent is -1.

    If the names lack any of the `required`, joints that are only numbered along a limb count too.
    """
    found = _by_names(names, parents)
    if found.keys() >= set(required):
        return found
    return _by_names(_name_chains(names, parents, found), parents)


def _by_names(names: Sequence[str], parents: Sequence[int]) -> dict[str, int]:
    tree = _Tree(names, parents)
    found: dict[str, int] = {}
    for side in SIDES:
        for parts in (limb[::-1] for limb in LIMBS.values()):
            # A limb may lack its end. The longest chain wins, since an IK handle has no arm above it.
            chains = (
                tree.limb(end, side, own) for own in (parts, parts[1:]) for end in tree.named(side, own[0])
            )
            longest = max([{}, *chains], key=len)
            found |= longest
        for toes in tree.named(side, "Toes"):
            if found.get(f"{side}Foot") in tree.above(toes):
                found.setdefault(f"{side}Toes", toes)
        if f"{side}Hand" in found:
            found |= tree.fingers(side, found[f"{side}Hand"])
    found |= _trunk(tree, found)
    return {bone: found[bone] for bone in PARENTS if bone in found}


def _name_chains(names: Sequence[str], parents: Sequence[int], found: dict[str, int]) -> list[str]:
    """The names again, with bones for joints that are only numbered along an arm, a leg or the neck."""
    tree, better = _Tree(names, parents), list(names)
    for side in SIDES:
        arm, leg = tree.chain(side, {"arm"}), tree.chain(side, {"leg"})
        if len(arm) in (2, 3, 4) and f"{side}UpperArm" not in found:
            for node, part in zip(arm, ("Shoulder", *LIMBS["arm"])[len(arm) < 4 :], strict=False):
                better[node] = side + part
        if len(leg) in (3, 4, 5):
            for node, part in zip(leg, (*LIMBS["leg"], "Toes"), strict=False):
                better[node] = side + part
    # Blender's Rigify numbers the spine right up to the head.
    neck = tree.chain("", {"neck", "spine"})
    if not tree.named("", "head") and len(neck) > 1:
        better[neck[-1]] = "head"
    return better


class _Tree:
    def __init__(self, names: Sequence[str], parents: Sequence[int]) -> None:
        self._parents = parents
        self._words = [words_of(name) for name in names]
        self._meanings = [_meaning(words) for words in self._words]

    def above(self, node: int) -> list[int]:
        """Its ancestors, from the root down."""
        path = []
        while (node := self._parents[node]) >= 0:
            path.append(node)
        return path[::-1]

    def shared(self, *nodes: int) -> list[int]:
        """The ancestors that they have in common."""
        paths = zip(*map(self.above, nodes), strict=False)
        return [level[0] for level in paths if len(set(level)) == 1]

    def named(self, side: str, part: str) -> list[int]:
        """The nodes that may be this part, those nearest the root first."""
        meanings = [(side, word) for word in SYNONYMS[part]]
        nodes = [node for node, meaning in enumerate(self._meanings) if meaning in meanings]
        return sorted(nodes, key=lambda node: len(self.above(node)))

    def chain(self, side: str, words: set[str]) -> list[int]:
        """The longest line of descent among that side's nodes with one of these words, from the root down."""
        nodes = {n for n, own in enumerate(self._words) if self._meanings[n][0] == side and words & set(own)}
        lines = ([*(above for above in self.above(node) if above in nodes), node] for node in sorted(nodes))
        return max(lines, key=len, default=[])

    def limb(self, end: int, side: str, parts: Sequence[str]) -> dict[str, int]:
        """`end` as the first of `parts`, and as many of the others as are found above it."""
        chain = {side + parts[0]: end}
        for part in parts[1:]:
            path = self.above(end)
            matches = (n for word in SYNONYMS[part] for n in path if self._meanings[n] == (side, word))
            if (match := next(matches, None)) is not None:
                chain[side + part] = end = match
        return chain

    def fingers(self, side: str, hand: int) -> dict[str, int]:
        found: dict[str, int] = {}
        for finger, parts in FINGERS.items():
            nodes = [
                node
                for node, words in enumerate(self._words)
                if not set(SYNONYMS[finger]).isdisjoint(words)
                and (finger == "Thumb" or _PALM.isdisjoint(words))
                and hand in self.above(node)
            ]
            nodes.sort(key=lambda node: len(self.above(node)))
            found |= {side + finger + part: node for part, node in zip(parts, nodes, strict=False)}
        return found


def _trunk(tree: _Tree, limbs: dict[str, int]) -> dict[str, int]:
    """The hips, the back, the collar bones, the neck and the head."""
    heads = tree.named("", "head")
    arms, legs = ([limbs.get(side + part, -1) for side in SIDES] for part in ("UpperArm", "UpperLeg"))
    if -1 in arms + legs or not tree.shared(*arms, *legs):
        return {bone: nodes[0] for bone in ("hips", "head") if (nodes := tree.named("", bone))}
    pelvis = tree.shared(*legs)
    found = {"hips": pelvis[-1]}
    back = tree.shared(*arms)[len(tree.shared(*arms, *legs)) :]
    found |= zip(("spine", "chest", "upperChest"), back[:-1][:2] + back[-1:], strict=False)
    top = tree.shared(*arms)[-1]
    for side, arm in zip(SIDES, arms, strict=True):
        path = tree.above(arm)
        if collars := [node for node in tree.named(side, "Shoulder") if node in path[path.index(top) + 1 :]]:
            found[f"{side}Shoulder"] = collars[0]
    for head in heads:
        if top in (path := tree.above(head)):
            found["head"] = head
            found |= zip(["neck"], path[path.index(top) + 1 :], strict=False)
            return found
    return found | dict(
        zip(["neck"], (n for n in tree.named("", "neck") if top in tree.above(n)), strict=False)
    )


def words_of(name: str) -> list[str]:
    """`mixamorig:LeftUpLeg2` gives left, up and leg."""
    bare = re.split(r"[:|]", name)[-1]
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", bare)]


def _meaning(words: list[str]) -> tuple[str, str]:
    """The side, and the longest known word that the name ends in."""
    side = next((_SIDES[word] for word in words if word in _SIDES), "")
    rest = [word for word in words if word not in _SIDES]
    for ending in ("".join(rest[start:]) for start in range(len(rest))):
        if ending in _KNOWN:
            return side, ending
        for prefix, meant in _SIDES.items():  # as in "lfemur"
            if not side and ending.startswith(prefix) and ending[len(prefix) :] in _KNOWN:
                return meant, ending[len(prefix) :]
    return side, ""

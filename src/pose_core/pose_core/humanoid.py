"""VRM 1.0's humanoid bones and their hierarchy."""

from functools import cache

SIDES = ("left", "right")
OPPOSITE_SIDE = {"left": "right", "right": "left"}
SIGNS = {"left": 1, "right": -1}
"""Of each side along Y."""
LIMBS = {"arm": ("UpperArm", "LowerArm", "Hand"), "leg": ("UpperLeg", "LowerLeg", "Foot")}
FINGERS = {
    "Thumb": ("Metacarpal", "Proximal", "Distal"),
    **dict.fromkeys(("Index", "Middle", "Ring", "Little"), ("Proximal", "Intermediate", "Distal")),
}


def _chain(root: str, *bones: str) -> dict[str, str | None]:
    return dict(zip(bones, (root, *bones), strict=False))


def _side(side: str) -> dict[str, str | None]:
    parents = _chain("upperChest", *(side + part for part in ("Shoulder", *LIMBS["arm"])))
    parents |= _chain("hips", *(side + part for part in (*LIMBS["leg"], "Toes")))
    for finger, parts in FINGERS.items():
        parents |= _chain(f"{side}Hand", *(side + finger + part for part in parts))
    return parents


PARENTS: dict[str, str | None] = {
    "hips": None,
    **_chain("hips", "spine", "chest", "upperChest", "neck", "head"),
    **_side("left"),
    **_side("right"),
}
"""Every bone's parent. Parents come before their children."""


@cache
def parent_indices(bones: tuple[str, ...]) -> tuple[int, ...]:
    """For each of `bones`, the index of its nearest ancestor among them; -1 for the hips."""

    def nearest(bone: str) -> int:
        parent = PARENTS[bone]
        if parent is None:
            return -1
        return bones.index(parent) if parent in bones else nearest(parent)

    return tuple(nearest(bone) for bone in bones)

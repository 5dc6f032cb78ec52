"""Whether the camera sees enough of the player, and what they should do if not."""

from itertools import compress

from pose_core.humanoid import SIDES
from pose_core.pose import Pose

NOBODY = "Step into the camera's view"


def seen_bones(body: Pose | None) -> frozenset[str]:
    return frozenset(compress(body.bones, body.seen) if body else ())


def advice(seen: frozenset[str], needs_legs: bool, both_sides: bool) -> str:
    """Empty if all is well. Unless it asks for `both_sides`, a limb may hide behind the body."""
    if not seen:
        return NOBODY
    parts = ("UpperArm", "Foot") if needs_legs else ("UpperArm",)
    elbows, *feet = (sum(side + part in seen for side in SIDES) for part in parts)
    if "head" not in seen:
        return "Step back to show your head" if 0 in feet or not elbows else "Tilt the camera up to your head"
    if 0 in feet:
        return "Step back until your feet show"
    if not elbows:
        return "Move back until your elbows show"
    return "Face the camera, in the middle" if both_sides and 1 in (elbows, *feet) else ""

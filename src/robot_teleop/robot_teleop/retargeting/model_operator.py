"""A made-up operator of average size, whose postures calibrate a robot's thumb and try out its map."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from pose_core.hand import finger_links
from pose_core.humanoid import PARENTS, SIDES
from pose_core.model.kinematics import Kinematics
from pose_core.model.skeleton import Skeleton
from pose_core.person import BONES, person_links
from pose_core.pose import Pose

_THUMB = ("cmc_flexion", "cmc_abduction", "mcp_flexion", "mcp_abduction", "ip_flexion")
_FINGER = ("mcp_flexion", "mcp_abduction", "pip_flexion")
# Degrees for the joints above, at which the hand model's fingertips touch. They were found by IK.
_PINCHES = {
    "index": ((14, 42, 16, 4, 29), (48, 1, 52)),
    "middle": ((24, 49, 24, 5, 24), (52, 3, 56)),
    "ring": ((36, 50, 26, 9, 24), (50, 6, 55)),
    "little": ((49, 49, 29, 11, 24), (57, 9, 41)),
}


def pinching(finger: str) -> dict[str, float]:
    """The angles at which the thumb touches that finger, such as "index"."""
    names = (*(f"thumb_{joint}" for joint in _THUMB), *(f"{finger}_{joint}" for joint in _FINGER))
    return dict(zip(names, np.concatenate(_PINCHES[finger]).tolist(), strict=True))


def posed(degrees: Mapping[str, float]) -> Pose:
    """The T-pose with these angles. One that is named with no side, such as elbow_flexion, is on both."""
    kinematics = _kinematics()
    skeleton = kinematics.skeleton
    angles = {prefix + name: np.radians(angle) for name, angle in degrees.items() for prefix in _PREFIXES}
    kinematics.move(skeleton.coordinates({name: angles[name] for name in angles.keys() & skeleton.index}))
    rows = [row for row, link in enumerate(skeleton.links) if link.name in PARENTS]
    bones, seen = tuple(skeleton.links[row].name for row in rows), np.ones(len(rows), bool)
    return Pose(0, bones, kinematics.offsets[rows], kinematics.rotations()[rows], seen, ~seen)


_PREFIXES = ("", *(f"{side}_" for side in SIDES))


@cache
def _kinematics() -> Kinematics:
    fingers = [link for side in SIDES for link in finger_links(side)]
    return Kinematics(Skeleton(person_links()[: len(BONES)] + fingers))

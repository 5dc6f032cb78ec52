"""Moves MakeHuman's finger joints to where a hand has them.

Its knuckles lie at the webs, which leaves a finger's first bone no longer than its last, and its tips lie
outside the skin.
"""

from dataclasses import replace

import numpy as np

from pose_core.geometry.vectors import unit
from pose_core.humanoid import SIDES, SIGNS

from .arrays import X, bell, ramp
from .mesh import Mesh
from .skeleton import FINGERS, SKINNED, Skeleton, finger_joints

SETBACKS = {
    "Thumb": (0.008, 0.004),
    "Index": (0.014, 0.004),
    "Middle": (0.013, 0.005),
    "Ring": (0.013, 0.004),
    "Little": (0.012, 0.003),
}
"""Metres by which each finger's first joint, and its tip, move back along their bones."""


def set_back(skeleton: Skeleton) -> Skeleton:
    """The skeleton with those joints moved; no bone changes its direction."""
    bind, rest = dict(skeleton.bind), dict(skeleton.rest)
    for side in SIDES:
        for finger, (knuckle, tip) in SETBACKS.items():
            first, second, third, last = finger_joints(side, finger)
            for joints in (bind, rest):
                joints[first] = joints[first] - knuckle * unit(joints[second] - joints[first])
                joints[last] = joints[last] - tip * unit(joints[last] - joints[third])
    return replace(skeleton, bind=bind, rest=rest)


def folding_at_knuckles(mesh: Mesh, skeleton: Skeleton) -> Mesh:
    """Hands the far end of each palm over to the fingers, so that it folds where the knuckles now are."""
    weights = mesh.weights.copy()
    for side, out in SIGNS.items():
        names = [f"{side}{finger}Proximal" for finger in FINGERS[1:]]
        offsets = mesh.points[:, None] - [skeleton.bind[name] for name in names]
        along, up, across = (offsets @ skeleton.rest_from_bind[f"{side}Hand"].T * (1 + (out - 1) * X)).T
        nearest = bell(across, 0.012) + 1e-12
        # The back of the hand bends sharply over the bone, and the palm's pad bends gradually.
        width = 0.009 + 0.008 * ramp(up, 0.005, -0.015)
        shares = (nearest / nearest.sum(axis=0) * ramp(along, -width, width + 0.004)).T
        palm = SKINNED.index(f"{side}Hand")
        weights[:, [SKINNED.index(name) for name in names]] += weights[:, [palm]] * shares
        weights[:, palm] *= np.maximum(1 - shares.sum(axis=1), 0)
    return replace(mesh, weights=weights)

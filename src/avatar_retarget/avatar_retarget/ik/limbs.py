"""IK targets for an avatar's limbs.

Each limb's vectors are taken relative to the person's shoulder line or hip line, and rebuilt from the
avatar's own line with the avatar's own lengths. So a long-armed avatar points where the person points.
"""

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import lengths
from pose_core.humanoid import LIMBS, SIDES

_SEGMENTS = np.array([(-1.0, 1, 0), (0, -1, 1)])
"""From a limb's three joints to its two segments."""


def limb_indices(bones: tuple[str, ...]) -> Ints:
    """Returns indices (2, 2, 3): arms and legs, left and right, and the root, middle and end joints."""
    limbs = LIMBS.values()
    return np.array([[[bones.index(side + part) for part in parts] for side in SIDES] for parts in limbs])


def _line_axes(limbs: Floats, ups: Floats) -> Floats:
    """Returns frames (..., 2, 3, 3) of the shoulders and the hips, with rows forward, left and up."""
    left = limbs[..., 0, 0, :] - limbs[..., 1, 0, :]
    forward = quaternions.cross(left, ups)
    axes = np.concatenate([forward, left, quaternions.cross(forward, left)], -1).reshape(*left.shape, 3)
    return axes / lengths(axes)


def limb_targets(person: Floats, avatar: Floats, ups: Floats) -> Floats:
    """Returns the target positions (frames, 2, 2, 2, 3) of the avatar's elbows, wrists, knees and ankles.

    `person` and `avatar` are the positions (frames, 2, 2, 3, 3) of `limb_indices`. The avatar's trunk is
    already posed, so both have the same `ups` (frames, 2, 3): the Z axes of chest and hips.
    """
    both = np.array([person, avatar])
    axes, segments = _line_axes(both, ups), _SEGMENTS @ both
    sizes = lengths(segments)
    turned = segments[0] @ (axes[0].swapaxes(2, 3) @ axes[1])[:, :, None]
    reaches = (turned * (sizes[1] / sizes[0])).cumsum(3)
    # A leg is scaled whole, or another ratio of thigh to shank would lift the foot in a squat.
    legs = sizes[:, :, 1, :, 0] + sizes[:, :, 1, :, 1]
    reaches[:, 1, :, 1] = (turned[:, 1, :, 0] + turned[:, 1, :, 1]) * (legs[1] / legs[0])
    return avatar[..., :1, :] + reaches


def bent_arms(arms: Floats, wrists: Floats, backs: Floats) -> Floats:
    """Analytic two-bone IK. Returns elbows and wrists (..., 2, 3) of `arms` (..., 3, 3) that reach `wrists`.

    `backs` (..., 3) are the pole vectors: the direction in which each elbow points, even on a straight arm.
    """
    shoulders, sizes = arms[..., 0, :], lengths(_SEGMENTS @ arms)
    upper, lower, spans = sizes[..., 0, :], sizes[..., 1, :], wrists - shoulders
    span = lengths(spans) + 1e-9
    along = spans / span
    span = np.minimum(span, upper + lower)
    out = quaternions.rotate(quaternions.between(arms[..., 2, :] - shoulders, along), backs)
    out -= along * (out * along).sum(-1, keepdims=True)
    ahead = (span**2 + upper**2 - lower**2) / (2 * span)
    aside = np.sqrt(np.maximum(upper**2 - ahead**2, 0)) / (lengths(out) + 1e-9)
    joints = np.concatenate([shoulders + ahead * along + aside * out, shoulders + span * along], -1)
    return joints.reshape(*wrists.shape[:-1], 2, 3)

"""The one hand model: its joints, their ranges, its proportions and its 21 keypoints (docs/studio.md).

Angles are zero in the T-pose: palm down, fingers straight and parallel, the thumb at 45 degrees to them.
They are mirrored between the sides. Flexion closes the hand. A finger's abduction is towards the thumb's
side, and the thumb's is out of the palm's plane, on the palm's side.
"""

from dataclasses import replace

import numpy as np

from pose_core.body import JOINTS_BY_BONE, Joint, X, Y, Z
from pose_core.humanoid import FINGERS, SIGNS
from pose_core.model.skeleton import ROOT_POSITION, Angle, Link, Vector

DIP_SHARE = 2 / 3
"""A finger's last joint bends by this share of its middle joint's angle, since one tendon moves both."""

KEYPOINTS = (
    "wrist",
    *(f"thumb_{joint}" for joint in ("cmc", "mcp", "ip", "tip")),
    *(
        f"{finger}_{joint}"
        for finger in ("index_finger", "middle_finger", "ring_finger", "pinky")
        for joint in ("mcp", "pip", "dip", "tip")
    ),
)
"""MediaPipe's names and order."""
KEYPOINT_BONES = tuple((0 if point % 4 == 1 else point - 1, point) for point in range(1, len(KEYPOINTS)))
"""Pairs of keypoints: each one's parent, and itself."""

# The default avatar's left hand, in metres: each finger's first joint from the wrist, and its three bones.
_PROPORTIONS: dict[str, tuple[Vector, Vector]] = {
    "Thumb": ((0.0206, 0.0349, -0.0036), (0.0412, 0.0393, 0.0259)),
    "Index": ((0.0280, 0.0973, -0.0051), (0.0419, 0.0251, 0.0247)),
    "Middle": ((0.0, 0.0976, 0.0), (0.0496, 0.0295, 0.0240)),
    "Ring": ((-0.0209, 0.0912, 0.0005), (0.0452, 0.0268, 0.0247)),
    "Little": ((-0.0409, 0.0818, -0.0051), (0.0349, 0.0168, 0.0184)),
}

# The thumb's nail faces sideways, 30 degrees towards the back of the hand, and its joints are turned with it.
_ALONG_THUMB, _ACROSS_THUMB = (0.5**0.5, 0.5**0.5, 0.0), (-(0.5**0.5), 0.5**0.5, 0.0)
_THUMB_HINGE = (-(0.125**0.5), 0.125**0.5, 0.75**0.5)
_THUMB_PAD = (-(0.375**0.5), 0.375**0.5, -0.5)
_CMC_FLEXION = Angle("thumb_cmc_flexion", Z, (-20, 65))
_THUMB: tuple[Joint, ...] = (
    (
        (_CMC_FLEXION, Angle("thumb_cmc_abduction", _ACROSS_THUMB, (-20, 60))),
        # Its saddle joint rolls the thumb as it crosses the palm, which turns its pad to the fingers.
        replace(_CMC_FLEXION, axis=_ALONG_THUMB, share=0.4),
    ),
    (
        (
            Angle("thumb_mcp_flexion", _THUMB_HINGE, (-20, 70)),
            Angle("thumb_mcp_abduction", _THUMB_PAD, (-20, 20)),
        ),
        None,
    ),
    ((Angle("thumb_ip_flexion", _THUMB_HINGE, (-20, 85)),), None),
)


def _finger(name: str, spread: float, coupled: bool) -> tuple[Joint, ...]:
    """The knuckle's elliptic cone leaves a finger less room to spread the more it is bent."""
    hinge = (-1.0, 0.0, 0.0)
    flexion = Angle(f"{name}_mcp_flexion", hinge, (-35, 95))
    abduction = Angle(f"{name}_mcp_abduction", (0.0, 0.0, -1.0), (-spread, spread))
    pip = Angle(f"{name}_pip_flexion", hinge, (-5, 110))
    dip = replace(pip, share=DIP_SHARE) if coupled else Angle(f"{name}_dip_flexion", hinge, (-10, 85))
    return ((flexion, abduction), None), ((pip,), None), ((dip,), None)


def _on_side(side: str, link: Link) -> Link:
    """A link written for the left hand with bare names, named and mirrored for this side."""
    sign = SIGNS[side]

    def turned(angle: Angle) -> Angle:
        x, y, z = angle.axis
        return replace(angle, name=f"{side}_{angle.name}", axis=(sign * x, y, sign * z))

    return Link(
        side + link.name,
        link.parent and side + link.parent,
        (link.offset[0], sign * link.offset[1], link.offset[2]),
        tuple(turned(angle) for angle in link.swing),
        link.twist and turned(link.twist),
        tuple(f"{side}_{size}" for size in link.sizes),
    )


def finger_links(side: str, coupled: bool = True) -> list[Link]:
    """Twenty links below `<side>Hand`, in the keypoints' order: each finger's three bones, then its tip.

    `<side>_hand_size` stretches them all, `<side>_index_base` one finger's distance from the wrist, and
    `<side>_index_1` to `_3` its bones. If `coupled`, there are no DIP angles: PIP moves both joints.
    """
    links = []
    for finger, (base, lengths) in _PROPORTIONS.items():
        name, is_thumb = finger.lower(), finger == "Thumb"
        joints = _THUMB if is_thumb else _finger(name, 40 if finger == "Little" else 28, coupled)
        offsets = [base, *map(tuple, np.outer(lengths, _ALONG_THUMB if is_thumb else Y).tolist())]
        parent = "Hand"
        for part, offset, joint, size in zip(
            (*FINGERS[finger], "Tip"), offsets, (*joints, ((), None)), ("base", 1, 2, 3), strict=True
        ):
            links.append(Link(finger + part, parent, offset, *joint, ("hand_size", f"{name}_{size}")))
            parent = finger + part
    return [_on_side(side, link) for link in links]


def hand_links(side: str, coupled: bool = True) -> list[Link]:
    """A forearm that twists about the wrist, where its link lies, then one link for each keypoint."""
    swing, twist = JOINTS_BY_BONE[f"{side}Hand"]
    forearm = Link(f"{side}LowerArm", None, (0, 0, 0), twist=twist and replace(twist, share=1.0))
    return [forearm, Link(f"{side}Hand", forearm.name, (0, 0, 0), swing), *finger_links(side, coupled)]


def free_hand_links(side: str, coupled: bool = True) -> list[Link]:
    """One link for each keypoint, for a hand that turns freely since nothing is known of its arm."""
    palm = Link(
        "Hand", None, (0, 0, 0), (Angle("hand_pitch", X), Angle("hand_yaw", Z)), Angle("hand_roll", Y)
    )
    return [_on_side(side, palm), *finger_links(side, coupled)]


RANGES = {
    angle.name.removeprefix("left_"): angle.degrees
    for link in hand_links("left", coupled=False)
    for angle in link.angles
}
"""Each angle's least and greatest value in degrees. In a skeleton, its name starts with the side."""
FREEDOMS = (*ROOT_POSITION, *RANGES)
"""All 27: the wrist's position and its three angles, five for the thumb, and four for each finger."""
FINGER_ANGLES = FREEDOMS[6:]

_RELAXED = (20, 18, 12, 0, 12, 14, 3, 21, 14, 18, 0, 27, 18, 20, -3, 33, 22, 22, -7, 36, 24)
RELAXED = {name: float(np.radians(angle)) for name, angle in zip(FINGER_ANGLES, _RELAXED, strict=True)}
"""The finger angles of a hand at ease, in radians."""

"""The human body's joints and their ranges, for a person and for an avatar alike.

Angles are zero in the T-pose and mirrored between the sides, so that a name means the same on both.
"""

from dataclasses import replace

from pose_core.humanoid import PARENTS, parent_indices
from pose_core.model.skeleton import Angle, Link, Vector
from pose_core.pose import Pose

Joint = tuple[tuple[Angle, ...], Angle | None]
"""A bone's swings and its twist."""

X, Y, Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_MINUS_Y, _MINUS_Z = (0.0, -1.0, 0.0), (0.0, 0.0, -1.0)


def _ball(first: Angle, second: Angle, twist: Angle | None = None) -> Joint:
    return (first, second), twist


_SPINE = _ball(
    Angle("spine_flexion", Y, (-40, 80)),
    Angle("spine_bend", X, (-45, 45)),
    Angle("spine_twist", Z, (-55, 55)),
)
_NECK = _ball(
    Angle("neck_flexion", Y, (-60, 65)), Angle("neck_bend", X, (-45, 45)), Angle("neck_twist", Z, (-85, 85))
)
_PRONATION = Angle("forearm_pronation", Y, (-110, 100), share=0.5)

_TRUNK: dict[str, Joint] = {
    "hips": _ball(Angle("hips_pitch", Y), Angle("hips_roll", X), Angle("hips_yaw", Z)),
    **dict.fromkeys(("spine", "chest", "upperChest"), _SPINE),
    **dict.fromkeys(("neck", "head"), _NECK),
}
_LEFT: dict[str, Joint] = {
    "Shoulder": _ball(Angle("collar_elevation", X, (-15, 40)), Angle("collar_flexion", _MINUS_Z, (-25, 25))),
    "UpperArm": _ball(
        Angle("shoulder_elevation", X, (-135, 125)),
        Angle("shoulder_flexion", _MINUS_Z, (-85, 150)),
        Angle("shoulder_twist", _MINUS_Y, (-120, 150)),
    ),
    "LowerArm": ((Angle("elbow_flexion", _MINUS_Z, (0, 155)),), _PRONATION),
    "Hand": _ball(
        Angle("wrist_extension", X, (-80, 80)), Angle("wrist_deviation", _MINUS_Z, (-40, 30)), _PRONATION
    ),
    "UpperLeg": _ball(  # sitting cross-legged takes much twist, by this measure of it
        Angle("hip_flexion", _MINUS_Y, (-45, 145)),
        Angle("hip_abduction", X, (-40, 80)),
        Angle("hip_twist", Z, (-50, 105)),
    ),
    "LowerLeg": ((Angle("knee_flexion", Y, (0, 160)),), None),
    "Foot": _ball(
        Angle("ankle_flexion", _MINUS_Y, (-60, 45)),
        Angle("ankle_eversion", X, (-35, 35)),
        Angle("ankle_twist", Z, (-25, 30)),
    ),
}


def _on_side(side: str, angle: Angle) -> Angle:
    x, y, z = angle.axis
    return replace(angle, name=f"{side}_{angle.name}", axis=(x, y, z) if side == "left" else (-x, y, -z))


JOINTS_BY_BONE: dict[str, Joint] = _TRUNK | {
    side + part: (tuple(_on_side(side, angle) for angle in swing), twist and _on_side(side, twist))
    for side in ("left", "right")
    for part, (swing, twist) in _LEFT.items()
}


def bone_link(bone: str, parent: str | None, offset: Vector, bones: tuple[str, ...]) -> Link:
    """One of `bones` with its joint. The bones of the spine share its bend evenly, as do neck and head."""
    swing, twist = joint = JOINTS_BY_BONE.get(bone, ((), None))
    if joint in (_SPINE, _NECK):
        share = 1 / sum(JOINTS_BY_BONE.get(other) == joint for other in bones)
        swing, twist = (
            tuple(replace(angle, share=share) for angle in swing),
            twist and replace(twist, share=share),
        )
    return Link(bone, parent, offset if PARENTS[bone] else (0, 0, 0), swing, twist)


def body_links(figure: Pose) -> list[Link]:
    """A link for each bone of a figure, in its order and with its proportions."""
    parents = [figure.bones[i] if i >= 0 else None for i in parent_indices(figure.bones)]
    return [
        bone_link(bone, parent, tuple(offset), figure.bones)
        for bone, parent, offset in zip(figure.bones, parents, figure.translations, strict=True)
    ]

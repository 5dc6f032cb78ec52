"""Any humanoid BVH file as a tracked person: POSE's bones, axes and metres, standing on the floor."""

from pathlib import Path

import numpy as np

from avatar_retarget.loading.bone_names import find_bones
from avatar_retarget.loading.t_pose import FORWARD, UP, SourceSkeleton, corrections, nearest_axis
from avatar_retarget.motion_files.animation_clip import AnimationClip, relative_to_parents
from avatar_retarget.motion_files.axes import Y_UP
from avatar_retarget.motion_files.bvh_parser import parse_bvh
from avatar_retarget.motion_files.bvh_skeleton import REQUIRED, skeleton_of
from avatar_retarget.motion_files.floor import floor_and_steps
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import unit
from pose_core.humanoid import parent_indices
from pose_core.person import BONES

LEG = 0.81
"""Metres from hip to ankle, for a file whose unit is none of `UNITS`."""
UNITS = {
    1.0: (0.25, 1.4),
    0.01: (0.45, 1.4),
    0.001: (0.25, 1.4),
    0.1: (0.6, 1.05),
    0.0254: (0.6, 1.05),
    0.0254 / 0.45: (0.6, 1.05),
}
"""Metres in a unit (the last is CMU's), and the lengths of leg that make it credible."""


def read_bvh(path: Path) -> AnimationClip:
    """The bones are `pose_core.person.BONES`, then the fingers of each hand that has all five."""
    bvh = parse_bvh(path)
    names, parents = [joint.name for joint in bvh.joints], [joint.parent for joint in bvh.joints]
    joints = find_bones(names, parents, [*REQUIRED, "head"])
    if "neck" not in joints and "neck" in names[joints.get("head", 0)].lower():
        joints = find_bones(names, parents, REQUIRED)  # its last joint is a neck, and not a head
    if missing := [bone for bone in REQUIRED if bone not in joints]:
        raise PoseError(f"{path} has no joints that read as {', '.join(missing)}. Give them those names.")
    if sum(joint.parent < 0 and bool(joint.channels) for joint in bvh.joints) > 1:
        raise PoseError(f"{path} has more than one ROOT. Export one person a file.")
    skeleton = skeleton_of(bvh, joints)
    leg = _leg(skeleton)
    if leg < 1e-6:
        raise PoseError(f"The legs in {path} have no length. Export it again, with its offsets.")
    scale = next((size for size, (low, high) in UNITS.items() if low <= leg * size <= high), LEG / leg)
    world_from_file = _world_from_file(skeleton, leg)

    bones, turns = tuple(skeleton.rest), corrections(skeleton)
    upright = quaternions.from_matrix(world_from_file)
    positions = (np.array([skeleton.positions[b] for b in bones]) @ (scale * world_from_file.T)).swapaxes(
        0, 1
    )
    rotations = np.array(
        [quaternions.multiply(upright, quaternions.multiply(skeleton.rotations[b], turns[b])) for b in bones]
    ).swapaxes(0, 1)
    floor, planted = floor_and_steps(bones, positions, rotations, bvh.frame_time, scale * leg)
    # What POSE wrote has its floor at zero already, even if nobody stands on it.
    if not all(bone in joints and names[joints[bone]] == bone for bone in BONES):
        positions[..., 2] -= floor
    times = np.arange(len(positions)) * bvh.frame_time
    translations, rotations = relative_to_parents(parent_indices(bones), positions, rotations)
    return AnimationClip(bones, times, translations, rotations, planted)


def _leg(skeleton: SourceSkeleton) -> float:
    spans = skeleton.span("leftUpperLeg", "leftLowerLeg"), skeleton.span("leftLowerLeg", "leftFoot")
    return float(np.median(np.linalg.norm(spans, axis=2).sum(0)))


def _world_from_file(skeleton: SourceSkeleton, leg: float) -> Floats:
    """(3, 3). Y is up, unless the figure keeps along another axis and is not just lying down."""
    feet = (skeleton.positions["leftFoot"] + skeleton.positions["rightFoot"]) / 2
    body, rest_up = unit(skeleton.positions["head"] - feet).mean(0), skeleton.rest_up()
    up, heights = nearest_axis(body), skeleton.positions["hips"][:, 1]
    rests_so = rest_up is not None and rest_up @ up > 0.8
    stands = abs(np.median(feet @ up)) < 0.25 * leg
    lies = heights.min() > 0 and np.median(heights) < 0.5 * leg
    if up[1] or body @ up < 0.5 or not (rests_so or (stands and not lies)):
        return Y_UP.T
    forward = np.cross(FORWARD, up) if up[2] else UP  # with Z up, figures face -Y
    return np.array([forward, np.cross(up, forward), up])

"""Normalises an avatar's rest pose to POSE's T-pose and to metres."""

import numpy as np

from avatar_retarget.loading.t_pose import LEFT, SourceSkeleton, corrections
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.geometry import quaternions
from pose_core.humanoid import FINGERS, SIDES, parent_indices

USUAL_HEIGHT = 1.45
"""Metres from the ankles to the head bone. A figure that no likely unit explains is given this size."""
PALMS_DOWN = np.radians(35)
"""Palms that are turned less than this are left as they were modelled."""


def world_from_scene(bones: tuple[str, ...], places: Floats) -> Floats:
    """Returns transforms (n, 4, 4) from the bones' `places` (n, 3) to a T-pose with the hips at zero."""
    turns = _straightening(bones, places)
    turns = _palms_down(bones, _joint_positions(bones, places, turns)) @ turns
    turns = _straightening(bones, _joint_positions(bones, places, turns)) @ turns  # the thumbs, once more
    stood = _joint_positions(bones, places, turns)
    scale = _metres_per_unit(stood[bones.index("head"), 2] - stood[bones.index("leftFoot"), 2])
    transforms = np.tile(np.eye(4), (len(bones), 1, 1))
    transforms[:, :3, :3] = scale * turns
    transforms[:, :3, 3] = scale * (stood - np.einsum("nij,nj->ni", turns, places))
    return transforms


def _straightening(bones: tuple[str, ...], places: Floats) -> Floats:
    """Returns each bone's rotation (n, 3, 3) that makes the figure face +X, arms out and legs down."""
    rest = dict(zip(bones, places, strict=True))
    still = dict.fromkeys(bones, quaternions.IDENTITY[None])
    figure = SourceSkeleton(rest, {bone: place[None] for bone, place in rest.items()}, still)
    if figure.rest_up() is None:
        raise PoseError("its bones do not stand as a person does. Export it in a T-pose or an A-pose.")
    turns = corrections(figure)
    # Soles are modelled flat on the floor, even under legs that stand apart.
    kept = [turns["hips" if bone.endswith(("Foot", "Toes")) else bone] for bone in bones]
    return quaternions.to_matrix(quaternions.inverse(np.array(kept)))


def _joint_positions(bones: tuple[str, ...], places: Floats, turns: Floats) -> Floats:
    """Forward kinematics. Returns the joints' positions (n, 3) after each bone is rotated."""
    joined = np.zeros_like(places)
    for bone, parent in list(enumerate(parent_indices(bones)))[1:]:
        joined[bone] = joined[parent] + turns[parent] @ (places[bone] - places[parent])
    return joined


def _palms_down(bones: tuple[str, ...], places: Floats) -> Floats:
    """Returns twists (n, 3, 3) about the arms. The forearm takes half, so that the wrist keeps its shape."""
    angles = np.zeros(len(bones))
    for side in SIDES:
        knuckles = [f"{side}{finger}Proximal" for finger in list(FINGERS)[1:]]
        if len(row := [bones.index(bone) for bone in knuckles if bone in bones]) > 1:
            x, _, z = places[row[0]] - places[row[-1]]
            if abs(angle := np.arctan2(z, x)) > PALMS_DOWN:
                of_hand = tuple(side + part for part in ("Hand", *FINGERS))
                angles[[bone.startswith(of_hand) for bone in bones]] = angle
                angles[bones.index(f"{side}LowerArm")] = angle / 2
    return quaternions.to_matrix(quaternions.from_vector(angles[:, None] * LEFT))


def _metres_per_unit(height: float) -> float:
    if 0.4 < height < 2.6:
        return 1.0
    scale = 10 ** np.round(np.log10(USUAL_HEIGHT / height))
    return float(scale if 0.8 < scale * height < 2.1 else USUAL_HEIGHT / height)

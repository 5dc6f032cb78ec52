"""Linear blend skinning of the hand's mesh on its 17 parts.

A blend of two bones loses volume at a bent joint. So each joint has a helper joint that turns by half its
angle, and the skin blends from bone to helper to bone.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from avatar_retarget.avatar import load_avatar
from pose_core.arrays import Floats, Ints
from pose_core.hand import hand_links
from pose_core.hand_pose import HandModel, HandPose
from pose_core.humanoid import FINGERS, SIGNS

_LINKS = hand_links("left")
_NAMES = [link.name for link in _LINKS]
PART_LINKS = [index for index, name in enumerate(_NAMES) if not name.endswith("Tip")]
"""The link that moves each part."""
PARTS = ("forearm", "palm", *(f"{finger} {bone}".lower() for finger in FINGERS for bone in FINGERS[finger]))
_PARENTS = [PART_LINKS.index(_NAMES.index(str(_LINKS[link].parent))) for link in PART_LINKS[1:]]
TRANSFORMS = len(PARTS) + len(_PARENTS)


class Skin:
    """One side's mesh, in the T-pose with the wrist at the origin."""

    def __init__(self, side: str) -> None:
        avatar = load_avatar(Path(__file__).parent / "assets" / "hand.glb")
        (mesh,) = avatar.meshes
        mesh = mesh.moved(mesh.blend(avatar.world_from_mesh(avatar.rest)))
        bones = [avatar.rest.bones.index(_NAMES[link]) for link in PART_LINKS]
        weights = np.einsum("vk,vkp->vp", mesh.weights, mesh.joints[..., None] == bones)
        self.parts: Ints = weights[mesh.triangles].sum(axis=1).argmax(axis=1)
        """(t,) the part to which each triangle belongs."""
        self.hand_vertices: Ints = np.unique(mesh.triangles[self.parts > 0])
        """The vertices of every part but the forearm."""
        weights = _with_helper_joints(weights)
        joints = np.argsort(-weights, axis=1)[:, :4]
        mirror = np.array([1, SIGNS[side], 1])
        self.mesh = replace(
            mesh,
            positions=(mesh.positions - avatar.rest.position("leftHand")) * mirror,
            normals=mesh.normals * mirror,
            triangles=mesh.triangles[:, :: mirror[1]],
            joints=joints,
            weights=np.take_along_axis(weights, joints, axis=1),
        )
        points = np.column_stack([self.mesh.positions, np.ones(len(weights))])
        self._weighted_points = (
            (weights[..., None] * points[:, None]).reshape(len(points), -1).astype(np.float32)
        )
        flat = HandPose.relaxed(side)
        frames = HandModel(side, coupled=False).frames(replace(flat, values=0 * flat.values))
        pivots = frames[PART_LINKS, :3, 3]
        self._pivots = np.concatenate([pivots, pivots[1:]])

    def transforms(self, frames: Floats, size: float) -> Floats:
        """The skinning matrices world_from_mesh (`TRANSFORMS`, 4, 4), from `HandModel.frames`."""
        parts = frames[PART_LINKS]
        transforms = np.concatenate([parts, parts[1:]])
        left, _, right = np.linalg.svd(parts[1:, :3, :3] + parts[_PARENTS, :3, :3])
        transforms[len(PARTS) :, :3, :3] = left @ right
        transforms[:, :3, :3] *= size
        transforms[:, :3, 3] -= np.einsum("nij,nj->ni", transforms[:, :3, :3], self._pivots)
        return transforms

    def vertices(self, transforms: Floats) -> Floats:
        """The skinned vertices (v, 3) in the world, in metres. The shader computes the same ones."""
        return self._weighted_points @ transforms[:, :3].swapaxes(1, 2).reshape(-1, 3).astype(np.float32)


@cache
def skin_of(side: str) -> Skin:
    return Skin(side)


def _with_helper_joints(weights: Floats) -> Floats:
    """Moves the weight (v, 17) that two neighbouring parts share to the helper joint between them."""
    weights = np.pad(weights, ((0, 0), (0, len(_PARENTS))))
    for helper, parent in reversed(list(enumerate(_PARENTS))):
        shared = np.minimum(weights[:, parent], weights[:, helper + 1])
        weights[:, [parent, helper + 1, len(PARTS) + helper]] += np.outer(shared, (-1, -1, 2))
    return weights

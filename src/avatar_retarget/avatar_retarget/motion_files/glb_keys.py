"""Converts an avatar's poses to keyframes of its glTF nodes, whatever other nodes lie between its bones."""

from collections.abc import Iterator

import numpy as np

from avatar_retarget.avatar import Avatar
from avatar_retarget.motion_files.animation_clip import AnimationClip
from pose_core.arrays import Floats
from pose_core.geometry import quaternions


class NodeKeys:
    def __init__(self, avatar: Avatar) -> None:
        self._avatar, gltf = avatar, avatar.gltf
        self.moved = {node: bone for bone, node in avatar.nodes.items()}
        """The bone that moves each node. Rigid parts on no bone go with the hips, as in the viewer."""
        for node in gltf.shown():
            rigid = "mesh" in gltf.nodes[node] and "skin" not in gltf.nodes[node]
            if rigid and self.moved.keys().isdisjoint([node, *gltf.ancestors(node)]):
                self.moved[node] = "hips"

    def at_rest(self, node: int) -> Floats:
        """(4, 4) from its parent, in the T-pose."""
        return np.linalg.solve(self._world_from_parent(node), self._avatar.world_from_node[node])

    def __call__(self, track: AnimationClip) -> Iterator[tuple[int, Floats, Floats]]:
        """Each moved node, with its translations (frames, 3) and rotations (frames, 4)."""
        avatar = self._avatar
        for node, bone in self.moved.items():
            carrier = next((self.moved[n] for n in avatar.gltf.ancestors(node) if n in self.moved), None)
            position, turn = track.relative(bone, carrier)
            if node != avatar.nodes[bone]:
                offset = avatar.world_from_node[node, :3, 3] - avatar.rest.position(bone)
                position = position + quaternions.rotate(turn, offset)
            if carrier:
                position = position + avatar.rest.position(carrier)

            # It is now as if its parent had stayed in the T-pose.
            inverse = np.linalg.inv(self._world_from_parent(node))
            yield node, position @ inverse[:3, :3].T + inverse[:3, 3], self.rotations(node, turn)

    def rotations(self, node: int, turns: Floats) -> Floats:
        """A node's own rotations (frames, 4), for `turns` in POSE's axes from a parent in the T-pose."""
        turns = quaternions.multiply(turns, split(self._avatar.world_from_node[node])[0])
        return quaternions.multiply(quaternions.inverse(split(self._world_from_parent(node))[0]), turns)

    def _world_from_parent(self, node: int) -> Floats:
        parent = self._avatar.gltf.parents.get(node)
        return self._avatar.world_from_file if parent is None else self._avatar.world_from_node[parent]


def split(transform: Floats) -> tuple[Floats, Floats]:
    """Decomposes a transform (4, 4) into rotation (4,) and scale (3,). A mirror makes all scales negative."""
    scale = np.linalg.norm(transform[:3, :3], axis=0) * np.sign(np.linalg.det(transform))
    return quaternions.from_matrix(transform[:3, :3] / scale), scale

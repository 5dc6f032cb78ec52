"""Morph targets (blend shapes): offsets of some of a mesh's vertices, which expressions add to it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from avatar_retarget.loading.gltf import Gltf
from pose_core.arrays import Floats, Ints

ATTRIBUTES = ("POSITION", "NORMAL")


@dataclass(frozen=True, eq=False)
class MorphTargets:
    targets: Ints
    """(k,) indices into `FaceRig.targets`."""
    rows: Ints
    """(v,) each vertex's row in `offsets`. Those that never move share row 0."""
    offsets: Floats
    """(k, rows, 2, 3) of positions and normals, in single precision."""

    def mixed(self, weights: Floats) -> Floats:
        """The offsets (rows, 2, 3) for the weights of all the avatar's targets."""
        return np.tensordot(weights[self.targets].astype(np.float32), self.offsets, 1)

    def moved(self, linear: Floats, for_normals: Floats) -> "MorphTargets":
        """With each vertex's offsets multiplied by its own two matrices (v, 3, 3)."""
        matrices = np.zeros((self.offsets.shape[1], 2, 3, 3), np.float32)
        matrices[self.rows] = np.stack([linear, for_normals], 1)
        offsets = (matrices @ self.offsets.transpose(1, 2, 3, 0)).transpose(3, 0, 1, 2)
        return MorphTargets(self.targets, self.rows, np.ascontiguousarray(offsets))


def default_weights(gltf: Gltf, node: int) -> Floats:
    """The weight of each morph target of a node's mesh, as the file shows it."""
    mesh = gltf.item("meshes", gltf.item("nodes", node)["mesh"])
    given = gltf.nodes[node].get("weights", mesh.get("weights", ()))
    weights = np.zeros(max((len(each.get("targets", ())) for each in mesh["primitives"]), default=0))
    weights[: len(given)] = given[: len(weights)]
    return weights


def check_target(gltf: Gltf, node: int, index: int) -> None:
    """Raises unless that morph target of the node can be read."""
    primitives = gltf.item("meshes", gltf.item("nodes", node)["mesh"])["primitives"]
    gltf.limits.spend(len(primitives), "morph target numbers")
    if not sum(len(_offsets(gltf, primitive, index)) for primitive in primitives):
        raise ValueError(f"node {node} has no morph target {index}")


def read_morph_targets(
    gltf: Gltf, primitive: dict[str, Any], used: Ints, wanted: dict[int, int]
) -> MorphTargets | None:
    """Reads the vertices `used` of the `wanted` targets, which map to their places in `FaceRig.targets`."""
    found: dict[int, list[tuple[int, Ints, Floats]]] = {}
    for index, target in wanted.items() if len(used) else ():
        for attribute, (vertices, offsets) in _offsets(gltf, primitive, index).items():
            gltf.limits.spend(offsets.size, "morph target numbers")
            places = np.searchsorted(used, vertices).clip(max=len(used) - 1)
            if (ours := used[places] == vertices).any():
                found.setdefault(target, []).append((attribute, places[ours], offsets[ours]))
    if not found:
        return None
    moving = np.zeros(len(used), bool)
    moving[np.concatenate([places for parts in found.values() for _, places, _ in parts])] = True
    rows = moving * np.cumsum(moving)
    gltf.limits.spend(len(found) * int(moving.sum()), "morphed vertices")
    table = np.zeros((len(found), rows.max() + 1, 2, 3), np.float32)
    for own, parts in zip(table, found.values(), strict=True):
        for attribute, places, offsets in parts:
            own[rows[places], attribute] = offsets
    return MorphTargets(np.array(list(found)), rows, table)


def _offsets(gltf: Gltf, primitive: dict[str, Any], index: int) -> dict[int, tuple[Ints, Floats]]:
    """For each of `ATTRIBUTES` that the target has, the vertices that it moves and their offsets."""
    targets = primitive.get("targets", ())
    target = targets[index] if index in range(len(targets)) else {}
    count = gltf.item("accessors", primitive["attributes"]["POSITION"])["count"] if target else 0
    return {i: gltf.offsets(target[name], count) for i, name in enumerate(ATTRIBUTES) if name in target}

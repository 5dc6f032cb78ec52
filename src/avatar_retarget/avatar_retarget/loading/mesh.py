"""The surface of an avatar: triangles, and the joints that move them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from avatar_retarget.loading.gltf import Gltf
from avatar_retarget.loading.material import Material, Materials
from avatar_retarget.loading.morph_targets import MorphTargets, default_weights, read_morph_targets
from pose_core.arrays import Floats, Ints

TRIANGLES, STRIP, FAN = 4, 5, 6


@dataclass(frozen=True, eq=False)
class Mesh:
    positions: Floats
    """(v, 3)."""
    normals: Floats
    """(v, 3)."""
    uvs: Floats
    """(v, 2) from the texture's top left corner, before the material's transform."""
    colours: Floats
    """(v, 3) linear RGB."""
    joints: Ints
    """(v, 4) which transforms move each vertex."""
    weights: Floats
    """(v, 4), each row summing to one."""
    triangles: Ints
    """(t, 3), anticlockwise from outside."""
    material: Material
    nodes: Ints
    """(v, 4) the file's node behind each of `joints`, which may be no humanoid bone."""
    morphs: MorphTargets | None

    def morphed(self, weights: Floats) -> "Mesh":
        """With its positions moved by the weights of all the avatar's morph targets."""
        if not self.morphs:
            return self
        return replace(self, positions=self.positions + self.morphs.mixed(weights)[self.morphs.rows, 0])

    def blend(self, transforms: Floats) -> Floats:
        """Each vertex's mix (v, 4, 4) of its joints' `transforms` (j, 4, 4)."""
        return np.einsum("vk,vkij->vij", self.weights, transforms[self.joints])

    def placed(self, transforms: Floats) -> Floats:
        """(v, 3) each vertex's position under its own transform (v, 4, 4)."""
        return np.einsum("vij,vj->vi", transforms[:, :3, :3], self.positions) + transforms[:, :3, 3]

    def moved(self, transforms: Floats) -> "Mesh":
        """With each vertex moved by its own transform (v, 4, 4), which may stretch or mirror."""
        linear = transforms[:, :3, :3]
        cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
        mirrored = (cofactors[:, 0] * linear[:, 0]).sum() < 0
        cofactors *= -1 if mirrored else 1
        normals = np.einsum("vij,vj->vi", cofactors, self.normals)
        sizes = np.linalg.norm(normals, axis=1, keepdims=True)
        sizes[sizes == 0] = 1
        morphs = self.morphs and self.morphs.moved(linear, cofactors / sizes[..., None])
        triangles = self.triangles[:, ::-1] if mirrored else self.triangles
        return replace(
            self,
            positions=self.placed(transforms),
            normals=normals / sizes,
            triangles=triangles,
            morphs=morphs,
        )

    def strongest(self) -> Ints:
        """(v,) the joint that moves each vertex most."""
        return self.joints[np.arange(len(self.joints)), self.weights.argmax(1)]


def read_meshes(
    gltf: Gltf, node: int, joints: list[int], materials: Materials, targets: dict[int, int]
) -> list[Mesh]:
    """The triangle primitives of a node's mesh. Without a skin they hang wholly on the first of `joints`.

    Of the morph targets, only `targets` can move later: see `read_morph_targets`.
    """
    mesh = gltf.document["meshes"][gltf.nodes[node]["mesh"]]
    gltf.limits.spend(len(mesh["primitives"]), "mesh parts")
    shape, skinned = default_weights(gltf, node), "skin" in gltf.nodes[node]
    return [
        _read_primitive(gltf, each, np.array(joints), skinned, shape, materials, targets)
        for each in mesh["primitives"]
        if "POSITION" in each["attributes"] and each.get("mode", TRIANGLES) in (TRIANGLES, STRIP, FAN)
    ]


def _read_primitive(
    gltf: Gltf,
    primitive: dict[str, Any],
    nodes: Ints,
    skinned: bool,
    shape: Floats,
    materials: Materials,
    targets: dict[int, int],
) -> Mesh:
    attributes, material = primitive["attributes"], materials.read(primitive.get("material"))
    # Primitives may share one list of vertices.
    used, triangles = np.unique(_corners(gltf, primitive), return_inverse=True)
    triangles = triangles.reshape(-1, 3)
    gltf.limits.spend(len(used), "vertices")

    def read(name: str, *default: float) -> Floats:
        if name not in attributes:
            return np.tile(default, (len(used), 1))
        return gltf.accessor(attributes[name])[used, : len(default)].reshape(len(used), len(default))

    positions, normals = read("POSITION", 0, 0, 0).astype(float), read("NORMAL", 0.0, 0.0, 0.0)
    for weight, target in zip(shape, primitive.get("targets", ()), strict=False):
        if weight and "POSITION" in target:
            gltf.limits.spend(positions.size, "numbers")
            positions += float(weight) * gltf.accessor(target["POSITION"])[used]
    if "NORMAL" not in attributes:
        a, b, c = positions[triangles.T]
        np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])

    joints = np.hstack([read(f"JOINTS_{n}", 0, 0, 0, 0) for n in (0, 1)]).astype(int) * skinned
    weights = np.hstack([read(f"WEIGHTS_{n}", 0, 0, 0, 0) for n in (0, 1)]).astype(float)
    weights[weights.sum(1) <= 0, 0] = 1
    strongest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    joints, weights = (np.take_along_axis(values, strongest, 1) for values in (joints, weights))
    joints *= weights > 0  # a joint of no weight may be any number
    return Mesh(
        positions,
        normals,
        uvs=read(f"TEXCOORD_{material.uv_set}", 0, 0).astype(float),
        colours=read("COLOR_0", 1, 1, 1) if material.vertex_colours else np.ones((len(used), 3)),
        joints=joints,
        weights=weights / weights.sum(1, keepdims=True),
        triangles=triangles,
        material=material,
        nodes=nodes[joints],
        morphs=read_morph_targets(gltf, primitive, used, targets),
    )


def _corners(gltf: Gltf, primitive: dict[str, Any]) -> Ints:
    """(t, 3) indices into the primitive's attributes."""
    listed = gltf.accessor(primitive.get("indices", primitive["attributes"]["POSITION"]))
    mode = primitive.get("mode", TRIANGLES)
    gltf.limits.spend(len(listed) // 3 if mode == TRIANGLES else len(listed), "triangles")
    order = listed[:, 0].astype(int) if "indices" in primitive else np.arange(len(listed))
    if mode == TRIANGLES:
        return order.reshape(-1, 3)
    n = np.arange(len(order) - 2)
    return order[
        np.column_stack([n, n + 1 + n % 2, n + 2 - n % 2] if mode == STRIP else [n + 1, n + 2, 0 * n])
    ]

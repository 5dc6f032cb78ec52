"""The surface of an avatar: triangles, and the joints that move them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from avatar_retarget.loading.gltf import Gltf
from avatar_retarget.loading.material import Material, Materials
from pose_core.arrays import Floats, Ints

TRIANGLES, STRIP, FAN = 4, 5, 6


@dataclass(frozen=True, eq=False)
class Mesh:
    positions: Floats
    """(v, 3)."""
    normals: Floats
    """(v, 3)."""
    uvs: Floats
    """(v, 2) from the texture's top left corner."""
    colours: Floats
    """(v, 3) linear RGB."""
    joints: Ints
    """(v, 4) which transforms move each vertex."""
    weights: Floats
    """(v, 4), each row summing to one."""
    triangles: Ints
    """(t, 3), anticlockwise from outside."""
    material: Material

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
        normals = np.einsum("vij,vj->vi", -cofactors if mirrored else cofactors, self.normals)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
        triangles = self.triangles[:, ::-1] if mirrored else self.triangles
        return replace(self, positions=self.placed(transforms), normals=normals, triangles=triangles)

    def strongest(self) -> Ints:
        """(v,) the joint that moves each vertex most."""
        return self.joints[np.arange(len(self.joints)), self.weights.argmax(1)]


def read_meshes(gltf: Gltf, node: dict[str, Any], materials: Materials) -> list[Mesh]:
    """The triangle primitives of a node's mesh. Without a skin they hang wholly on joint 0."""
    mesh = gltf.document["meshes"][node["mesh"]]
    gltf.limits.spend(len(mesh["primitives"]), "mesh parts")
    shape = node.get("weights", mesh.get("weights", ()))
    return [
        _read_primitive(gltf, each, "skin" in node, shape, materials)
        for each in mesh["primitives"]
        if "POSITION" in each["attributes"] and each.get("mode", TRIANGLES) in (TRIANGLES, STRIP, FAN)
    ]


def _read_primitive(
    gltf: Gltf, primitive: dict[str, Any], skinned: bool, shape: list[float], materials: Materials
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
    uvs = read(f"TEXCOORD_{material.uv_set}", 0, 0)
    return Mesh(
        positions,
        normals,
        uvs=uvs @ material.uv_transform[:, :2].T + material.uv_transform[:, 2],
        colours=read("COLOR_0", 1, 1, 1),
        joints=joints * (weights > 0),  # a joint of no weight may be any number
        weights=weights / weights.sum(1, keepdims=True),
        triangles=triangles,
        material=material,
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

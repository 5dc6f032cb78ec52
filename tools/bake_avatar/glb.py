"""Writes textured, skinned meshes as one glTF 2.0 binary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avatar_retarget.motion_files.glb_builder import glb_bytes

from .arrays import Floats, length
from .mesh import Mesh
from .skeleton import BONES, SKINNED, Skeleton

VERTICES, INDICES = 34962, 34963
LINEAR, LINEAR_MIPMAP_LINEAR, CLAMP_TO_EDGE = 9729, 9987, 33071
COMPONENTS = {"uint8": 5121, "uint16": 5123, "float32": 5126}
SHAPES = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}
LEAST_MOVE, LEAST_TURN = 5e-5, 0.02
"""Metres and radians. A morph target leaves out smaller changes, which nobody would see."""


@dataclass(frozen=True)
class Surface:
    """A mesh with its material."""

    name: str
    mesh: Mesh
    jpeg: bytes
    roughness: float
    shapes: Mapping[str, Floats] = field(default_factory=dict)
    """The offsets (N, 3) of each morph target that moves it."""


class _Buffer:
    """The binary chunk, with the views and accessors that describe it."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.views: list[dict[str, int]] = []
        self.accessors: list[dict[str, Any]] = []

    def view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.views.append(view | ({"target": target} if target else {}))
        self.data += data + bytes(-len(data) % 4)
        return len(self.views) - 1

    def accessor(self, array: NDArray[Any], dtype: str, target: int | None = None) -> int:
        array = array.astype(np.dtype(dtype).newbyteorder("<"))
        accessor = {
            "bufferView": self.view(array.tobytes(), target),
            "componentType": COMPONENTS[dtype],
            "count": len(array),
            "type": SHAPES[array.shape[1:]],
        }
        if accessor["type"] == "VEC3":
            accessor |= {"min": array.min(axis=0).tolist(), "max": array.max(axis=0).tolist()}
        self.accessors.append(accessor)
        return len(self.accessors) - 1

    def sparse(self, offsets: Floats, least: float) -> int:
        """An accessor for offsets (N, 3), of which only those longer than `least` are kept."""
        rows = np.flatnonzero(length(offsets) > least)
        values = offsets[rows].astype("<f4")
        ends = {"min": values.min(axis=0, initial=0).tolist(), "max": values.max(axis=0, initial=0).tolist()}
        accessor = {"componentType": COMPONENTS["float32"], "count": len(offsets), "type": "VEC3"} | ends
        if len(rows):
            indices = {
                "bufferView": self.view(rows.astype("<u2").tobytes()),
                "componentType": COMPONENTS["uint16"],
            }
            stored = {"bufferView": self.view(values.tobytes())}
            accessor["sparse"] = {"count": len(rows), "indices": indices, "values": stored}
        elif accessor in self.accessors:
            return self.accessors.index(accessor)
        self.accessors.append(accessor)
        return len(self.accessors) - 1


def encode(surfaces: Sequence[Surface], skeleton: Skeleton) -> bytes:
    """The GLB: one mesh with a primitive for each surface, and joint nodes in the T-pose."""
    buffer = _Buffer()
    names = [bone.name for bone in BONES]
    # panda3d-gltf skins a mesh correctly only if it shares an unmoved parent with the joints.
    root, root_index = {"name": "root", "children": [0, len(BONES)]}, len(BONES) + 1
    by_column = np.array([skeleton.inverse_bind(name).T for name in SKINNED])
    skin = {
        "joints": [names.index(name) for name in SKINNED],
        "skeleton": root_index,
        "inverseBindMatrices": buffer.accessor(by_column, "float32"),
    }
    shapes = sorted({name for surface in surfaces for name in surface.shapes})
    primitives = [_primitive(buffer, s, shapes) | {"material": i} for i, s in enumerate(surfaces)]
    extras = {"extras": {"targetNames": shapes}} if shapes else {}
    images = [{"name": s.name, "mimeType": "image/jpeg", "bufferView": buffer.view(s.jpeg)} for s in surfaces]
    sampler = {"magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR}
    document = {
        "asset": {"version": "2.0", "generator": "POSE tools/bake_avatar", "copyright": "CC0 1.0"},
        "scene": 0,
        "scenes": [{"nodes": [root_index]}],
        "nodes": [*_joint_nodes(skeleton), {"name": "avatar", "mesh": 0, "skin": 0}, root],
        "skins": [skin],
        "meshes": [{"name": "avatar", "primitives": primitives} | extras],
        "materials": [_material(surface, index) for index, surface in enumerate(surfaces)],
        "textures": [{"source": index, "sampler": 0} for index in range(len(surfaces))],
        "samplers": [sampler | {"wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE}],
        "images": images,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.data)}],
    }
    return glb_bytes(document, buffer.data)


def _joint_nodes(skeleton: Skeleton) -> list[dict[str, Any]]:
    nodes = []
    for bone in BONES:
        offset = skeleton.rest[bone.name] - (skeleton.rest[bone.parent] if bone.parent else 0)
        node = {"name": bone.name, "translation": (offset.round(6) + 0.0).tolist()}
        children = [index for index, other in enumerate(BONES) if other.parent == bone.name]
        nodes.append(node | ({"children": children} if children else {}))
    return nodes


def _material(surface: Surface, texture: int) -> dict[str, Any]:
    pbr = {"baseColorTexture": {"index": texture}, "metallicFactor": 0, "roughnessFactor": surface.roughness}
    return {"name": surface.name, "pbrMetallicRoughness": pbr}


def _primitive(buffer: _Buffer, surface: Surface, shapes: list[str]) -> dict[str, Any]:
    """Splits vertices along texture seams, and keeps the four largest weights of each."""
    mesh, normals = surface.mesh, surface.mesh.normals()
    corners = np.column_stack([mesh.faces.ravel(), mesh.uvs.reshape(-1, 2).round(6)])
    distinct, indices = np.unique(corners, axis=0, return_inverse=True)
    vertices = distinct[:, 0].astype(int)
    joints = np.argsort(-mesh.weights[vertices], axis=1, kind="stable")[:, :4]
    weights = np.take_along_axis(mesh.weights[vertices], joints, axis=1)
    weights[weights < 0.004] = 0
    attributes = {
        "POSITION": buffer.accessor(mesh.points[vertices], "float32", VERTICES),
        "NORMAL": buffer.accessor(normals[vertices], "float32", VERTICES),
        "TEXCOORD_0": buffer.accessor(distinct[:, 1:], "float32", VERTICES),
        "JOINTS_0": buffer.accessor(np.where(weights > 0, joints, 0), "uint8", VERTICES),
        "WEIGHTS_0": buffer.accessor(weights / weights.sum(axis=1, keepdims=True), "float32", VERTICES),
    }
    primitive = {"attributes": attributes, "indices": buffer.accessor(indices.ravel(), "uint16", INDICES)}
    targets = []
    for offsets in (surface.shapes.get(shape, 0 * mesh.points) for shape in shapes):
        turns = mesh.moved(mesh.points + offsets).normals() - normals
        position, normal = (
            buffer.sparse(offsets[vertices], LEAST_MOVE),
            buffer.sparse(turns[vertices], LEAST_TURN),
        )
        targets.append({"POSITION": position, "NORMAL": normal})
    return primitive | ({"targets": targets} if targets else {})

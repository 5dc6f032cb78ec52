"""Reads a glTF 2.0, GLB or VRM file into arrays. It knows nothing of humanoids."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from avatar_retarget.loading import meshopt
from avatar_retarget.loading.resource_limits import ResourceLimits
from pose_core.arrays import Floats, Ints
from pose_core.errors import PoseError
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import rigid

DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, struct.error)
"""What reading a damaged file can raise."""

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MESHOPT = "EXT_meshopt_compression"
_READ = ("VRM", _MESHOPT, "KHR_mesh_quantization", "KHR_texture_transform", "EXT_texture_webp")
# Extensions that only refine the look can be passed over; others change how the data is stored.
_HARMLESS = ("KHR_materials_", "KHR_lights_")
_THROUGH_BLENDER = "Import it into Blender, and export it as glTF Binary with Compression off."
_REMEDIES = {"KHR_texture_basisu": "Convert its textures with `gltf-transform ktxdecompress IN.glb OUT.glb`."}


class Gltf:
    """The file's JSON as `document`, less any mention of meshopt, and the data that it points to."""

    def __init__(self, path: Path) -> None:
        self.path, self.limits = path, ResourceLimits(path)
        if not path.is_file():
            raise PoseError(f"There is no avatar {path}. Give the path of a .glb, .gltf or .vrm file.")
        text, binary = self.limits.read(path), b""
        if text.startswith(b"glTF"):
            end = 20 + struct.unpack_from("<I", text, 12)[0]
            text, binary = text[20:end], text[end + 8 :]
        self.document = document = self._parse(text)
        for extension in document.get("extensionsRequired", ()):
            if not extension.startswith(_READ + _HARMLESS):
                remedy = _REMEDIES.get(extension, _THROUGH_BLENDER)
                raise PoseError(
                    f"{path} needs the extension {extension!r:.80}, which POSE cannot read. {remedy}"
                )
        self.nodes: list[dict[str, Any]] = document.get("nodes", [])
        self.limits.spend(len(self.nodes), "nodes")

        self.broken: dict[str, str] = {}
        """The `optional` parts that could not be read, each with its cause."""
        self._offsets: dict[int, tuple[Ints, Floats]] = {}
        self._linked: dict[str, bytes] = {}
        self._views: dict[int, bytes] = {}
        self._accessors: dict[int, Floats] = {}
        self._packings = [view.get("extensions", {}).pop(_MESHOPT, None) for view in self._all("bufferViews")]
        for key in ("extensionsUsed", "extensionsRequired"):
            if names := [name for name in document.pop(key, ()) if name != _MESHOPT]:
                document[key] = names
        # All is read now, so that an export at the end of a long session cannot find something missing.
        self.buffers = [self.fetch(b["uri"]) if "uri" in b else binary for b in self._all("buffers")]
        for image in self._all("images"):
            if "uri" in image:
                self.fetch(image["uri"])
        for view, packing in zip(self._all("bufferViews"), self._packings, strict=True):
            size = int(packing["count"]) * int(packing["byteStride"]) if packing else view["byteLength"]
            self.limits.spend(size, "unpacked bytes")

    @cached_property
    def parents(self) -> dict[int, int]:
        """The parent of each node that has one. Parents come before their children."""
        children = {child for node in self.nodes for child in node.get("children", ())}
        level = [index for index in range(len(self.nodes)) if index not in children]
        parents = {}
        while level:
            self.limits.spend(1, "levels of nodes")
            pairs = [(child, parent) for parent in level for child in self.nodes[parent].get("children", ())]
            for child, parent in pairs:
                if child in parents or child < 0:
                    raise ValueError(f"node {child} has two parents")
                parents[child] = parent
            level = [child for child, _ in pairs]
        if len(parents) < len(children):
            raise ValueError("its nodes hang in a ring")
        return parents

    @cached_property
    def scene_from_node(self) -> Floats:
        """(nodes, 4, 4)."""
        transforms = np.array([_parent_from_node(node) for node in self.nodes])
        for child, parent in self.parents.items():
            transforms[child] = transforms[parent] @ transforms[child]
        return transforms

    @cached_property
    def users(self) -> dict[int, list[int]]:
        """The nodes that show each mesh."""
        users: dict[int, list[int]] = {}
        for node in (node for node in self.shown() if "mesh" in self.nodes[node]):
            users.setdefault(self.nodes[node]["mesh"], []).append(node)
        return users

    @cached_property
    def materials_by_name(self) -> dict[str, int]:
        return {each.get("name", ""): index for index, each in enumerate(self._all("materials"))}

    def ancestors(self, node: int) -> list[int]:
        """From its parent up."""
        return [self.parents[node], *self.ancestors(self.parents[node])] if node in self.parents else []

    def subtree(self, node: int) -> list[int]:
        """The node and all below it, parents first."""
        nodes = [node]
        for each in nodes:
            nodes += self.item("nodes", each).get("children", ())
        return nodes

    def item(self, kind: str, index: int) -> dict[str, Any]:
        """One of the document's lists' entries, by an index from the file."""
        if type(index) is not int or not 0 <= index < len(self._all(kind)):
            raise ValueError(f"there is no {index!r:.20} among its {kind}")
        return self._all(kind)[index]

    def extension(self, name: str) -> dict[str, Any]:
        return self.document.get("extensions", {}).get(name, {})

    @contextmanager
    def optional(self, part: str) -> Iterator[None]:
        """Reads a part that the avatar can do without. If it is damaged, the block ends there."""
        try:
            yield
        except DAMAGE as error:
            self.broken.setdefault(part, f"{error} is missing" if type(error) is KeyError else str(error))

    def add_node(self, name: str, parent: int, position: Floats) -> int:
        """Adds a child with its parent's axes, at `position` (3,) in the scene. Returns its index."""
        index, transform = len(self.nodes), self.scene_from_node[parent].copy()
        translation = np.linalg.solve(transform, [*position, 1])[:3]
        self.nodes.append({"name": name, "translation": translation.tolist()})
        self.nodes[parent].setdefault("children", []).append(index)
        transform[:3, 3] = position
        self.parents[index], self.scene_from_node = parent, np.array([*self.scene_from_node, transform])
        return index

    def shown(self) -> list[int]:
        """The nodes of the scene that the file opens with; all, if it has no scene."""
        if not self._all("scenes"):
            return list(range(len(self.nodes)))
        shown = set(self.document["scenes"][self.document.get("scene", 0)].get("nodes", ()))
        for child, parent in self.parents.items():
            if parent in shown:
                shown.add(child)
        return sorted(shown)

    def accessor(self, index: int) -> Floats:
        """(count, width), with normalised integers turned into fractions."""
        if index not in self._accessors:
            self._accessors[index] = self._decode(self.document["accessors"][index], "numbers")
        return self._accessors[index]

    def offsets(self, index: int, count: int) -> tuple[Ints, Floats]:
        """Of a morph target's accessor for `count` vertices, the rows that are not zero, and their values."""
        accessor = self.item("accessors", index)
        if (accessor["count"], accessor["type"]) != (count, "VEC3"):
            raise ValueError("a morph target does not fit its mesh")
        if index not in self._offsets:
            values = self._decode(accessor, "morph target numbers")
            rows = np.flatnonzero(values.any(1))
            self._offsets[index] = rows, finite(values[rows], len(rows), 3).astype(np.float32)
        return self._offsets[index]

    def view(self, index: int) -> bytes:
        """A buffer view's bytes, unpacked."""
        if index not in self._views:
            packing = self._packings[index]
            stored = packing or self.document["bufferViews"][index]
            start = stored.get("byteOffset", 0)
            data = self.buffers[stored["buffer"]][start : start + stored["byteLength"]]
            if len(data) != stored["byteLength"]:
                raise ValueError("it is cut short")
            self._views[index] = meshopt.unpack(data, packing) if packing else data
        return self._views[index]

    def fetch(self, uri: str) -> bytes:
        """What a buffer or an image links to: data in the link itself, or a file in the avatar's folder."""
        if uri not in self._linked:
            inline = uri.startswith("data:")
            self._linked[uri] = (
                base64.b64decode(uri.partition(",")[2])
                if inline
                else self.limits.read(self.limits.linked(uri))
            )
        return self._linked[uri]

    def _all(self, kind: str) -> list[dict[str, Any]]:
        return self.document.get(kind, [])

    def _parse(self, text: bytes) -> dict[str, Any]:
        if not text.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            raise PoseError(f"{self.path} is no glTF, GLB or VRM file. Export one, from Blender for example.")
        self.limits.spend(text.count(b","), "JSON values")
        document = json.loads(text)
        level = [document]
        while level:
            self.limits.spend(1, "levels of JSON")
            inner = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
            level = [item for item in inner if isinstance(item, dict | list)]
        return document

    def _decode(self, accessor: dict[str, Any], limit: str) -> Floats:
        kind, width = accessor["componentType"], _WIDTHS[accessor["type"]]
        self.limits.spend(accessor["count"] * width, limit)
        values = self._array(accessor, kind, accessor["count"], width)
        if sparse := accessor.get("sparse"):
            self.limits.spend(sparse["count"] * (1 + width), limit)
            places = self._array(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)
            values = values.copy()
            values[places[:, 0]] = self._array(sparse["values"], kind, sparse["count"], width)
        return (values / np.iinfo(_COMPONENTS[kind]).max).clip(-1) if accessor.get("normalized") else values

    def _array(self, place: dict[str, Any], kind: int, count: int, width: int) -> Floats:
        dtype = np.dtype(_COMPONENTS[kind])
        if "bufferView" not in place:
            return np.zeros((count, width), dtype)
        row, data = width * dtype.itemsize, self.view(place["bufferView"])
        start = place.get("byteOffset", 0)
        stride = self._all("bufferViews")[place["bufferView"]].get("byteStride", row)
        # NumPy checks this too, but not for an empty buffer or a product that overflows.
        if start < 0 or stride < row or start + stride * (count - 1) + row > len(data):
            raise ValueError("an accessor reaches outside its buffer")
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))


def finite(values: Any, *shape: int) -> Floats:
    """Numbers from the file, as an array that must have this shape. No avatar needs one above a billion."""
    array = np.array(values, float)
    if array.shape != shape or not (np.abs(array) < 1e9).all():
        raise ValueError("a number is missing or out of range")
    return array


def _parent_from_node(node: dict[str, Any]) -> Floats:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    rotation = np.array(node.get("rotation", quaternions.IDENTITY), float)
    turn = quaternions.to_matrix(rotation / np.linalg.norm(rotation))
    return rigid(turn * node.get("scale", 1), node.get("translation", 0))

"""A glTF file, new or copied, that can be added to, and saved as one GLB with everything inside it."""

import json
import struct
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from avatar_retarget.loading.gltf import Gltf
from pose_core.arrays import Floats
from pose_core.geometry.vectors import unit

_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
_FLOAT = 5126
_SIGNATURES = {b"\x89PNG": "image/png", b"RIFF": "image/webp", b"\xabKTX": "image/ktx2"}


def glb_bytes(document: dict[str, Any], data: bytearray) -> bytes:
    """The file for a glTF document and its one buffer, whose length is a multiple of four."""
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return head + text + struct.pack("<I4s", len(data), b"BIN\0") + data


class GlbBuilder:
    def __init__(self, gltf: Gltf | None = None) -> None:
        self.document: dict[str, Any] = {"asset": {"version": "2.0", "generator": "POSE"}}
        self._data = bytearray()
        self._take: dict[str, list[dict[str, Any]]] = {"channels": [], "samplers": []}
        if gltf:
            self._copy(gltf)

    def _copy(self, gltf: Gltf) -> None:
        self.document = deepcopy(gltf.document)
        for index, view in enumerate(self.document["bufferViews"]):
            view |= {"buffer": 0, "byteOffset": self._store(gltf.view(index))}
        for image in self.document.get("images", ()):
            if "uri" in image:
                data = gltf.fetch(image.pop("uri"))
                image |= {"bufferView": self._view(data), "mimeType": _SIGNATURES.get(data[:4], "image/jpeg")}

    def append(self, kind: str, item: dict[str, Any]) -> int:
        """Add to one of the document's lists, such as "nodes", and give the new item's index."""
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def accessor(self, values: Floats) -> int:
        """Store (count, 1, 3 or 4) numbers."""
        values = np.ascontiguousarray(values, "<f4")
        accessor = {"componentType": _FLOAT, "count": len(values), "type": _TYPES[values.shape[1]]}
        if values.shape[1] == 1:  # times must state their range
            accessor |= {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        return self.append("accessors", accessor | {"bufferView": self._view(values.tobytes())})

    def animate(
        self, node: int, what: str, times: int, values: Floats, interpolation: str = "LINEAR"
    ) -> None:
        """Adds a channel to the animation `take`, which replaces the file's own. `times` is an accessor."""
        if what == "rotation":
            # Some players blend components, and would go the long way round where the sign changes.
            signs = np.cumprod(np.copysign(1, np.r_[1, (values[1:] * values[:-1]).sum(1)]))
            values = unit(values) * signs[:, None]
        channels, samplers = self._take.values()
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": what}})
        samplers.append({"input": times, "output": self.accessor(values), "interpolation": interpolation})
        self.document["animations"] = [{"name": "take", **self._take}]

    def save(self, path: Path) -> None:
        self.document["buffers"] = [{"byteLength": len(self._data)}]
        path.write_bytes(glb_bytes(self.document, self._data))

    def _view(self, data: bytes) -> int:
        return self.append(
            "bufferViews", {"buffer": 0, "byteOffset": self._store(data), "byteLength": len(data)}
        )

    def _store(self, data: bytes) -> int:
        start = len(self._data)
        self._data += data + bytes(-len(data) % 4)
        return start

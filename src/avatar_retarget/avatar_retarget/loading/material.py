"""How an avatar's surfaces look: their base colour, and the image that is laid on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from avatar_retarget.loading.gltf import Gltf
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.io.image_files import stated_size

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648
NEAREST = 9728
LONGEST_SIDE = 8192


@dataclass(frozen=True, eq=False)
class Texture:
    data: bytes
    """A PNG, JPEG or WebP in sRGB."""
    wrap: tuple[int, int]
    """Across and down: `REPEAT`, `CLAMP` or `MIRROR`."""
    blocky: bool
    """Whether its pixels stay square when magnified."""


@dataclass(frozen=True, eq=False)
class Material:
    colour: tuple[float, ...]
    """Linear RGBA, multiplied with the texture and the vertex colours."""
    texture: Texture | None
    roughness: float
    cutoff: float
    """Where alpha is below this, there is a hole."""
    two_sided: bool
    uv_set: int
    uv_transform: Floats
    """(2, 3) from that set of the file's texture coordinates to a mesh's `uvs`."""


class Materials:
    """Reads one file's materials, which share a `Texture` wherever they can."""

    def __init__(self, gltf: Gltf) -> None:
        self._gltf = gltf
        self._textures: dict[tuple[int, tuple[int, int], bool], Texture] = {}

    def read(self, index: int | None) -> Material:
        material = {} if index is None else self._gltf.document["materials"][index]
        pbr = material.get("pbrMetallicRoughness", {})
        older = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
        link = pbr.get("baseColorTexture") or older.get("diffuseTexture", {})
        transform = link.get("extensions", {}).get("KHR_texture_transform", {})
        red, green, blue, alpha = map(float, older.get("diffuseFactor", pbr.get("baseColorFactor", [1] * 4)))
        opaque = material.get("alphaMode", "OPAQUE") == "OPAQUE"
        return Material(
            colour=(red, green, blue, alpha),
            texture=self._texture(link["index"]) if link else None,
            roughness=float(pbr.get("roughnessFactor", 1)),
            cutoff=0.0 if opaque else float(material.get("alphaCutoff", 0.5)),
            two_sided=bool(material.get("doubleSided")),
            uv_set=transform.get("texCoord", link.get("texCoord", 0)),
            uv_transform=_uv_transform(transform),
        )

    def _texture(self, index: int) -> Texture:
        gltf = self._gltf
        texture = gltf.document["textures"][index]
        source = texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"]
        sampler = gltf.document["samplers"][texture["sampler"]] if "sampler" in texture else {}
        wrap = sampler.get("wrapS", REPEAT), sampler.get("wrapT", REPEAT)
        key = source, wrap, sampler.get("magFilter") == NEAREST
        if key not in self._textures:
            image = gltf.document["images"][source]
            data = gltf.fetch(image["uri"]) if "uri" in image else gltf.view(image["bufferView"])
            width, height = stated_size(data) or (0, 0)
            if not 0 < max(width, height) <= LONGEST_SIDE:
                raise PoseError(
                    f"Picture {source} of {gltf.path} is no PNG, JPEG or WebP of up to {LONGEST_SIDE} pixels "
                    "a side. Save it as one, and export the avatar again."
                )
            gltf.limits.spend(width * height, "texture pixels")
            self._textures[key] = Texture(data, *key[1:])
        return self._textures[key]


def _uv_transform(transform: dict[str, Any]) -> Floats:
    angle = float(transform.get("rotation", 0))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return np.column_stack([turn * transform.get("scale", 1), transform.get("offset", (0, 0))])

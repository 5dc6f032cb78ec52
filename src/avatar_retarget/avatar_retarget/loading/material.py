"""How an avatar's surfaces look: glTF's base colour and textures, and VRM's toon shading (MToon)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from avatar_retarget.loading import vrm0
from avatar_retarget.loading.gltf import Gltf, finite
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.io.image_files import stated_size

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648
NEAREST = 9728
LONGEST_SIDE = 8192
COLOURS = ("color", "emissionColor", "shadeColor", "matcapColor", "rimColor", "outlineColor")
"""The colours of a material, by the names with which VRM's expressions change them."""

_TOON_TEXTURES = {
    "shade": "shadeMultiplyTexture",
    "shift": "shadingShiftTexture",
    "emission": "emissiveTexture",
    "matcap": "matcapTexture",
    "rim": "rimMultiplyTexture",
    "outline": "outlineWidthMultiplyTexture",
}


@dataclass(frozen=True, eq=False)
class Texture:
    data: bytes
    """A PNG, JPEG or WebP in sRGB."""
    wrap: tuple[int, int]
    """Across and down: `REPEAT`, `CLAMP` or `MIRROR`."""
    blocky: bool
    """Whether its pixels stay square when magnified."""


@dataclass(frozen=True, eq=False)
class Toon:
    """The terms of VRMC_materials_mtoon. An unlit material is one whose light never ends."""

    textures: dict[str, Texture]
    """Those of shade, shift, emission, matcap, rim and outline that it has."""
    shading: tuple[float, ...]
    """The shift, the toony factor, and the scale of the shift texture."""
    rim: tuple[float, ...]
    """The Fresnel power and the lift."""
    outline: tuple[float, ...]
    """Its width in the file's units, its width as a share of the image's height, and how far it is lit."""
    queue: int | None
    """If it is see-through, its place in the order of drawing."""
    writes_depth: bool


@dataclass(frozen=True, eq=False)
class Material:
    index: int
    """In the file; -1 for glTF's default material."""
    factors: Floats
    """(8, 4) all that expressions can change: the linear RGBA of `COLOURS`, and then the `uv_rows`."""
    texture: Texture | None
    roughness: float
    cutoff: float
    """Where alpha is below this, there is a hole."""
    two_sided: bool
    vertex_colours: bool
    uv_set: int
    uv_rotation: float
    toon: Toon | None = None

    def uv_rows(self, transform: dict[str, Any]) -> Floats:
        """(2, 4) from a mesh's (u, v, 1, 0) to its textures, for a `transform`'s scale and offset."""
        cos, sin = np.cos(self.uv_rotation), np.sin(self.uv_rotation)
        linear = np.array([[cos, sin], [-sin, cos]]) * finite(transform.get("scale", (1, 1)), 2)
        return np.column_stack([linear, finite(transform.get("offset", (0, 0)), 2), (0, 0)])


class Materials:
    """Reads one file's materials, which share a `Texture` wherever they can."""

    def __init__(self, gltf: Gltf) -> None:
        self._gltf = gltf
        self._materials: dict[int | None, Material] = {}
        self._textures: dict[tuple[int, tuple[int, int], bool], Texture] = {}

    def read(self, index: int | None) -> Material:
        """One whose toon shading is broken is drawn plainly."""
        if index not in self._materials:
            gltf = self._gltf
            entry = {} if index is None else gltf.item("materials", index)
            material = self._plain(-1 if index is None else index, entry)
            with gltf.optional("the toon shading"):
                unity = gltf.extension("VRM").get("materialProperties", ())
                if index in range(len(unity)):
                    entry = vrm0.material(entry, unity[index])
                if entry.get("extensions", {}).keys() & {"VRMC_materials_mtoon", "KHR_materials_unlit"}:
                    material = self._with_toon(self._plain(material.index, entry), entry)
            self._materials[index] = material
        return self._materials[index]

    def _plain(self, index: int, entry: dict[str, Any]) -> Material:
        pbr, extensions = entry.get("pbrMetallicRoughness", {}), entry.get("extensions", {})
        older = extensions.get("KHR_materials_pbrSpecularGlossiness", {})
        link = pbr.get("baseColorTexture") or older.get("diffuseTexture", {})
        transform = link.get("extensions", {}).get("KHR_texture_transform", {})
        opaque = entry.get("alphaMode", "OPAQUE") == "OPAQUE"
        material = Material(
            index,
            factors=np.zeros((len(COLOURS) + 2, 4)),
            texture=self._texture(link["index"]) if link else None,
            roughness=float(pbr.get("roughnessFactor", 1)),
            cutoff=0.0 if opaque else float(entry.get("alphaCutoff", 0.5)),
            two_sided=bool(entry.get("doubleSided")),
            vertex_colours="VRMC_materials_mtoon" not in extensions,
            uv_set=transform.get("texCoord", link.get("texCoord", 0)),
            uv_rotation=float(transform.get("rotation", 0)),
        )
        material.factors[0] = finite(older.get("diffuseFactor", pbr.get("baseColorFactor", [1] * 4)), 4)
        material.factors[-2:] = material.uv_rows(transform)
        return material

    def _with_toon(self, material: Material, entry: dict[str, Any]) -> Material:
        mtoon = entry["extensions"].get("VRMC_materials_mtoon")
        terms: dict[str, Any] = {"shadingShiftFactor": 2} if mtoon is None else entry | mtoon
        textures = {
            name: self._texture(terms[key]["index"]) for name, key in _TOON_TEXTURES.items() if terms.get(key)
        }

        def read(**defaults: Any) -> Floats:
            return finite(
                [terms.get(key, value) for key, value in defaults.items()], *np.shape([*defaults.values()])
            )

        black, white = (0, 0, 0), (1, 1, 1)
        material.factors[1 : len(COLOURS), :3] = read(
            emissiveFactor=black,
            shadeColorFactor=black,
            matcapFactor=white,
            parametricRimColorFactor=black,
            outlineColorFactor=black,
        )
        width, lit = read(outlineWidthFactor=0, outlineLightingMixFactor=1)
        widths = (
            width * (terms.get("outlineWidthMode") == f"{mode}Coordinates") for mode in ("world", "screen")
        )
        blended = entry.get("alphaMode") == "BLEND"
        toon = Toon(
            textures,
            shading=(
                *read(shadingShiftFactor=0, shadingToonyFactor=0.9),
                float(finite(terms.get("shadingShiftTexture", {}).get("scale", 1))),
            ),
            rim=tuple(read(parametricRimFresnelPowerFactor=5, parametricRimLiftFactor=0)),
            outline=(*widths, lit),
            queue=int(read(renderQueueOffsetNumber=0)[0]) if blended else None,
            writes_depth=not blended or bool(terms.get("transparentWithZWrite")),
        )
        return replace(material, toon=toon, cutoff=1 / 255 if blended else material.cutoff)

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

"""Rewrites the parts of a VRM 0.x as VRM 1.0 has them, so that one reader serves both."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from avatar_retarget.face.presets import VRM0_NAMES
from avatar_retarget.loading.gltf import Gltf

Json: TypeAlias = dict[str, Any]

LAST_TAIL = 0.07
"""Metres by which a chain of spring bones goes on past its last node, as the specification says."""

_PRESETS = {old.lower(): new for new, old in VRM0_NAMES.items()}
_COLOURS = {
    "_Color": "color",
    "_EmissionColor": "emissionColor",
    "_ShadeColor": "shadeColor",
    "_RimColor": "rimColor",
    "_OutlineColor": "outlineColor",
}


def expression_name(group: Json) -> str:
    """The preset that a blend shape group stands for, or else its own name."""
    name = str(group.get("name", ""))
    return _PRESETS.get(str(group.get("presetName")).lower()) or _PRESETS.get(name.lower(), name)


def expression(gltf: Gltf, group: Json) -> Json:
    morphs = (
        {"node": node, "index": bind["index"], "weight": bind.get("weight", 100) / 100}
        for bind in group.get("binds", ())
        if gltf.item("meshes", bind["mesh"])
        for node in gltf.users.get(bind["mesh"], ())
    )
    colours, transforms = [], []
    for value in group.get("materialValues", ()):
        material = gltf.materials_by_name[value["materialName"]]
        kind, target = value["propertyName"], value["targetValue"]
        if kind in _COLOURS:
            colours.append({"material": material, "type": _COLOURS[kind], "targetValue": _linear(target)})
        elif kind.startswith("_MainTex_ST"):  # Unity's textures begin at the bottom
            width, height, x, y = target
            transforms.append({"material": material, "scale": [width, height], "offset": [x, 1 - y - height]})
    binds = {"morphTargetBinds": morphs, "materialColorBinds": colours, "textureTransformBinds": transforms}
    return binds | {"isBinary": group.get("isBinary", False)}


def look_at(first_person: Json) -> Json:
    by_bones = first_person.get("lookAtTypeName") != "BlendShape"
    result: Json = {"type": "bone" if by_bones else "expression"}
    for direction in ("HorizontalInner", "HorizontalOuter", "VerticalUp", "VerticalDown"):
        curve = first_person.get(f"lookAt{direction}", {})
        ends = {
            "inputMaxValue": curve.get("xRange", 90),
            "outputScale": curve.get("yRange", 10 if by_bones else 1),
        }
        result[f"rangeMap{direction}"] = ends
    return result


def material(plain: Json, properties: Json) -> Json:
    """The glTF material `plain`, with what Unity's shader adds to it."""
    if properties.get("shader") != "VRM/MToon":
        return plain
    floats, vectors = properties.get("floatProperties", {}), properties.get("vectorProperties", {})

    def colour(name: str, default: tuple[float, ...] = (0, 0, 0, 1)) -> list[float]:
        return _linear(vectors.get(name, default))

    def texture(name: str) -> Json:
        textures = properties.get("textureProperties", {})
        return {"index": textures[name]} if name in textures else {}

    # The old shader's light rises between these two cosines.
    dark = floats.get("_ShadeShift", 0)
    lit = 1 + floats.get("_ShadeToony", 0.9) * (dark - 1)
    outline = int(floats.get("_OutlineWidthMode", 0))
    toon = {
        "shadeColorFactor": colour("_ShadeColor", (0.97, 0.81, 0.86, 1))[:3],
        "shadeMultiplyTexture": texture("_ShadeTexture"),
        "shadingShiftFactor": -(dark + lit) / 2,
        "shadingToonyFactor": 1 - (lit - dark) / 2,
        "matcapTexture": texture("_SphereAdd"),
        "parametricRimColorFactor": colour("_RimColor")[:3],
        "parametricRimFresnelPowerFactor": floats.get("_RimFresnelPower", 1),
        "parametricRimLiftFactor": floats.get("_RimLift", 0),
        "rimMultiplyTexture": texture("_RimTexture"),
        "outlineWidthMode": ("none", "worldCoordinates", "screenCoordinates")[outline],
        # It was in centimetres, or in hundredths of half the screen's height.
        "outlineWidthFactor": floats.get("_OutlineWidth", 0) / (200 if outline == 2 else 100),
        "outlineWidthMultiplyTexture": texture("_OutlineWidthTexture"),
        "outlineColorFactor": colour("_OutlineColor")[:3],
        "outlineLightingMixFactor": floats.get("_OutlineLightingMix", 1) * floats.get("_OutlineColorMode", 0),
        "transparentWithZWrite": floats.get("_BlendMode") == 3,
        "renderQueueOffsetNumber": properties.get("renderQueue", 0),
    }
    pbr = {"baseColorTexture": texture("_MainTex")} | plain.get("pbrMetallicRoughness", {})
    result = plain | {
        "pbrMetallicRoughness": pbr | ({"baseColorFactor": colour("_Color")} if "_Color" in vectors else {}),
        "emissiveFactor": colour("_EmissionColor")[:3],
        "emissiveTexture": texture("_EmissionMap"),
        "extensions": {"VRMC_materials_mtoon": toon},
    }
    if "_BlendMode" in floats:
        result["alphaMode"] = ("OPAQUE", "MASK", "BLEND", "BLEND")[int(floats["_BlendMode"])]
        result["alphaCutoff"], result["doubleSided"] = (
            floats.get("_Cutoff", 0.5),
            floats.get("_CullMode") == 0,
        )
    return result


def spring_bones(gltf: Gltf, old: Json) -> Json:
    """Each node below a group's bones becomes a spring of its own, whose tail is its first child."""
    colliders: list[Json] = []
    groups = []
    for group in old.get("colliderGroups", ()):
        first = len(colliders)
        for collider in group.get("colliders", ()):
            sphere = {"offset": _vector(collider.get("offset", {})), "radius": collider.get("radius", 0)}
            colliders.append({"node": group["node"], "shape": {"sphere": sphere}})
        groups.append({"colliders": range(first, len(colliders))})
    springs = (spring for group in old.get("boneGroups", ()) for spring in _springs(gltf, group))
    return {"colliders": colliders, "colliderGroups": groups, "springs": springs}


def _springs(gltf: Gltf, group: Json) -> Iterator[Json]:
    settings: Json = {
        name: group[name] for name in ("hitRadius", "gravityPower", "dragForce") if name in group
    }
    settings["stiffness"] = group.get("stiffiness", 1)  # so the specification spells it
    settings["gravityDir"] = _vector(group.get("gravityDir", {"y": -1}))
    shared = {"colliderGroups": group.get("colliderGroups", ())}
    if group.get("center", -1) >= 0:
        shared["center"] = group["center"]
    for root in (root for root in group.get("bones", ()) if root >= 0):
        for node in gltf.subtree(root):
            children = gltf.nodes[node].get("children") or [None]
            yield shared | {"joints": [settings | {"node": node}, {"node": children[0]}]}


def _vector(vector: Json) -> list[float]:
    """VRM 0.x keeps these in Unity's axes, whose Z is the file's -Z."""
    return [vector.get("x", 0), vector.get("y", 0), -vector.get("z", 0)]


def _linear(colour: Any) -> list[float]:
    """From Unity's RGBA, which has a gamma."""
    return list(np.maximum(colour, 0.0) ** (2.2, 2.2, 2.2, 1))

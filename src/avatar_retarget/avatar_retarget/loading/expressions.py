"""Reads an avatar's expressions: morph targets with ARKit's names, and the lists of VRM 0.x and 1.0."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from avatar_retarget.face.face_rig import CHANNELS, Expression
from avatar_retarget.face.presets import BLINKS, LOOKS, VOWELS
from avatar_retarget.loading import vrm0
from avatar_retarget.loading.bone_names import words_of
from avatar_retarget.loading.gltf import Gltf, finite
from avatar_retarget.loading.material import COLOURS, Materials
from avatar_retarget.loading.morph_targets import check_target, default_weights
from pose_core.arrays import Floats
from pose_core.face import SHAPES

_BY_LETTERS = {channel.lower(): channel for channel in CHANNELS}
_SIDES = {"l": "left", "r": "right"}
_OVERRIDES = {"overrideMouth": VOWELS, "overrideBlink": BLINKS, "overrideLookAt": LOOKS}


def read_expressions(gltf: Gltf, materials: Materials) -> dict[str, Expression]:
    """Those of `CHANNELS` that move something. A broken one is left out, and noted in `gltf.broken`."""
    reader = _Reader(gltf, materials)
    expressions = reader.named_targets()
    with gltf.optional("the list of expressions"):
        for name, entry, is_old in _listed(gltf):
            if channel := _channel(name):
                with gltf.optional(f"the expression {channel}"):
                    found = reader.expression(
                        channel, name, vrm0.expression(gltf, entry) if is_old else entry
                    )
                    if found.morphs or found.factors or found.blends or found.blocks:
                        expressions[channel] = found
    return expressions


def _listed(gltf: Gltf) -> Iterator[tuple[str, Any, bool]]:
    """Yields each VRM expression's name and entry, and whether that has the form of VRM 0.x."""
    lists = gltf.extension("VRMC_vrm").get("expressions", {})
    for name, entry in (lists.get("custom", {}) | lists.get("preset", {})).items():
        yield name, entry, False
    for group in gltf.extension("VRM").get("blendShapeMaster", {}).get("blendShapeGroups", ()):
        yield vrm0.expression_name(group), group, True


def _channel(name: str) -> str | None:
    """`JAWOPEN`, `jaw_open` and `blendShape1.jawOpen` are all jawOpen, and `eyeBlink_L` is eyeBlinkLeft."""
    if exact := _BY_LETTERS.get(name.lower()):
        return exact
    words = words_of(name[-100:])
    words[-1:] = [_SIDES.get(word, word) for word in words[-1:]]
    endings = (_BY_LETTERS.get("".join(words[start:])) for start in range(len(words)))
    return next((ending for ending in endings if ending in SHAPES), None)


class _Reader:
    def __init__(self, gltf: Gltf, materials: Materials) -> None:
        self._gltf, self._materials = gltf, materials
        self._default_weights = cache(partial(default_weights, gltf))

    def named_targets(self) -> dict[str, Expression]:
        """ARKit's shapes, from the names of morph targets on any number of meshes."""
        gltf, expressions = self._gltf, dict[str, Expression]()
        for node in (node for node in gltf.shown() if "mesh" in gltf.nodes[node]):
            mesh = gltf.item("meshes", gltf.nodes[node]["mesh"])
            count = len(self._default_weights(node))
            gltf.limits.spend(count, "morph targets")
            names: list[str] = []
            with gltf.optional("the names of the morph targets"):
                lists = (each.get("extras", {}).get("targetNames") for each in (mesh, *mesh["primitives"]))
                names = [str(name) for name in next(filter(None, lists), ())[:count]] if count else []
            # Of two targets that fit one shape, the one with the plainer name is taken.
            ranked = sorted(range(len(names)), key=lambda index: -len(names[index]))
            for shape, index in {_channel(names[index]): index for index in ranked}.items():
                if shape in SHAPES:
                    with gltf.optional(f"the morph target {shape}"):
                        morph = self._morph(node, index, 1)
                        expressions.setdefault(shape, Expression({})).morphs.update(morph)
        return expressions

    def expression(self, channel: str, name: str, entry: dict[str, Any]) -> Expression:
        """From an entry of VRM 1.0."""
        morphs: dict[tuple[int, int], float] = {}
        for bind in entry.get("morphTargetBinds", ()):
            morphs |= self._morph(bind["node"], bind["index"], float(finite(bind["weight"])))
        factors: dict[int, Floats] = {}
        for bind in (*entry.get("materialColorBinds", ()), *entry.get("textureTransformBinds", ())):
            self._gltf.limits.spend(1, "expression binds")
            factors[bind["material"]] = factors.get(bind["material"], 0) + self._factor_change(bind)
        modes = {
            preset: entry.get(key)
            for key, presets in _OVERRIDES.items()
            for preset in presets
            if channel not in presets
        }
        blends = {preset: 1.0 for preset, mode in modes.items() if mode == "blend"}
        blocks = tuple(preset for preset, mode in modes.items() if mode == "block")
        return Expression(morphs, factors, name, bool(entry.get("isBinary")), blends, blocks)

    def _morph(self, node: int, index: int, weight: float) -> dict[tuple[int, int], float]:
        """The mesh already has the target's default weight, so an expression adds only the rest."""
        self._gltf.limits.spend(1, "expression binds")
        check_target(self._gltf, node, index)
        return {(node, index): weight * (1 - self._default_weights(node)[index])}

    def _factor_change(self, bind: dict[str, Any]) -> Floats:
        material = self._materials.read(int(bind["material"]))
        change = np.zeros_like(material.factors)
        if "targetValue" in bind:
            row = COLOURS.index(bind["type"])
            change[row] = finite(bind["targetValue"], 4) - material.factors[row]
        else:
            change[-2:] = material.uv_rows(bind) - material.factors[-2:]
        return change

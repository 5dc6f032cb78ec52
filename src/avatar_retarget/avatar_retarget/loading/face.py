"""Completes an avatar's face, from what its expressions do to its meshes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from avatar_retarget.face.face_rig import Expression, FaceRig, morph_targets
from avatar_retarget.face.look_at import LookAt
from avatar_retarget.face.presets import BLINKS, EMOTIONS
from avatar_retarget.loading import vrm0
from avatar_retarget.loading.bone_map import vrm_table
from avatar_retarget.loading.bone_names import words_of
from avatar_retarget.loading.gltf import Gltf, finite
from avatar_retarget.loading.mesh import Mesh
from pose_core.arrays import Floats
from pose_core.face import GAZE_RANGE
from pose_core.humanoid import SIDES

EYE_TRAVEL = (1, 1, 0.5, 0.7)
"""The share of the gaze that eye bones follow if the file does not say. Lids would hide a higher iris."""


def read_face(gltf: Gltf, head: int, expressions: dict[str, Expression], meshes: Sequence[Mesh]) -> FaceRig:
    targets = morph_targets(expressions)

    def offsets(channel: str) -> Floats:
        """(v, 3) what an expression adds to the vertices of all the meshes."""
        morphs = expressions.get(channel, Expression({})).morphs
        weights = np.array([morphs.get(target, 0) for target in targets])
        return np.concatenate([mesh.morphed(weights).positions - mesh.positions for mesh in meshes])

    look_at = LookAt()
    with gltf.optional("the eyes"):
        eyes = _eye_nodes(gltf, head)
        if eyes and "eyeLookInLeft" in expressions:
            # On some avatars this shape turns the eyeball. On others it moves only the lids.
            moves = np.linalg.norm(offsets("eyeLookInLeft"), axis=1)
            on_eye = np.concatenate([np.isin(m.nodes, gltf.subtree(eyes[0])).any(1) for m in meshes])
            eyes = () if not on_eye.any() or moves[on_eye].max() > moves.max() / 2 else eyes
        look_at = _look_at(gltf, eyes)
    if gltf.extension("VRM") and "blink" in expressions:
        # VRM 0.x has no overrides, so a blink would push lids that an emotion has shut through the cheeks.
        blink = offsets("blink").ravel()
        for emotion in expressions.keys() & EMOTIONS if blink.any() else ():
            shut = float(np.clip(offsets(emotion).ravel() @ blink / (blink @ blink), 0, 1).round(1))
            expressions[emotion] = replace(expressions[emotion], blends=dict.fromkeys(BLINKS, shut))
    return FaceRig(expressions, look_at, str(gltf.path))


def _eye_nodes(gltf: Gltf, head: int) -> tuple[int, ...]:
    """The left and the right eye's, by VRM's table or by their names; or none."""
    table, below = vrm_table(gltf), gltf.subtree(head)[1:]
    for node in () if table else reversed([node for node in below if "skin" not in gltf.nodes[node]]):
        name = " ".join(words_of(str(gltf.nodes[node].get("name", ""))[-100:]))
        for side in SIDES:
            if re.search(rf"\b(({side}|{side[0]}) ?eye|eye ?({side}|{side[0]}))$", name):
                table[f"{side}Eye"] = node
    eyes = tuple(node for side in SIDES for node in below if node == table.get(f"{side}Eye"))
    return eyes if len(set(eyes)) == len(SIDES) else ()


def _look_at(gltf: Gltf, eyes: tuple[int, ...]) -> LookAt:
    old = gltf.extension("VRM").get("firstPerson")
    entry = gltf.extension("VRMC_vrm").get("lookAt") or (old and vrm0.look_at(old))
    if not entry:
        return LookAt(eyes, outputs=tuple(GAZE_RANGE * share for share in EYE_TRAVEL)) if eyes else LookAt()
    by_bones = entry.get("type") != "expression"
    if by_bones and not eyes:
        return LookAt()
    directions = "HorizontalInner", "HorizontalOuter", "VerticalUp", "VerticalDown"
    maps = [entry.get(f"rangeMap{direction}", {}) for direction in directions]
    inputs = np.radians(finite([each.get("inputMaxValue", 90) for each in maps], 4).clip(1e-3))
    outputs = finite([each.get("outputScale", 10 if by_bones else 1) for each in maps], 4)
    if by_bones:
        return LookAt(eyes, tuple(inputs), tuple(np.radians(outputs)))
    return LookAt((), tuple(inputs), tuple(outputs))

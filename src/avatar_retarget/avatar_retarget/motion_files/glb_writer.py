"""Writes an avatar's own glTF with one animation on its nodes, and a copy of it for each further person."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from avatar_retarget.avatar import Avatar
from avatar_retarget.loading.morph_targets import default_weights
from avatar_retarget.motion_files.animation_clip import face_shapes
from avatar_retarget.motion_files.axes import Y_UP
from avatar_retarget.motion_files.glb_builder import GlbBuilder
from avatar_retarget.motion_files.glb_keys import NodeKeys, split
from avatar_retarget.motion_files.recording import Recording
from pose_core.arrays import Floats
from pose_core.pose import Pose

_SCENE_FROM_WORLD = np.block([[Y_UP, np.zeros((3, 1))], [np.zeros((1, 3)), 1]])


def write_glb(path: Path, avatar: Avatar, take: Recording[Pose]) -> None:
    """`take` holds the avatar's poses. Each part keeps its times, and is hidden while nobody plays it."""
    glb, gltf, keys = GlbBuilder(avatar.gltf), avatar.gltf, NodeKeys(avatar)
    document = glb.document
    for node in (*keys.moved, *avatar.face.look_at.eyes):
        document["nodes"][node].pop("matrix", None)
        document["nodes"][node] |= _placed(keys.at_rest(node))
    figure = _placed(_SCENE_FROM_WORLD @ avatar.world_from_file)
    roots = [node for node in gltf.shown() if node not in gltf.parents]
    figures = []
    for index, part in enumerate(take.parts()):
        track = take.track(part)
        first = _copy_nodes(document, len(gltf.nodes), len(gltf.document.get("skins", ()))) if index else 0
        figures.append(
            glb.append("nodes", figure | {"name": "figure", "children": [first + r for r in roots]})
        )
        times = glb.accessor(track.times[:, None])
        for node, translations, rotations in keys(track):
            glb.animate(first + node, "rotation", times, rotations)
            if not np.allclose(translations, document["nodes"][node]["translation"], 1e-6, 1e-7):
                glb.animate(first + node, "translation", times, translations)
        if (shapes := face_shapes(part.items)) is not None:
            for node, what, values in _face_keys(avatar, keys, shapes):
                glb.animate(first + node, what, times, values)
        key_times, shown = _presence(track.times, take)
        glb.animate(
            figures[-1], "scale", glb.accessor(key_times[:, None]), np.outer(shown, figure["scale"]), "STEP"
        )
    document["scene"], document["scenes"] = 0, [{"nodes": figures}]
    glb.save(path)


def _face_keys(avatar: Avatar, keys: NodeKeys, shapes: Floats) -> Iterator[tuple[int, str, Floats]]:
    """Yields the eyes' rotations, and for each node that expressions move all its morph targets' weights."""
    face = avatar.face
    for eye, turns in zip(face.look_at.eyes, face.look_at.rotations(shapes).swapaxes(0, 1), strict=True):
        yield eye, "rotation", keys.rotations(eye, turns)
    added = face.morph_weights(face.weights(shapes))
    for node, own in groupby(enumerate(face.targets), lambda entry: entry[1][0]):
        weights = np.tile(default_weights(avatar.gltf, node).astype(np.float32), (len(shapes), 1))
        for column, (_, index) in own:
            weights[:, index] += added[:, column]
        yield node, "weights", weights.reshape(-1, 1)


def _placed(transform: Floats) -> dict[str, Any]:
    rotation, scale = split(transform)
    rotation = (rotation * np.copysign(1, rotation[3])).clip(-1, 1)
    return {"translation": transform[:3, 3].tolist(), "rotation": rotation.tolist(), "scale": scale.tolist()}


def _presence(times: Floats, take: Recording[Pose]) -> tuple[Floats, Floats]:
    """The times at which a figure appears or vanishes, from 0 to the take's end, and 1 where it shows."""
    duration, period, gone = take.times[-1], take.period(), np.diff(times) > take.gap()
    # Half a frame early and late, so that rounding hides no frame that has a pose.
    comes, goes = times[np.r_[True, gone]] - period / 2, times[np.r_[gone, True]] + period / 2
    key_times = np.unique(np.r_[0, comes, goes, duration].clip(0, duration).astype(np.float32))
    probes = key_times + period / 4
    return key_times, np.searchsorted(comes, probes) - np.searchsorted(goes, probes)


def _copy_nodes(document: dict[str, Any], nodes: int, skins: int) -> int:
    """Append copies of the first nodes and skins, which share their meshes. Gives the first copy's index."""
    first, first_skin = len(document["nodes"]), len(document.get("skins", ()))
    for node in deepcopy(document["nodes"][:nodes]):
        node.pop("extensions", None)  # they would point at the original's nodes
        if "children" in node:
            node["children"] = [first + child for child in node["children"]]
        if "skin" in node:
            node["skin"] += first_skin
        document["nodes"].append(node)
    for skin in deepcopy(document.get("skins", [])[:skins]):
        skin["joints"] = [first + joint for joint in skin["joints"]]
        if "skeleton" in skin:
            skin["skeleton"] += first
        document["skins"].append(skin)
    return first

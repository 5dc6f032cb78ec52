"""Writes an avatar's own glTF with one animation on its nodes, and a copy of it for each further person."""

from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from avatar_retarget.avatar import Avatar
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
    for node in keys.moved:
        document["nodes"][node].pop("matrix", None)
        document["nodes"][node] |= _placed(keys.at_rest(node))
    channels: list[dict[str, Any]] = []
    samplers: list[dict[str, Any]] = []

    def animate(node: int, what: str, times: int, values: Floats, interpolation: str = "LINEAR") -> None:
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": what}})
        samplers.append({"input": times, "output": glb.accessor(values), "interpolation": interpolation})

    figure = _placed(_SCENE_FROM_WORLD @ keys.world_from_file)
    roots = [node for node in gltf.shown() if node not in gltf.parents]
    figures = []
    for index, track in enumerate(map(take.track, take.parts())):
        first = _copy_nodes(document, len(gltf.nodes), len(gltf.document.get("skins", ()))) if index else 0
        figures.append(
            glb.append("nodes", figure | {"name": "figure", "children": [first + r for r in roots]})
        )
        times = glb.accessor(track.times[:, None])
        for node, translations, rotations in keys(track):
            animate(first + node, "rotation", times, rotations)
            if not np.allclose(translations, document["nodes"][node]["translation"], 1e-6, 1e-7):
                animate(first + node, "translation", times, translations)
        key_times, shown = _presence(track.times, take)
        animate(
            figures[-1], "scale", glb.accessor(key_times[:, None]), np.outer(shown, figure["scale"]), "STEP"
        )
    document["animations"] = [{"name": "take", "channels": channels, "samplers": samplers}]
    document["scene"], document["scenes"] = 0, [{"nodes": figures}]
    glb.save(path)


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

"""Writes VRM Animation (VRMC_vrm_animation 1.0): a glTF file with no mesh, which plays on any VRM avatar."""

from pathlib import Path
from typing import Any

import numpy as np

from avatar_retarget.avatar import Avatar
from avatar_retarget.face.look_at import gaze_of, gaze_rotation
from avatar_retarget.face.presets import LOOKS
from avatar_retarget.motion_files.animation_clip import face_shapes
from avatar_retarget.motion_files.axes import Y_UP, rotations_in
from avatar_retarget.motion_files.glb_builder import GlbBuilder
from avatar_retarget.motion_files.recording import Part, Recording
from pose_core.arrays import Floats
from pose_core.humanoid import parent_indices
from pose_core.pose import Pose

EXTENSION = "VRMC_vrm_animation"


def write_vrma(path: Path, take: Recording[Pose], part: Part[Pose], avatar: Avatar) -> None:
    """`take` holds the avatar's poses. Its T-pose is the file's, by which a player scales the steps."""
    glb, rest, track = GlbBuilder(), avatar.rest, take.track(part).held_in_gaps(take.gap())
    nodes = [
        {"name": bone, "translation": place}
        for bone, place in zip(rest.bones, (rest.translations @ Y_UP.T).tolist(), strict=True)
    ]
    for child, parent in list(enumerate(parent_indices(rest.bones)))[1:]:
        nodes[parent].setdefault("children", []).append(child)
    glb.document |= {"nodes": nodes, "scene": 0, "scenes": [{"nodes": [0]}], "extensionsUsed": [EXTENSION]}
    times = glb.accessor(track.times[:, None])
    glb.animate(0, "translation", times, track.translations[:, 0] @ Y_UP.T)
    for node in range(len(rest.bones)):
        glb.animate(node, "rotation", times, rotations_in(Y_UP, track.rotations[:, node]))
    bones = {bone: {"node": node} for node, bone in enumerate(rest.bones)}
    extension: dict[str, Any] = {"specVersion": "1.0", "humanoid": {"humanBones": bones}}
    if (shapes := face_shapes(part.items)) is not None:
        extension |= _face(glb, avatar, glb.accessor(np.array(take.times)[part.frames, None]), shapes)
    glb.document["extensions"] = {EXTENSION: extension}
    glb.save(path)


def _face(glb: GlbBuilder, avatar: Avatar, times: int, shapes: Floats) -> dict[str, Any]:
    """An expression's weight is the X of a node of its own, and the gaze is another node's rotation."""

    def animated(name: str, what: str, values: Floats) -> dict[str, int]:
        node = glb.append("nodes", {"name": name})
        glb.document["scenes"][0]["nodes"].append(node)
        glb.animate(node, what, times, values)
        return {"node": node}

    def expressions(weights: dict[str, Floats]) -> dict[str, dict[str, int]]:
        return {
            name: animated(name, "translation", np.outer(weight, (1, 0, 0)))
            for name, weight in weights.items()
            if name not in LOOKS  # the specification leaves these to the gaze
        }

    presets, custom = map(expressions, avatar.face.for_player(shapes))
    gaze = animated("lookAt", "rotation", rotations_in(Y_UP, gaze_rotation(gaze_of(shapes))))
    return {"expressions": {"preset": presets, "custom": custom}, "lookAt": gaze}

"""Runs inside Blender: imports each file that is named, as the menu does, and saves what it shows."""

import pickle
import sys
from pathlib import Path

import bpy
import numpy as np
from io_anim_bvh import import_bvh

# Debian 12's importers use a NumPy name and a file mode that its NumPy and Python have dropped.
np.bool = bool
import_bvh.open = lambda path, _: Path(path).open()  # noqa: SIM115

rate, frames, *files = sys.argv[sys.argv.index("--") + 1 :]
for file in files:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    if file.endswith(".bvh"):
        bpy.ops.import_anim.bvh(filepath=file, update_scene_fps=True)
    else:
        scene.render.fps = int(rate)
        bpy.ops.import_scene.gltf(filepath=file)
    first, last = (
        min(action.frame_range[0] for action in bpy.data.actions),
        max(action.frame_range[1] for action in bpy.data.actions),
    )
    figures = sorted((item for item in scene.objects if item.type == "ARMATURE"), key=lambda item: item.name)
    shown = [[] for _ in figures]
    for frame in range(int(frames)):
        scene.frame_set(round(first) + frame)
        for figure, poses in zip(figures, shown, strict=True):
            poses.append(
                {
                    bone.name: [list(row) for row in figure.matrix_world @ bone.matrix]
                    for bone in figure.pose.bones
                }
            )
    scene.frame_set(round(first) + int(frames) // 4)
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [item.evaluated_get(graph) for item in scene.objects if item.type == "MESH"]
    result = {
        "seconds": (last - first) * scene.render.fps_base / scene.render.fps,
        "figures": shown,
        "rest": {bone.name: [list(row) for row in bone.matrix_local] for bone in figures[0].data.bones},
        "skin": [tuple(mesh.matrix_world @ vertex.co) for mesh in meshes for vertex in mesh.data.vertices],
    }
    Path(f"{file}.pickle").write_bytes(pickle.dumps(result))

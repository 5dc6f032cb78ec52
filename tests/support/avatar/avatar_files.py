"""Small glTF files with known truth."""

import base64
import json

import numpy as np
from scipy.spatial.transform import Rotation

from avatar_retarget.avatar import load_avatar
from avatar_retarget.loading.bone_map import REQUIRED_BONES
from pose_core.humanoid import PARENTS, parent_indices

REST = load_avatar().rest
BONES = tuple(bone for bone in PARENTS if bone in REQUIRED_BONES)
FOREARM = BONES.index("leftLowerArm")
# In POSE's axes and the T-pose: a patch on the forearm, and one on the floor.
PATCHES = np.array([[0, 0.5, 1.4], [0.1, 0.6, 1.4], [0, 0.6, 1.5], [0, 0.1, 0], [0.1, 0.1, 0], [0, 0.2, 0]])


def rigid(rotation, position):
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = rotation.as_matrix(), position
    return transform


def write_gltf(path, seed=0, unit=1.0, names=BONES, **changes):
    """Bones with random axes, modelled in a random pose; the forearm's patch hangs on a helper joint."""
    random = np.random.default_rng(seed)
    places = [REST.position(bone)[[1, 2, 0]] for bone in (*BONES, "leftHand")]
    parents = [*parent_indices(BONES), FOREARM]
    frames = [rigid(Rotation.from_rotvec(random.normal(size=3)), place / unit) for place in places]
    nodes = [{"name": name, "children": []} for name in (*names, "twist")]
    root = {"children": [0], "scale": [unit] * 3}
    for index, parent in enumerate(parents):
        local = np.linalg.inv(frames[parent]) @ frames[index] if parent >= 0 else frames[index]
        nodes[index]["translation"] = local[:3, 3].tolist()
        nodes[index]["rotation"] = Rotation.from_matrix(local[:3, :3]).as_quat().tolist()
        if parent >= 0:
            nodes[parent]["children"].append(index)
    bends = [rigid(Rotation.from_rotvec(random.normal(size=3) / 3), random.normal(size=3)) for _ in frames]
    joints = np.repeat([len(BONES), BONES.index("leftFoot")], 3)
    vertices = [
        (bends[j] @ (*point[[1, 2, 0]] / unit, 1))[:3] for j, point in zip(joints, PATCHES, strict=True)
    ]
    arrays = [
        ("VEC3", np.float32(vertices)),
        ("VEC4", np.uint16(np.outer(joints, (1, 0, 0, 0)))),
        ("VEC4", np.float32([(1, 0, 0, 0)] * 6)),
        ("MAT4", np.float32([np.linalg.inv(b @ f).T for b, f in zip(bends, frames, strict=True)])),
    ]
    document = {
        "nodes": [*nodes, root, {"mesh": 0, "skin": 0, "translation": [9, 9, 9]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}],
        "skins": [{"joints": list(range(len(nodes))), "inverseBindMatrices": 3}],
        "buffers": [{"uri": "data:;base64," + base64.b64encode(a.tobytes()).decode()} for _, a in arrays],
        "bufferViews": [{"buffer": i, "byteLength": a.nbytes} for i, (_, a) in enumerate(arrays)],
        "accessors": [
            {"bufferView": i, "type": kind, "count": len(a), "componentType": 5123 if i == 1 else 5126}
            for i, (kind, a) in enumerate(arrays)
        ],
    }
    path.write_text(json.dumps(document | changes))
    return path


def edited(path, change):
    """Let `change` alter the file's document in place."""
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))
    return path


def textured(data):
    return {
        "images": [{"uri": "data:;base64," + base64.b64encode(data).decode()}],
        "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    }

"""Small avatars with known faces, eyes, tails and materials, on a skeleton whose bones have random axes."""

import base64
import json

import cv2
import numpy as np

from avatar_retarget.avatar import load_avatar
from avatar_retarget.loading.gltf import Gltf
from avatar_retarget.motion_files.axes import Y_UP
from tests.support.avatar.avatar_files import BONES, REST, write_gltf

HEAD, HIPS = BONES.index("head"), BONES.index("hips")
FACE_CENTRE = REST.position("head") + np.array([0.1, 0, 0])
SQUARE = np.array([[0, -1, -1], [0, 1, -1], [0, 1, 1], [0, -1, -1], [0, 1, 1], [0, -1, 1]]) * 0.05
"""Two triangles that face forward. Like all places here, it is in POSE's axes and the T-pose."""
RISE = 0.01
"""Metres by which the face's first morph target lifts it. The second lifts it twice as far, and so on."""


class AvatarFile:
    """`version` is VRM's 0 or 1, or None for plain glTF. The file faces +Z in each."""

    def __init__(self, folder, version=1):
        self.path = write_gltf(folder / "avatar.gltf")
        self.frames = list(Gltf(self.path).scene_from_node)
        self.document = json.loads(self.path.read_text()) | {"materials": [], "extensions": {}}
        self.version, self.vrm = version, {}
        if version is not None:
            self.document["extensions"]["VRMC_vrm" if version else "VRM"] = self.vrm
            self.vrm["humanoid"] = {"humanBones": {} if version else []}
            for node, bone in enumerate(BONES):
                self.name_bone(bone, node)

    def name_bone(self, bone, node):
        bones = self.vrm["humanoid"]["humanBones"]
        bones.update({bone: {"node": node}}) if self.version else bones.append({"bone": bone, "node": node})

    def add(self, kind, item):
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def accessor(self, values):
        data = np.float32(values).tobytes()
        buffer = self.add("buffers", {"uri": "data:;base64," + base64.b64encode(data).decode()})
        view = self.add("bufferViews", {"buffer": buffer, "byteLength": len(data)})
        shape = {"type": f"VEC{len(values[0])}", "count": len(values)}
        return self.add("accessors", {"bufferView": view, "componentType": 5126} | shape)

    def texture(self, rgba):
        data = cv2.imencode(".png", np.uint8(rgba)[..., [2, 1, 0, 3]])[1]
        image = self.add("images", {"uri": "data:;base64," + base64.b64encode(data).decode()})
        return {
            "index": self.add(
                "textures", {"source": image, "sampler": self.add("samplers", {"magFilter": 9728})}
            )
        }

    def node(self, parent, place, name=""):
        """A node with the file's own axes."""
        frame = np.eye(4)
        frame[:3, 3] = Y_UP @ place
        self.frames.append(frame)
        matrix = np.linalg.solve(self.frames[parent], frame).T.ravel().tolist()
        node = self.add("nodes", {"name": name, "matrix": matrix})
        self.document["nodes"][parent].setdefault("children", []).append(node)
        return node

    def mesh(self, node, points=SQUARE, targets=(), material=None, normals=None):
        """Gives the node a rigid mesh, with a morph target for each name."""
        attributes = {
            "POSITION": self.accessor(points @ Y_UP.T),
            "TEXCOORD_0": self.accessor(0 * points[:, :2] + 0.25),
        }
        if normals is not None:
            attributes["NORMAL"] = self.accessor(normals @ Y_UP.T)
        lifts = [np.tile((0, RISE * (1 + index), 0), (len(points), 1)) for index in range(len(targets))]
        primitive = {
            "attributes": attributes,
            "targets": [{"POSITION": self.accessor(lift)} for lift in lifts],
        }
        if material is not None:
            primitive["material"] = self.add("materials", material)
        mesh = {"primitives": [primitive], "extras": {"targetNames": list(targets)}}
        self.document["nodes"][node]["mesh"] = self.add("meshes", mesh)
        return node

    def face(self, *targets, material=None):
        return self.mesh(self.node(HEAD, FACE_CENTRE), targets=targets, material=material)

    def eyes(self, names=("", "")):
        nodes = [
            self.mesh(self.node(HEAD, FACE_CENTRE + np.array([0, y, 0]), name))
            for y, name in zip((0.03, -0.03), names, strict=True)
        ]
        for side, node in zip(("left", "right"), nodes, strict=True) if self.vrm else ():
            self.name_bone(f"{side}Eye", node)
        return nodes

    def expression(self, name, node=None, index=0, **entry):
        """Lists an expression that shows one morph target, or none."""
        if self.version:
            binds = [] if node is None else [{"node": node, "index": index, "weight": 1}]
            self.vrm.setdefault("expressions", {"preset": {}})["preset"][name] = {
                "morphTargetBinds": binds
            } | entry
        else:
            binds = (
                []
                if node is None
                else [{"mesh": self.document["nodes"][node]["mesh"], "index": index, "weight": 100}]
            )
            groups = self.vrm.setdefault("blendShapeMaster", {"blendShapeGroups": []})["blendShapeGroups"]
            groups.append({"name": name, "presetName": "unknown", "binds": binds} | entry)

    def load(self):
        self.path.write_text(json.dumps(self.document))
        return load_avatar(self.path)


def both(**weights):
    """Each shape on the left and on the right."""
    return {name + side: weight for name, weight in weights.items() for side in ("Left", "Right")}

"""An export plays on the avatar's own nodes, however its file arranges them."""

import json
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from avatar_retarget.avatar import DEFAULT_AVATAR, load_avatar
from avatar_retarget.loading.gltf import Gltf
from avatar_retarget.motion_files.axes import Y_UP
from avatar_retarget.motion_files.glb_writer import write_glb
from avatar_retarget.motion_files.recording import Recording
from avatar_retarget.retargeter import Retargeter
from pose_core.pose import Poses
from tests.support.avatar.takes import dancer


def first_image(gltf):
    return bytes(gltf.view(gltf.document["images"][0]["bufferView"]))


def awkward_avatar():
    """The default one as a .gltf with files beside it, whose nodes are rolled, scaled and interleaved."""
    gltf = Gltf(DEFAULT_AVATAR)
    document, nodes, rng = gltf.document, gltf.nodes, np.random.default_rng(0)
    Path("data.bin").write_bytes(DEFAULT_AVATAR.read_bytes()[-document["buffers"][0]["byteLength"] :])
    document["buffers"][0]["uri"] = "data.bin"
    Path("skin.jpg").write_bytes(first_image(gltf))
    document["images"][0] = {"uri": "skin.jpg"}
    for node in list(nodes):
        for place, child in enumerate(node.get("children", ())):
            between = np.eye(4)
            between[:3] = np.c_[
                Rotation.random(random_state=rng).as_matrix() * rng.choice([-2, 0.5]), rng.random(3)
            ]
            own = np.eye(4)
            own[:3, 3] = nodes[child].pop("translation", 0)
            nodes[child]["matrix"] = np.linalg.solve(between, own).T.ravel().tolist()
            node["children"][place] = len(nodes)
            nodes.append({"matrix": between.T.ravel().tolist(), "children": [child]})
    Path("awkward.gltf").write_text(json.dumps(document))
    return Path("awkward.gltf")


def skin_at(path, key):
    """The vertices in POSE's axes at one key of the animation, by the glTF specification's own steps."""
    gltf = Gltf(path)
    (animation,) = gltf.document["animations"]
    for channel in animation["channels"]:
        node, values = (
            gltf.nodes[channel["target"]["node"]],
            animation["samplers"][channel["sampler"]]["output"],
        )
        assert "matrix" not in node
        node[channel["target"]["path"]] = gltf.accessor(values)[key].tolist()
    points = []
    for index, node in enumerate(gltf.nodes):
        for part in gltf.document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
            data = {name: gltf.accessor(number) for name, number in part["attributes"].items()}
            moves = gltf.scene_from_node[index]
            if "skin" in node:
                skin = gltf.document["skins"][node["skin"]]
                binds = gltf.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
                joints = (gltf.scene_from_node[skin["joints"]] @ binds)[data["JOINTS_0"]]
                moves = np.einsum("vj,vjab->vab", data["WEIGHTS_0"], joints)
            points.append((moves[..., :3, :3] @ data["POSITION"][..., None])[..., 0] + moves[..., :3, 3])
    return np.concatenate(points) @ Y_UP


def skin_error(avatar, path):
    """The most metres between an export's skin and the viewer's."""
    take, retarget = Recording(), Retargeter(avatar.rest)
    for time in (0.0, 0.1):
        (pose,) = retarget(Poses(time, (dancer(time),))).people
        take.add(time, {0: pose})
    write_glb(path, avatar, take)
    return KDTree(skin_at(path, 1)).query(avatar.surface(pose))[0].max()


def test_an_awkward_file_becomes_one_glb_that_moves_as_the_viewer_does():
    Path("elsewhere").mkdir()
    assert skin_error(load_avatar(awkward_avatar()), path := Path("elsewhere/take.glb")) < 0.001
    assert first_image(Gltf(path)) == first_image(Gltf(DEFAULT_AVATAR))


def test_every_public_avatar_does(shared):
    folder = shared / "data/avatars"
    for path in [*folder.glob("*.glb"), *folder.glob("*.vrm")]:
        assert skin_error(load_avatar(path), Path("take.glb")) < 0.001, path

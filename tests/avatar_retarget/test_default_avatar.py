"""The committed default avatar, read straight from its bytes as any glTF reader would."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

GLB = Path(__file__).parents[2] / "src/avatar_retarget/avatar_retarget/assets/default.glb"
SIDES = [("left", 1), ("right", -1)]
FINGERS = ["Index", "Middle", "Ring", "Little"]
FINGER_JOINTS = ["Proximal", "Intermediate", "Distal", "Tip"]
THUMB = ["ThumbMetacarpal", "ThumbProximal", "ThumbDistal", "ThumbTip"]


class Avatar:
    def __init__(self, data: bytes) -> None:
        (size,) = struct.unpack_from("<I", data, 12)
        self.gltf = json.loads(data[20 : 20 + size])
        self.binary = data[28 + size :]
        self.nodes = self.gltf["nodes"]
        (self.skin,) = self.gltf["skins"]
        self.primitives = [primitive for mesh in self.gltf["meshes"] for primitive in mesh["primitives"]]
        self.parents = {
            self.nodes[child]["name"]: node["name"]
            for node in self.nodes
            for child in node.get("children", [])
        }

    def read(self, index: int) -> NDArray[Any]:
        accessor = self.gltf["accessors"][index]
        view = self.gltf["bufferViews"][accessor["bufferView"]]
        data = self.binary[view["byteOffset"] :][: view["byteLength"]]
        dtype = {5121: "u1", 5123: "<u2", 5126: "<f4"}[accessor["componentType"]]
        return np.frombuffer(data, dtype).reshape(accessor["count"], -1)

    def attribute(self, name: str) -> NDArray[Any]:
        return np.concatenate([self.read(primitive["attributes"][name]) for primitive in self.primitives])

    def joint(self, name: str) -> NDArray[Any]:
        offset = np.array(
            next(node.get("translation", [0, 0, 0]) for node in self.nodes if node["name"] == name)
        )
        return offset + self.joint(self.parents[name]) if name in self.parents else offset

    def t_pose(self) -> NDArray[Any]:
        matrices = self.read(self.skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1).copy()
        matrices[:, :3, 3] += [self.joint(self.nodes[node]["name"]) for node in self.skin["joints"]]
        blended = np.einsum("nk,nkij->nij", self.attribute("WEIGHTS_0"), matrices[self.attribute("JOINTS_0")])
        return np.einsum("nij,nj->ni", blended[:, :3, :3], self.attribute("POSITION")) + blended[:, :3, 3]

    def assert_straight(self, side: str, chain: list[str], direction: list[float]) -> None:
        names = [side + name for name in chain]
        assert [self.parents[name] for name in names[1:]] == names[:-1]
        for bone in np.diff([self.joint(name) for name in names], axis=0):
            assert bone / np.linalg.norm(bone) == pytest.approx(direction, abs=1e-3)


@pytest.fixture(scope="module")
def avatar() -> Avatar:
    return Avatar(GLB.read_bytes())


def test_is_small_plain_and_credited(avatar: Avatar) -> None:
    assert GLB.stat().st_size < 3e6
    assert sum(len(avatar.read(primitive["indices"])) for primitive in avatar.primitives) <= 3 * 25_000
    assert "extensionsUsed" not in avatar.gltf
    assert all("bufferView" in image for image in avatar.gltf["images"])
    assert all(material.get("alphaMode", "OPAQUE") == "OPAQUE" for material in avatar.gltf["materials"])
    assert "MakeHuman" in GLB.with_name("CREDITS.md").read_text(encoding="utf-8")


def test_nodes_only_translate(avatar: Avatar) -> None:
    assert not any({"rotation", "scale", "matrix"} & node.keys() for node in avatar.nodes)


def test_spine_rises_along_the_middle(avatar: Avatar) -> None:
    spine = ["hips", "spine", "chest", "upperChest", "neck", "head"]
    assert [avatar.parents[name] for name in spine[1:]] == spine[:-1]
    x, y, _ = np.transpose([avatar.joint(name) for name in spine])
    assert x == pytest.approx(0, abs=1e-4)
    assert (np.diff(y) > 0).all()


@pytest.mark.parametrize(("side", "out"), SIDES)
def test_limbs_make_a_t_pose(avatar: Avatar, side: str, out: int) -> None:
    avatar.assert_straight(side, ["UpperArm", "LowerArm", "Hand", "MiddleProximal"], [out, 0, 0])
    avatar.assert_straight(side, ["UpperLeg", "LowerLeg", "Foot"], [0, -1, 0])
    x, _, z = avatar.joint(f"{side}Toes") - avatar.joint(f"{side}Foot")
    assert x == pytest.approx(0, abs=1e-4)
    assert z > 0.1


@pytest.mark.parametrize(("side", "out"), SIDES)
def test_fingers_are_straight_with_the_palm_down(avatar: Avatar, side: str, out: int) -> None:
    for finger in FINGERS:
        avatar.assert_straight(side, [finger + joint for joint in FINGER_JOINTS], [out, 0, 0])
    avatar.assert_straight(side, THUMB, [out * 0.5**0.5, 0, 0.5**0.5])
    _, y, z = avatar.joint(f"{side}IndexProximal") - avatar.joint(f"{side}LittleProximal")
    assert y == pytest.approx(0, abs=1e-4)
    assert z > 0.05


def test_weights_are_normalised_and_use_every_bone_but_no_tip(avatar: Avatar) -> None:
    weights = avatar.attribute("WEIGHTS_0")
    assert weights.sum(axis=1) == pytest.approx(1, abs=1e-5)
    used = {avatar.nodes[avatar.skin["joints"][j]]["name"] for j in avatar.attribute("JOINTS_0")[weights > 0]}
    assert used == {name for name in avatar.parents if not name.endswith("Tip")} - {"avatar"}
    assert len(used) == 52


def test_normals_have_unit_length(avatar: Avatar) -> None:
    assert np.linalg.norm(avatar.attribute("NORMAL"), axis=1) == pytest.approx(1, abs=1e-4)


def test_skin_stands_on_the_floor_and_reaches_the_fingertips(avatar: Avatar) -> None:
    points = avatar.t_pose()
    assert points[:, 1].min() == pytest.approx(0, abs=1e-3)
    assert points[:, 1].max() == pytest.approx(1.75, abs=0.02)
    for tip in (name for name in avatar.parents if name.endswith("Tip")):
        assert np.linalg.norm(points - avatar.joint(tip), axis=1).min() < 0.008, tip

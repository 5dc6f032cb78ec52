"""Avatars are read alike whatever their names, roll, stance, unit or container."""

import base64
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from avatar_retarget.avatar import load_avatar
from avatar_retarget.motion_files.glb_builder import GlbBuilder
from avatar_viz.virtual_camera import VirtualCamera
from bench.avatars import follow, timed
from pose_core.cameras.camera import Camera, look_at
from pose_core.errors import PoseError
from pose_core.humanoid import PARENTS
from pose_core.pose import Poses
from tests.support.avatar.avatar_files import BONES, FOREARM, PATCHES, REST, edited, textured, write_gltf
from tests.support.command import pose, refusal

DEFAULT = load_avatar()


def test_the_default_avatar_stands_in_a_t_pose_on_the_floor():
    surface = DEFAULT.surface(REST)
    assert REST.bones == tuple(PARENTS)
    assert surface[:, 2].min() == pytest.approx(0, abs=1e-6)
    assert 1.6 < surface[:, 2].max() < 1.9
    assert REST.position("leftHand") - REST.position("leftUpperArm") == pytest.approx((0, 0.5, 0), abs=0.05)
    assert REST.position("leftToes")[0] > REST.position("leftFoot")[0]


@pytest.mark.parametrize(("seed", "unit"), [(0, 1), (1, 1), (2, 0.01)])
def test_roll_bind_pose_unit_and_helper_joints_change_nothing(tmp_path, seed, unit):
    other = load_avatar(write_gltf(tmp_path / "a.gltf", seed, unit))
    assert other.rest.bones == BONES
    assert other.surface(other.rest) == pytest.approx(PATCHES, abs=1e-4)
    turn = Rotation.from_rotvec((0.3, 0.2, -1))
    rotations = other.rest.rotations.copy()
    rotations[FOREARM] = turn.as_quat()
    elbow = REST.position("leftLowerArm")
    bent = other.surface(replace(other.rest, rotations=rotations))
    assert bent[:3] == pytest.approx(elbow + turn.apply(PATCHES[:3] - elbow), abs=1e-4)


@pytest.mark.parametrize(
    ("scale", "turn", "bends"),
    [
        (100, (0, 180, 0), {"leftUpperArm": (0, 0, -45), "rightUpperArm": (0, 0, 45)}),
        (1000, (90, 0, 0), {"leftUpperLeg": (0, 0, 8), "leftFoot": (0, 0, -8), "rightLowerArm": (0, 20, 0)}),
        (0.01, (0, 90, 0), {"leftLowerArm": (-45, 0, 0), "leftHand": (-45, 0, 0)}),
    ],
)
def test_any_unit_facing_and_stance_gives_the_same_t_pose(tmp_path, scale, turn, bends):
    glb = GlbBuilder(DEFAULT.gltf)
    for bone, angles in bends.items():
        node = glb.document["nodes"][DEFAULT.nodes[bone]]
        node["rotation"] = Rotation.from_rotvec(angles, degrees=True).as_quat().tolist()
    scene, rotation = glb.document["scenes"][0], Rotation.from_rotvec(turn, degrees=True).as_quat().tolist()
    top = {"children": scene["nodes"], "scale": [scale] * 3, "rotation": rotation, "translation": [3, 2, 1]}
    scene["nodes"] = [glb.append("nodes", top)]
    glb.save(tmp_path / "a.glb")
    other = load_avatar(tmp_path / "a.glb")
    assert np.abs(other.surface(other.rest) - DEFAULT.surface(REST)).max() < 0.002


def test_a_pose_without_fingers_leaves_them_at_rest(tmp_path):
    few_bones = load_avatar(write_gltf(tmp_path / "a.gltf")).rest
    assert np.abs(DEFAULT.surface(few_bones) - DEFAULT.surface(REST)).max() < 1e-4


def limbs(*parts, form):
    return [form.format(part=part, side=side) for side in ("Left", "Right") for part in parts]


MIXAMO = limbs("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", form="mixamorig:{side}{part}")
UNREAL = limbs("upperarm", "lowerarm", "hand", "thigh", "calf", "foot", form="{part}_{side[0]}")
BLENDER = limbs("upper_arm", "forearm", "hand", "thigh", "shin", "foot", form="DEF-{part}.{side[0]}")
NUMBERED = [f"Bone.{index:03}" for index in range(len(BONES))]


@pytest.mark.parametrize(
    "names",
    [
        ["mixamorig:Hips", "mixamorig:Spine", "mixamorig:Head", *MIXAMO],
        ["pelvis", "spine_01", "head", *UNREAL],
        ["DEF-spine", "DEF-spine.001", "DEF-spine.006", *BLENDER],
    ],
)
def test_bones_are_found_by_other_tools_names(tmp_path, names):
    avatar = load_avatar(write_gltf(tmp_path / "a.gltf", names=names))
    assert avatar.nodes == {bone: index for index, bone in enumerate(BONES)}


def test_a_map_file_names_the_bones_that_were_not_found(tmp_path):
    path = write_gltf(tmp_path / "a.gltf", names=["pelvis", "spine_01", "Kopf", "Oberarm", *UNREAL[1:]])
    with pytest.raises(PoseError, match=r"found no head, leftUpperArm\. .*a\.bones\.yaml"):
        load_avatar(path)
    text = "# by hand\r\nHead: Kopf\r\nleft_upper_arm: 'Oberarm'\r\nneck:\r\n"
    (tmp_path / "a.bones.yaml").write_bytes(text.encode("utf-8-sig"))
    assert load_avatar(path).nodes == {bone: index for index, bone in enumerate(BONES)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hed: Bone.002", "Did you mean head"),
        ("head: Bone.02", "Did you mean Bone.0"),
        ("head: Bone.002\nhead: Bone.001", "head is given twice"),
        ("head: Bone.002\nneck: Bone.002", "Bone.002 is given twice"),
        ("head = Bone.002", "one line a bone"),
    ],
)
def test_a_mistake_in_the_map_is_named(tmp_path, text, message):
    (tmp_path / "a.bones.yaml").write_text(text)
    with pytest.raises(PoseError, match=message):
        load_avatar(write_gltf(tmp_path / "a.gltf", names=NUMBERED))


@pytest.mark.parametrize("name", ["a.bones.yml", "a.gltf.bones.yaml"])
def test_a_map_counts_under_its_other_likely_names(tmp_path, name):
    (tmp_path / name).write_text("leftHand: twist\nneck: null")
    assert load_avatar(write_gltf(tmp_path / "a.gltf")).nodes["leftHand"] == len(BONES)


def test_a_jpeg_texture_may_be_as_large_as_any_other(tmp_path):
    data = cv2.imencode(".jpg", np.zeros((20, 30, 3), np.uint8))[1].tobytes()
    largest = data.replace(bytes([0, 20, 0, 30]), bytes([32, 0, 32, 0]))  # says its header: 8192 a side
    (mesh,) = load_avatar(write_gltf(tmp_path / "a.gltf", **textured(largest))).meshes
    assert mesh.material.texture.data == largest != data


def test_a_sparse_morph_target_with_a_default_weight_shapes_the_mesh(tmp_path):
    def morph(document):
        data = np.float32([0, 0, 0.2]).tobytes() + np.uint32([1]).tobytes()
        document["buffers"].append({"uri": "data:;base64," + base64.b64encode(data).decode()})
        document["bufferViews"].append({"buffer": 4, "byteLength": 16})
        indices = {"bufferView": 4, "byteOffset": 12, "componentType": 5125}
        sparse = {"count": 1, "values": {"bufferView": 4}, "indices": indices}
        document["accessors"].append({"type": "VEC3", "count": 6, "componentType": 5126, "sparse": sparse})
        document["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 4}]
        document["meshes"][0]["weights"] = [0.5]

    avatar = load_avatar(edited(write_gltf(tmp_path / "a.gltf"), morph))
    moved = np.linalg.norm(avatar.surface(avatar.rest) - PATCHES, axis=1)
    assert moved == pytest.approx([0, 0.1, 0, 0, 0, 0], abs=1e-4)


@pytest.mark.parametrize(("suffix", "channels"), [(".png", 1), (".jpg", 3), (".webp", 3), (".webp", 4)])
def test_a_texture_beside_the_file_is_drawn(tmp_path, suffix, channels):
    (tmp_path / "my maps").mkdir()
    cv2.imwrite(str(tmp_path / "my maps" / f"a{suffix}"), np.zeros((20, 30, channels), np.uint8))

    def paint(document):
        document["images"], document["textures"] = [{"uri": f"my%20maps/a{suffix}"}], [{"source": 0}]
        pbr = {"baseColorTexture": {"index": 0}}
        document["materials"] = [{"doubleSided": True, "pbrMetallicRoughness": pbr}]
        document["meshes"][0]["primitives"][0]["material"] = 0

    avatar, middle = load_avatar(edited(write_gltf(tmp_path / "a.gltf"), paint)), PATCHES[:3].mean(0)
    lens = replace(Camera.ideal("c", (64, 64)), world_from_camera=look_at(middle + np.eye(3)[0] / 2, middle))
    camera = VirtualCamera(avatar, lens)
    assert camera.film(Poses(0, (avatar.rest,))).picture.rgb()[32, 32].max() < 20
    camera.close()


@pytest.mark.parametrize(
    ("name", "bones", "height"),
    [
        ("CesiumMan.glb", 19, 1.52),
        ("Godette_vrm_v4.vrm", 45, 1.5),
        ("mesh2motion_human_male.glb", 52, 1.84),
        ("valid_AIAN_F_1_Casual.glb", 52, 1.74),
        ("vrm1_debug_robot.vrm", 51, 2.23),
        ("vrm1_spec_isBinary_Overrides.vrm", 22, 1.35),
    ],
)
def test_public_avatars_stand_textured_and_raise_the_correct_arm(shared, name, bones, height):
    avatar = load_avatar(shared / "data" / "avatars" / name)
    assert len(avatar.rest.bones) == bones
    assert avatar.surface(avatar.rest)[:, 2].max() == pytest.approx(height, abs=0.02)
    assert all(mesh.material.texture for mesh in avatar.meshes)
    rotations = REST.rotations.copy()
    rotations[REST.bones.index("leftUpperArm")] = Rotation.from_rotvec((1.2, 0, 0)).as_quat()
    (posed,) = follow(avatar, timed([replace(REST, rotations=rotations)]))
    assert posed.position("leftHand")[2] > posed.position("rightHand")[2] + 0.15
    assert posed.position("leftHand")[1] > 0 > posed.position("rightHand")[1]
    assert posed.position("leftToes")[0] > posed.position("leftFoot")[0]
    assert posed.position("leftFoot")[2] == pytest.approx(avatar.rest.position("leftFoot")[2], abs=0.02)


def test_the_command_exports_the_chosen_avatar_unpacked_and_never_over_itself(shared, tmp_path):
    source = shared / "data" / "avatars" / "valid_AIAN_F_1_Casual.glb"
    take, output = shared / "data" / "bvh" / "cmu_12_01_walk.bvh", tmp_path / "walk.glb"
    pose("play", take, "--avatar", source, "-o", output)
    exported = load_avatar(output)
    assert len(exported.meshes) == 8 and b"meshopt_compression" not in output.read_bytes()
    assert json.dumps(exported.gltf.document["animations"]).count("rotation") == 52
    assert "is an input" in refusal("play", take, "--avatar", output, "-o", output)
    assert "no avatar" in refusal("play", take, "--avatar", tmp_path / "none.vrm", "-o", tmp_path / "a.csv")

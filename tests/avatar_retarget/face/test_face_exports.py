"""The face in GLB, VRM Animation and VMC, read back by each format's own rules."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from avatar_retarget.avatar import load_avatar
from avatar_retarget.loading.gltf import Gltf
from avatar_retarget.motion_files.axes import Y_UP
from avatar_retarget.retargeter import Retargeter
from pose_core.face import SHAPES, Face
from pose_core.pose import Poses
from tests.support.avatar.takes import RATE, comings_and_goings, dancer, export
from tests.support.avatar.vmc import frames, receiver
from tests.support.avatar.vrm_files import AvatarFile

FACE = Face.of({"jawOpen": 0.35, "eyeBlinkLeft": 1, "eyeLookOutLeft": 0.5, "eyeLookInRight": 0.5})
TAKE = [
    Poses(frame / RATE, (replace(dancer(frame / RATE), face=face),))
    for frame, face in enumerate([None, FACE])
]


def channels(path):
    """The file, and the (times, values) of each (node, property)."""
    gltf = Gltf(path)
    (animation,) = gltf.document["animations"]
    samplers = [(gltf.accessor(s["input"])[:, 0], gltf.accessor(s["output"])) for s in animation["samplers"]]
    return gltf, {
        (c["target"]["node"], c["target"]["path"]): samplers[c["sampler"]] for c in animation["channels"]
    }


def test_a_glb_animates_morph_targets_and_eyes(tmp_path):
    file = AvatarFile(tmp_path, None)
    node, (eye, _) = file.face("hair", "JawOpen"), file.eyes(("LeftEye", "RightEye"))
    file.document["nodes"][node]["weights"] = [0.5, 0]
    file.load()
    export(TAKE, tmp_path / "take.glb", avatar=str(file.path))
    gltf, keys = channels(tmp_path / "take.glb")
    assert keys[node, "weights"][1].ravel() == pytest.approx([0.5, 0, 0.5, 0.35])
    rest, turned = Rotation.from_quat(np.array(keys[eye, "rotation"][1]))
    assert (rest.inv() * turned).as_rotvec(degrees=True) == pytest.approx((0, 15, 0), abs=0.05)
    assert "matrix" not in gltf.nodes[eye]


def test_a_take_without_a_face_animates_none(tmp_path):
    export(TAKE[:1], tmp_path / "take.glb", tmp_path / "take.vrma")
    assert "weights" not in {what for _, what in channels(tmp_path / "take.glb")[1]}
    assert Gltf(tmp_path / "take.vrma").extension("VRMC_vrm_animation").keys() == {"specVersion", "humanoid"}


def test_a_vrma_holds_the_avatars_pose_its_expressions_and_its_gaze(tmp_path):
    export(TAKE, tmp_path / "take.vrma")
    gltf, keys = channels(tmp_path / "take.vrma")
    extension, avatar = gltf.extension("VRMC_vrm_animation"), load_avatar()
    bones = {bone: entry["node"] for bone, entry in extension["humanoid"]["humanBones"].items()}
    assert gltf.document["extensionsUsed"] == ["VRMC_vrm_animation"]
    assert {node for node, what in keys if what != "rotation"} & {*bones.values()} == {bones["hips"]}
    assert gltf.scene_from_node[bones["leftHand"], :3, 3] == pytest.approx(
        Y_UP @ avatar.rest.position("leftHand")
    )

    played = Gltf(tmp_path / "take.vrma")
    for (node, what), (_, values) in keys.items():
        played.nodes[node][what] = values[1].tolist()
    retarget = Retargeter(avatar.rest, avatar.geometry)
    (pose,) = [retarget(moment) for moment in TAKE][1].people
    places = played.scene_from_node[[bones[bone] for bone in pose.bones], :3, 3]
    assert places @ Y_UP == pytest.approx(pose.world_from_bone[:, :3, 3], abs=1e-5)

    presets, custom = (
        {
            name: played.nodes[entry["node"]]["translation"][0]
            for name, entry in extension["expressions"][kind].items()
        }
        for kind in ("preset", "custom")
    )
    assert {name: weight for name, weight in presets.items() if weight} == {"aa": 0.5, "blinkLeft": 1}
    assert "lookLeft" not in presets
    assert [custom[shape] for shape in SHAPES] == pytest.approx(FACE.shapes)
    gaze = Rotation.from_quat(played.nodes[extension["lookAt"]["node"]]["rotation"])
    assert gaze.as_euler("zxy", degrees=True) == pytest.approx((0, 0, 15), abs=1e-3)


def test_a_vrma_holds_its_pose_while_the_person_is_away_and_others_get_their_own(tmp_path):
    export(comings_and_goings(), tmp_path / "take.vrma")
    times, places = channels(tmp_path / "take.vrma")[1][0, "translation"]
    assert np.interp(55 / RATE, times, places[:, 0]) == pytest.approx(
        np.interp(39 / RATE, times, places[:, 0])
    )
    assert (tmp_path / "take.person3.vrma").exists()


def sent(**settings):
    with receiver() as (address, packets):
        export(TAKE, vmc=address, **settings)
    assert max(len(packet) for _, packet in packets) < 1472
    without, messages = frames(packets)
    assert not any("Blend" in address for address, _, _ in without)
    assert [each[:2] for each in messages[-3:-1]] == [
        ("/VMC/Ext/Blend/Val", "sf"),
        ("/VMC/Ext/Blend/Apply", ""),
    ]
    return {values[0]: values[1:] for _, tags, values in messages if tags.startswith("s")}


def test_vmc_sends_the_old_presets_and_all_52():
    values = sent()
    assert [values[shape][0] for shape in SHAPES] == pytest.approx(FACE.shapes)
    presets = {"A": 0.5, "Blink_L": 1, "Blink_R": 0, "Blink": 0, "Joy": 0, "Fun": 0, "LookLeft": 0.5}
    assert {name: values[name][0] for name in presets} == pytest.approx(presets)
    assert "LeftEye" not in values


def test_vmc_fits_a_perfect_sync_avatar_and_turns_its_eye_bones(tmp_path):
    file = AvatarFile(tmp_path, 0)
    file.expression("JawOpen", file.face("jaw"))
    file.eyes()
    file.load()
    values = sent(avatar=str(file.path))
    assert [*values["JawOpen"], *values["A"], *values["Blink_L"]] == pytest.approx([0.35, 0, 1])
    left = Rotation.from_euler("y", -15, degrees=True).as_quat()  # Unity's axes are left-handed
    assert values["LeftEye"] == pytest.approx([-0.03, 0, 0.1, *left], abs=1e-3)

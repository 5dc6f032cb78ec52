"""Faces on avatars of each kind, and avatars whose faces are missing or broken."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avatar_retarget.avatar import load_avatar
from avatar_retarget.face.face_rig import CHANNELS
from avatar_retarget.loading.resource_limits import LIMITS
from avatar_retarget.secondary_motion import SecondaryMotion
from pose_core.errors import PoseError
from pose_core.face import SHAPES, Face
from tests.support.avatar.vrm_files import HEAD, RISE, AvatarFile, both

LOOK_LEFT = {"eyeLookOutLeft": 1, "eyeLookInRight": 1}


def moves(avatar, shapes):
    return avatar.surface(replace(avatar.rest, face=Face.of(shapes))) - avatar.surface(avatar.rest)


def rise(avatar, shapes):
    """How far the last mesh has risen, in units of its first morph target."""
    return round(moves(avatar, shapes)[-1, 2] / RISE, 3)


def shown(avatar, shapes):
    weights = zip(CHANNELS, avatar.face.weights(Face.of(shapes).shapes).round(3), strict=True)
    return {name: weight for name, weight in weights if weight and name in avatar.face.expressions}


@pytest.mark.parametrize(
    "name",
    [
        "eyeBlinkLeft",
        "EyeBlinkLeft",
        "EYEBLINKLEFT",
        "eyeblinkleft",
        "eyeBlink_L",
        "blendShape1.eye_blink_left",
    ],
)
def test_a_morph_target_is_found_however_it_is_spelled(tmp_path, name):
    file = AvatarFile(tmp_path, None)
    file.face("hair", name)
    assert moves(file.load(), {"eyeBlinkLeft": 0.5})[-1] == pytest.approx((0, 0, RISE), abs=1e-5)


def test_a_target_that_is_partly_on_at_rest_ends_at_one(tmp_path):
    file = AvatarFile(tmp_path, None)
    file.document["nodes"][file.face("jawOpen")]["weights"] = [0.25]
    assert rise(file.load(), {"jawOpen": 1}) == 0.75


@pytest.mark.parametrize(("version", "names"), [(0, ("A", "Blink_L")), (1, ("aa", "blinkLeft"))])
def test_presets_of_either_vrm_move_their_targets(tmp_path, version, names):
    file = AvatarFile(tmp_path, version)
    node = file.face("mouth", "lid")
    for index, name in enumerate(names):
        file.expression(name, node, index)
    avatar = file.load()
    faces = {"jawOpen": 0.35}, {"eyeBlinkLeft": 1}, {"eyeBlinkRight": 1}, both(eyeBlink=1)
    assert [rise(avatar, shapes) for shapes in faces] == [0.5, 2, 0, 2]


def test_presets_show_only_what_arkits_shapes_do_not(tmp_path):
    file = AvatarFile(tmp_path)
    node = file.face("one", "two", "three")
    for index, name in enumerate(("JawOpen", "aa", "blink")):
        file.expression(name, node, index)
    assert shown(file.load(), {"jawOpen": 0.5} | both(eyeBlink=1)) == {"jawOpen": 0.5, "blink": 1}


@pytest.mark.parametrize(
    ("happy", "blink", "smile", "expected"),
    [
        ({"overrideBlink": "none"}, {}, 0.45, {"happy": 0.25, "blink": 0.8}),
        ({"overrideBlink": "blend"}, {}, 0.45, {"happy": 0.25, "blink": 0.6}),
        ({"overrideBlink": "block"}, {}, 0.45, {"happy": 0.25}),
        ({"overrideBlink": "block", "isBinary": True}, {}, 0.45, {"blink": 0.8}),
        ({"overrideBlink": "blend", "isBinary": True}, {}, 0.75, {"happy": 1}),
        ({"overrideBlink": "blend"}, {"isBinary": True}, 0.45, {"happy": 0.25}),
        ({}, {"isBinary": True, "overrideBlink": "block"}, 0, {"blink": 1}),
    ],
)
def test_overrides_and_binary_expressions_follow_the_specification(tmp_path, happy, blink, smile, expected):
    file = AvatarFile(tmp_path)
    node = file.face("smile", "lids")
    file.expression("happy", node, 0, **happy)
    file.expression("blink", node, 1, **blink)
    assert shown(file.load(), both(mouthSmile=smile, eyeBlink=0.8)) == expected


def test_an_old_vrms_joy_that_shuts_the_eyes_holds_back_the_blink(tmp_path):
    file = AvatarFile(tmp_path, 0)
    lids, lips = file.face("lids"), file.face("lips")
    for name, node in (("Blink", lids), ("Joy", lids), ("Angry", lips)):
        file.expression(name, node)
    avatar = file.load()
    assert shown(avatar, both(mouthSmile=1, eyeBlink=1)) == {"happy": 1}
    assert shown(avatar, both(browDown=1, eyeBlink=1)) == {"angry": 1, "blink": 1}


def eye_yaws(avatar, shapes):
    """Degrees to the left, of the left eye and the right."""
    motion = SecondaryMotion(avatar)
    rest, turned = (motion.world_from_mesh(replace(avatar.rest, face=Face.of(s)), None) for s in ({}, shapes))
    ahead = (turned @ np.linalg.inv(rest))[:, :3, 0]
    return np.degrees(np.arctan2(ahead[:, 1], ahead[:, 0]))


def test_eye_bones_follow_a_vrms_range_maps(tmp_path):
    file = AvatarFile(tmp_path)
    file.eyes()
    outer, inner = {"inputMaxValue": 60, "outputScale": 20}, {"inputMaxValue": 15, "outputScale": 6}
    file.vrm["lookAt"] = {"type": "bone", "rangeMapHorizontalOuter": outer, "rangeMapHorizontalInner": inner}
    assert eye_yaws(file.load(), LOOK_LEFT) == pytest.approx((10, 6))


@pytest.mark.parametrize("names", [("mixamorig:LeftEye", "mixamorig:RightEye"), ("eye.L", "eye.R")])
def test_eye_bones_are_found_by_name_and_turn_unless_morph_targets_do(tmp_path, names):
    file = AvatarFile(tmp_path, None)
    left, _ = file.eyes(names)
    file.face("eyeLookInLeft")
    assert eye_yaws(file.load(), LOOK_LEFT) == pytest.approx((30, 30))
    file.mesh(left, targets=["eyeLookInLeft"])
    assert not file.load().face.look_at.eyes


def test_expressions_move_the_eyes_where_the_vrm_says_so(tmp_path):
    file = AvatarFile(tmp_path, 0)
    file.eyes()
    file.expression("LookLeft", file.face("left"))
    file.vrm["firstPerson"] = {
        "lookAtTypeName": "BlendShape",
        "lookAtHorizontalOuter": {"xRange": 60, "yRange": 1},
    }
    avatar = file.load()
    assert (rise(avatar, LOOK_LEFT), avatar.face.look_at.eyes) == (0.5, ())


def test_the_default_avatar_has_every_shape_and_its_left_is_its_own(caplog):
    avatar = load_avatar()
    rest = avatar.surface(avatar.rest)
    for shape in SHAPES:
        distances = np.linalg.norm(moves(avatar, {shape: 1}), axis=1)
        assert 0.002 < distances.max() < 0.05, shape
        assert rest[distances > 0, 2].min() > avatar.rest.position("neck")[2] - 0.05, shape
        if shape.startswith(("eye", "brow", "mouthSmile")) and shape.endswith(("Left", "Right")):
            assert (rest[distances.argmax(), 1] > 0) == shape.endswith("Left"), shape
    assert not caplog.text


def test_an_avatar_says_once_what_its_face_lacks_when_it_is_given_one(tmp_path, caplog):
    file = AvatarFile(tmp_path, None)
    faceless = file.load()
    assert not caplog.text
    assert not moves(faceless, {"jawOpen": 1}).any() and not moves(faceless, {}).any()
    assert caplog.text.count("avatar.gltf has no face") == 1
    file.face("jawOpen", "eyeBlinkLeft", "mouthSmileLeft")
    rise(file.load(), {})
    assert "has no expressions to look around or frown" in caplog.text


@pytest.mark.parametrize(
    "bind", [{"index": 9}, {"index": -1}, {"node": 999}, {"node": HEAD}, {"weight": "x"}, {"weight": np.nan}]
)
def test_a_broken_expression_is_named_and_the_others_work(tmp_path, caplog, bind):
    file = AvatarFile(tmp_path)
    node = file.face("mouth")
    file.expression("aa", node)
    file.expression("blink", morphTargetBinds=[{"node": node, "index": 0, "weight": 1} | bind])
    avatar = file.load()
    assert "without the expression blink" in caplog.text
    assert shown(avatar, {"jawOpen": 1} | both(eyeBlink=1)) == {"aa": 1}


def test_a_morph_target_of_the_wrong_length_is_named(tmp_path, caplog):
    file = AvatarFile(tmp_path, None)
    file.face("eyeBlinkLeft", "jawOpen")
    file.document["accessors"][-1]["count"] = 3
    assert list(file.load().face.expressions) == ["eyeBlinkLeft"]
    assert "without the morph target jawOpen" in caplog.text


def complete(folder, version):
    """An avatar with every optional part, and the JSON of those parts."""
    file = AvatarFile(folder, version)
    node, _ = file.face("a", material={"name": "skin"}), file.eyes()
    tail = file.node(root := file.node(HEAD, np.array([-0.1, 0, 1.6])), np.array([-0.1, 0, 1.4]))
    if version:
        colour = {"material": 0, "type": "color", "targetValue": [1, 0, 0, 1]}
        file.expression("aa", node, materialColorBinds=[colour], textureTransformBinds=[{"material": 0}])
        file.vrm["lookAt"] = {"type": "bone", "rangeMapVerticalUp": {"inputMaxValue": 1, "outputScale": 1}}
        joints = [{"node": root, "stiffness": 1, "gravityDir": [0, 1, 0]}, {"node": tail}]
        collider = {"node": HEAD, "shape": {"capsule": {"radius": 0.1, "tail": [0, 1, 0]}}}
        springs = {
            "springs": [{"joints": joints, "colliderGroups": [0], "center": 0}],
            "colliders": [collider],
        }
        file.document["extensions"]["VRMC_springBone"] = springs | {"colliderGroups": [{"colliders": [0]}]}
        return file, [
            file.vrm["expressions"],
            file.vrm["lookAt"],
            file.document["extensions"]["VRMC_springBone"],
        ]
    file.expression(
        "A", node, materialValues=[{"materialName": "skin", "propertyName": "_Color", "targetValue": [1] * 4}]
    )
    file.vrm["materialProperties"] = [
        {"shader": "VRM/MToon", "floatProperties": {"_BlendMode": 2}, "renderQueue": 1}
    ]
    colliders = [{"node": HEAD, "colliders": [{"radius": 0.1, "offset": {"x": 0}}]}]
    file.vrm["secondaryAnimation"] = {
        "boneGroups": [{"bones": [root], "colliderGroups": [0]}],
        "colliderGroups": colliders,
    }
    return file, [file.vrm[key] for key in ("blendShapeMaster", "materialProperties", "secondaryAnimation")]


@settings(max_examples=60, deadline=None)
@given(
    st.randoms(), st.sampled_from([0, 1]), st.sampled_from([None, -1, 0, 0.5, 10**30, np.nan, "x", [], {}])
)
def test_no_wrong_value_in_an_optional_part_stops_the_avatar(tmp_path_factory, random, version, value):
    file, holder = complete(tmp_path_factory.getbasetemp(), version)
    while True:
        key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.85):
            break
        holder = holder[key]
    holder[key] = value
    avatar = file.load()
    pose, motion = replace(avatar.rest, face=Face(np.ones(len(SHAPES)))), SecondaryMotion(avatar)
    assert np.isfinite(avatar.surface(pose)).all()
    assert np.isfinite([motion.world_from_mesh(pose, now) for now in (0, 0.03)]).all()


@pytest.mark.parametrize("limit", ["morph targets", "expression binds", "spring bones", "colliders"])
def test_the_limits_cover_faces_and_springs(tmp_path, limit):
    file, (expressions, _, springs) = complete(tmp_path, 1)
    lists = {
        "morph targets": file.document["meshes"][1]["primitives"][0]["targets"],
        "expression binds": expressions["preset"]["aa"]["morphTargetBinds"],
        "spring bones": springs["springs"],
        "colliders": springs["colliders"],
    }
    lists[limit] *= LIMITS[limit] + 1
    with pytest.raises(PoseError, match=f"{LIMITS[limit]:,} {limit}"):
        file.load()

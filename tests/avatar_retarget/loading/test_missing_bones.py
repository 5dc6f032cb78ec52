"""A BVH with no neck, head or hands, and an avatar with no hands, go through to every output."""

from dataclasses import replace

import numpy as np
import pytest

import pose_app
from avatar_retarget.avatar import load_avatar
from avatar_retarget.loading.gltf import Gltf
from avatar_retarget.motion_files.bvh_reader import read_bvh
from avatar_retarget.motion_files.glb_builder import GlbBuilder
from bench.avatars import follow, timed
from bench.virtual import limb_errors
from tests.support.avatar.takes import dancer, foreign_bvh
from tests.support.command import read_video, shows_avatar

DANCE = [dancer(frame / 5, fingers=False) for frame in range(6)]
MIXAMO = {"UpperArm": "Arm", "LowerArm": "ForeArm", "UpperLeg": "UpLeg", "LowerLeg": "Leg", "chest": "Spine1"}


def mixamo(bone):
    for ours, theirs in MIXAMO.items():
        bone = bone.replace(ours, theirs)
    return bone[0].upper() + bone[1:]


def without(pose, missing):
    kept = [bone not in missing for bone in pose.bones]
    fields = {name: getattr(pose, name)[kept] for name in ("translations", "rotations", "seen", "planted")}
    return replace(pose, bones=tuple(np.array(pose.bones)[kept].tolist()), **fields)


@pytest.mark.parametrize("name", [str, mixamo])
@pytest.mark.parametrize("missing", [["head"], ["neck"], ["neck", "head"], ["leftHand", "rightHand"]])
def test_a_bvh_gets_the_joints_that_it_lacks(tmp_path, missing, name):
    path = tmp_path / "a.bvh"
    path.write_text(foreign_bvh([without(pose, missing) for pose in DANCE], name))
    for moment, true in zip(read_bvh(path).poses(), DANCE, strict=True):
        (pose,) = moment.people
        shift = pose.position("hips") - true.position("hips")
        errors = {
            bone: np.linalg.norm(pose.position(bone) - shift - true.position(bone)) for bone in true.bones
        }
        assert errors["leftLowerArm"] < 1e-3 and errors["rightFoot"] < 1e-3 and errors["leftHand"] < 0.01
        assert errors["head"] < (0.3 if missing == ["neck"] else 0.08)


def test_a_headless_take_on_a_handless_avatar_is_drawn_and_exported(tmp_path):
    whole = load_avatar()
    glb = GlbBuilder(whole.gltf)
    for bone, node in whole.nodes.items():
        if any(word in bone for word in ("Hand", "Thumb", "Index", "Middle", "Ring", "Little")):
            glb.document["nodes"][node]["name"] = f"extra{node}"
    glb.save(file := tmp_path / "handless.glb")
    avatar = load_avatar(file)
    assert avatar.nodes["leftHand"] >= len(whole.gltf.nodes)
    assert np.linalg.norm(avatar.rest.position("leftHand") - whole.rest.position("leftHand")) < 0.04
    assert limb_errors(follow(avatar, timed([DANCE[3]] * 3))[-1], DANCE[3]).max() < 10

    (take := tmp_path / "a.bvh").write_text(foreign_bvh([without(pose, ["neck", "head"]) for pose in DANCE]))
    outputs = [tmp_path / f"out.{suffix}" for suffix in ("mp4", "glb", "bvh", "trc", "csv")]
    assert pose_app.play(take, outputs, avatar=file, resolution=180).tracked == len(DANCE)
    assert shows_avatar(read_video(outputs[0])[1][-1])
    animated = {
        channel["target"]["node"] for channel in Gltf(outputs[1]).document["animations"][0]["channels"]
    }
    assert avatar.nodes["leftLowerArm"] in animated

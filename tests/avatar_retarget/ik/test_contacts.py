"""Feet and hands on figures of other builds, measured on their skins."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree

from avatar_retarget.avatar import load_avatar
from avatar_retarget.motion_files.bvh_reader import read_bvh
from avatar_viz import moves
from bench.avatars import flesh, follow, footing, handling, marked, timed, with_legs
from bench.inputs.gestures import MEETING, gesture
from pose_core.humanoid import FINGERS, SIDES

AVATAR = load_avatar()


@pytest.mark.parametrize("legs", [0.7, 1.3])
def test_a_planted_foot_neither_slides_nor_sinks_in_a_real_walk(shared, legs):
    take = list(read_bvh(shared / "data" / "bvh" / "cmu_12_01_walk.bvh").poses())[4::4]
    speeds, sunk = footing(with_legs(AVATAR, legs), take, marked(take))
    assert len(speeds) > 100 and speeds.mean() < 0.005 and sunk < 0.005


def test_the_figure_stands_still_while_one_cameras_depth_wanders():
    (person,) = gesture("clap", frames=1)
    shifts = np.zeros((90, len(person.bones), 3))
    shifts[:, 0, 0] = 0.12 * np.sin(np.arange(90) / 10)
    take = timed([replace(person, translations=person.translations + shift) for shift in shifts])
    speeds, sunk = footing(AVATAR, take, np.arange(90)[:, None] > (5, 5))
    assert speeds.max() < 0.01 and sunk < 0.005


def test_a_foot_that_is_dragged_far_is_not_left_behind():
    (person,) = gesture("clap", frames=1)
    person = replace(person, planted=np.isin(person.bones, ("leftFoot", "rightFoot")))
    shifts = np.zeros((60, len(person.bones), 3))
    shifts[:, 0, 0] = np.linspace(0, 1.5, 60)
    last = follow(AVATAR, timed([replace(person, translations=person.translations + s) for s in shifts]))[-1]
    assert last.position("leftFoot")[0] > 1.1


def test_a_jump_leaves_the_floor_on_time():
    jump = moves.jump(AVATAR.rest)
    truth = [jump.pose_at(t) for t in np.arange(1, jump.duration, 1 / 30)]
    pairs = zip(follow(AVATAR, timed(truth)), truth, strict=True)
    assert max(abs(ours.position("hips")[2] - true.position("hips")[2]) for ours, true in pairs) < 0.015


@pytest.mark.parametrize("name", ["clap", "pray", "on the belly", "on the head"])
@pytest.mark.parametrize("file", ["CesiumMan.glb", "Godette_vrm_v4.vrm", "mesh2motion_human_male.glb"])
def test_hands_meet_and_stay_outside_torso_and_head(shared, file, name):
    avatar = load_avatar(shared / "data" / "avatars" / file)
    gap, depth = handling(avatar, follow(avatar, timed(gesture(name)))[-1])
    assert depth < 0.005
    assert gap < 0.015 or name not in MEETING


@pytest.mark.parametrize("arms", [0.85, 1.3])
def test_hands_on_the_cheeks_touch_the_face_whatever_the_arms_length(arms):
    translations = AVATAR.rest.translations.copy()
    translations[[bone.endswith(("LowerArm", "Hand")) for bone in AVATAR.rest.bones]] *= arms
    avatar = replace(AVATAR, rest=replace(AVATAR.rest, translations=translations))
    pose = follow(avatar, timed(gesture("on the cheeks")))[-1]
    surface = avatar.surface(pose)
    head = KDTree(surface[flesh(avatar, "head")])
    for side in SIDES:
        hand = surface[flesh(avatar, *(side + part for part in ("Hand", *FINGERS)))]
        assert head.query(hand)[0].min() < 0.015
    assert handling(avatar, pose)[1] < 0.005


def test_hands_of_a_broad_figure_meet_and_get_there_smoothly():
    translations = AVATAR.rest.translations.copy()
    translations[[bone.endswith("UpperArm") for bone in AVATAR.rest.bones]] *= 1.6
    broad = replace(AVATAR, rest=replace(AVATAR.rest, translations=translations))
    poses = follow(broad, timed(gesture("clap", frames=60)))
    assert handling(broad, poses[-1])[0] < 0.005
    assert np.abs(np.diff([pose.position("leftHand") for pose in poses], axis=0)).max() < 0.03

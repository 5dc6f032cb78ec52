"""Lying, kneeling and standing on the hands, measured on the avatar's skin."""

from dataclasses import replace

import numpy as np
import pytest

from avatar_retarget.avatar import load_avatar
from avatar_retarget.motion_files.bvh_reader import read_bvh
from bench.avatars import flesh, follow, timed, with_legs

AVATAR = load_avatar()
HANDS = [(f"{side}Hand", f"{side}Index", f"{side}Thumb", f"{side}Little") for side in ("left", "right")]
FEET = [(f"{side}Foot", f"{side}Toes") for side in ("left", "right")]
PELVIS, BACK = (
    ("hips", "leftUpperLeg", "rightUpperLeg"),
    ("chest", "upperChest", "leftShoulder", "rightShoulder"),
)


def motion(shared, name):
    (path,) = (shared / "data/motion-corpus/bvh").glob(f"{name}*.bvh")
    return list(read_bvh(path).poses())


def gaps(avatar, pose, parts):
    heights = avatar.surface(pose)[:, 2]
    return np.array([heights[flesh(avatar, *part)].min() for part in parts])


@pytest.mark.parametrize("name", ["cartwheel", "crawl", "get-up", "handstand", "lie-down", "yoga"])
def test_no_part_sinks_and_some_part_touches(shared, name):
    lowest = np.array(
        [AVATAR.surface(pose)[:, 2].min() for pose in follow(AVATAR, motion(shared, name))[::8]]
    )
    assert lowest.min() > -0.015 and np.median(lowest) < 0.005


@pytest.mark.parametrize("legs", [0.7, 1.3])
@pytest.mark.parametrize(
    ("name", "parts"), [("push-up", HANDS + FEET), ("floor-sit", [PELVIS]), ("fall", [BACK])]
)
def test_what_rests_on_the_person_rests_on_the_avatar(shared, name, parts, legs):
    avatar = with_legs(AVATAR, legs)
    assert np.abs(gaps(avatar, follow(avatar, motion(shared, name))[-1], parts)).max() < 0.015


def test_a_hand_that_is_marked_as_planted_comes_down_to_the_floor(shared):
    (person,) = motion(shared, "push-up")[0].people
    translations = person.translations.copy()
    translations[[bone in ("leftLowerArm", "leftHand") for bone in person.bones]] *= 0.6
    short = replace(
        person, translations=translations, planted=person.planted | np.isin(person.bones, "leftHand")
    )
    assert np.abs(gaps(AVATAR, follow(AVATAR, timed([short] * 10))[-1], HANDS)).max() < 0.01

"""The real networks on what people really film: floor work, cuts, small people and turned pictures."""

from dataclasses import replace
from itertools import islice, product

import cv2
import numpy as np
import pytest

from pose_core.frame import RgbPicture
from pose_core.landmarks import JOINTS
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings
from tests.support.clips import frames_of


@pytest.fixture
def clip(shared):
    return lambda name, *span: islice(frames_of(shared / "data" / f"{name}.mp4"), *span or [None])


def run(frames, people=1):
    return list(map(make_landmarker(LandmarkSettings(people=people)), frames))


def tracks(views):
    return {tuple(person.track for person in view.people) for view in views}


def joint(view, name):
    return view.people[0].pixels[JOINTS.index(name)], view.people[0].confidence[JOINTS.index(name)]


def test_a_man_whose_knees_hide_his_head_is_followed_by_his_legs(clip):
    views = run(clip("everyday/floor/fall_on_back", 20, 100))
    assert tracks(views) == {(0,)}
    assert joint(views[-1], "nose")[1] < 0.5 < joint(views[-1], "left_ankle")[1]


def test_the_crop_turns_with_a_man_who_falls_on_his_side(clip):
    views = run(clip("everyday/floor/stand_to_lying", 15, 48))
    across, down = np.abs(joint(views[-1], "left_shoulder")[0] - joint(views[-1], "left_hip")[0])
    assert tracks(views) == {(0,)}
    assert across > 2 * down


def test_an_empty_chair_is_no_second_person(clip):
    assert tracks(run(clip("everyday/floor/chair_to_floor"), people=2)) == {(0,)}


def test_a_runner_keeps_his_number_through_a_cut(clip):
    views = run(clip("everyday/moving/run_with_cut", 28, 42))
    assert [view.camera_motion.shot for view in views] == [0] * 8 + [1] * 6
    assert tracks(views) == {(0,)}


def test_a_jump_cut_before_a_still_camera_is_a_cut(clip):
    """Now and then the network goes on seeing him in the empty chair, so many cuts are counted."""
    frames, found = list(clip("everyday/floor/chair_to_floor", 150)), 0
    for before, after in product(range(0, 40, 10), range(110, 150, 10)):
        cut = frames[before : before + 6] + frames[after : after + 6]
        views = run(replace(frame, stamp=index / 30) for index, frame in enumerate(cut))
        shots = [view.camera_motion.shot for view in views[5::3]]
        found += shots == [0, 1, 1] and tracks(views[8:]) == {(0,)}
    assert found >= 13


def test_a_small_juggler_is_found_at_once(clip):
    assert tracks(run(clip("everyday/far/juggle_padded", 4))) == {(0,)}


@pytest.mark.parametrize(("left", "top"), [(0, 0), (700, 830), (1790, 400)])
def test_somebody_110_pixels_tall_is_found_anywhere_in_a_large_picture(clip, left, top):
    def padded(frame):
        image = np.full((1080, 1920, 3), 128, np.uint8)
        small = cv2.resize(frame.picture.rgb(), (126, 224), interpolation=cv2.INTER_AREA)
        image[top : top + 224, left : left + 126] = small
        return replace(frame, picture=RgbPicture(image))

    hip = joint(run(map(padded, clip("opencap/squat/video", 3)))[-1], "left_hip")[0]
    assert np.linalg.norm(hip - (left + 63, top + 112)) < 30


@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize("name", ["opencap/walk/video", "everyday/face/head_turns"])
def test_somebody_on_their_side_or_upside_down_is_found_in_the_first_frame(clip, name, turns):
    (view,) = run(replace(frame, picture=replace(frame.picture, turns=turns)) for frame in clip(name, 1))
    shoulders = joint(view, "left_shoulder")[0] / 2 + joint(view, "right_shoulder")[0] / 2
    up = joint(view, "nose")[0] - shoulders
    assert up @ [(-1, 0), (0, 1), (1, 0)][turns - 1] > 0.7 * np.linalg.norm(up)

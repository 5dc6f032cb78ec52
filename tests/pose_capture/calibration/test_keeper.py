"""Calibration beside live tracking: the first rig, and cameras that get bumped."""

from dataclasses import replace

import numpy as np

from pose_capture.calibration.keeper import RigKeeper
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.calibration.targets.tags import SQUARE
from pose_core.rig import Rig
from tests.support.calibration_checks import worst_errors
from tests.support.tag_scenes import CAMERAS, LEFT, RIGHT, TAGS, film, placed, tag, webcam

NAMES = ("left", "right")
CORNERS = {i: SQUARE * 0.16 @ pose[:3, :3].T + pose[:3, 3] for i, (_, _, pose) in enumerate(TAGS)}
RIG = Rig((LEFT, replace(RIGHT, delay=0.1), webcam("unused", (0, 3, 1))), CORNERS)
BUMPED = replace(RIGHT, world_from_camera=RIGHT.world_from_camera @ placed((0.03, 0, 0), (0.01, 0.04, 0)))


def run(keeper, cameras, sheets, start, end):
    """The rigs that the keeper yields between those times."""
    rigs = []
    for frame in film(cameras, sheets, np.arange(start, end, 0.5)):
        keeper.offer(frame)
        rigs.append(keeper.step())
    return [rig for rig in rigs if rig]


def test_it_says_what_is_missing_and_calibrates_once_tags_are_laid(caplog):
    caplog.set_level("INFO")
    keeper = RigKeeper(CalibrationSettings(), NAMES)
    assert run(keeper, CAMERAS, [], 0, 2) == []
    assert "left sees no tag" in keeper.status
    assert len(caplog.records) == 2  # before and after the second camera's first picture
    (rig,) = run(keeper, CAMERAS, TAGS, 2, 8)
    assert np.all(np.less(worst_errors(rig.cameras, CAMERAS), (0.03, 0.5)))
    assert (keeper.status, keeper.calibration.rig) == ("", rig)


def test_a_bumped_camera_is_put_right_in_the_same_world():
    keeper = RigKeeper(CalibrationSettings(), NAMES, RIG)
    assert run(keeper, CAMERAS, TAGS, 0, 3) == []
    (rig,) = run(keeper, (LEFT, BUMPED), TAGS, 3, 11)
    assert np.all(np.less(worst_errors(rig.cameras[:2], (LEFT, BUMPED)), (0.002, 0.1)))
    assert (rig.cameras[0], rig.cameras[1].delay, rig.names) == (LEFT, 0.1, RIG.names)


def test_a_bumped_camera_is_put_right_although_one_tag_was_kicked():
    keeper = RigKeeper(CalibrationSettings(), NAMES, RIG)
    (rig,) = run(keeper, [BUMPED], [*TAGS[:3], tag(3, -0.5, 0.5)], 0, 4)
    assert np.all(np.less(worst_errors(rig.cameras[1:2], [BUMPED]), (0.005, 0.1)))


def test_tags_that_were_moved_do_not_move_a_camera():
    keeper = RigKeeper(CalibrationSettings(), NAMES, RIG)
    assert run(keeper, [LEFT], [*TAGS[:3], tag(3, 0, 0)], 0, 3) == []
    assert keeper.status == ""
    shuffled = [tag(0, 0.3, -0.5), tag(1, -0.4, 0.7), tag(2, 0.5, 0.5), tag(3, -0.6, -0.2)]
    assert run(keeper, [LEFT], shuffled, 3, 10) == []
    assert "does not see the tags where the rig has them" in keeper.status


def test_tags_that_slid_together_do_not_move_a_camera_that_still_sees_others_in_place():
    slid = [(cells, cell, placed((0.1, 0, 0)) @ pose) for cells, cell, pose in TAGS[:2]]
    assert run(RigKeeper(CalibrationSettings(), NAMES, RIG), [LEFT], slid + TAGS[2:], 0, 4) == []


def test_a_suspect_with_no_tags_in_view_is_reported_and_later_put_right():
    keeper = RigKeeper(CalibrationSettings(), NAMES, RIG)
    keeper.suspect("right")
    assert run(keeper, [BUMPED], [], 0, 3) == []
    assert "Camera right" in keeper.status
    assert len(run(keeper, [BUMPED], TAGS, 3, 8)) == 1
    assert keeper.status == ""


def test_a_restart_calibrates_anew():
    keeper = RigKeeper(CalibrationSettings(), NAMES, Rig(CAMERAS))
    keeper.restart()
    (rig,) = run(keeper, CAMERAS, TAGS, 0, 4)
    assert sorted(rig.tags) == [0, 1, 2, 3]


def test_a_new_rig_ends_the_suspicion_against_the_old_one():
    keeper = RigKeeper(CalibrationSettings(), NAMES, Rig(CAMERAS))
    keeper.suspect("left")
    assert run(keeper, [LEFT], [], 0, 0.5) == [] and "the rig has no tags" in keeper.status
    keeper.restart()
    assert len(run(keeper, CAMERAS, TAGS, 1, 3.5)) == 1
    assert run(keeper, [LEFT], [], 4, 6.5) == [] and keeper.status == ""

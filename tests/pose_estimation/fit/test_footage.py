"""The fit on real footage, scored against its references."""

import runpy
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from pose_app.outputs.joint_csv import joint_csv
from pose_capture.settings import SourceSettings
from pose_capture.sources import open_source
from pose_core.landmarks import JOINTS
from pose_core.person import BONES, keypoints
from pose_core.rig import read_rig
from pose_estimation.camera_monitor.monitor import ViewHealth
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings
from tests.support.sightings import altered, mirror


@cache
def landmarks(video, cameras=1):
    find = make_landmarker(LandmarkSettings(), cameras)
    return [find(frame) for frame in open_source(str(video), SourceSettings()).frames()]


@pytest.fixture
def score(shared, tmp_path):
    def score(take, folder, align="none"):
        with joint_csv(tmp_path / "take.csv") as output:
            for poses in take:
                output.write(poses)
        scorer = runpy.run_path(str(shared / "tools/score.py"))["score"]
        return scorer(tmp_path / "take.csv", shared / "data" / folder / "reference.csv", align)

    return score


@pytest.fixture
def studio(shared, fuse, score):
    """Scores some of the four views, the last of them changed by `change(clip)`."""

    def studio(numbers, change=list, smooth=False):
        folder, names = shared / "data/pose2sim-single", [f"cam0{number}" for number in numbers]
        *clips, last = (landmarks(folder / "videos" / f"{name}.mp4", 2) for name in names)
        rig = read_rig(folder / "rig.toml").paired(names)
        return score(fuse(rig, *clips, change(last), smooth=smooth), folder.name)

    return studio


def test_every_pair_of_views_and_all_four(studio, fuse):
    scores = []
    for numbers in (*combinations("1234", 2), "1234"):
        scores.append(studio(numbers))
        assert set(fuse.fusion.health.values()) == {ViewHealth()}
    *pairs, four = (figures["error_mm"] for figures in scores)
    assert np.mean(pairs) <= 70 and max(pairs) <= 100 and four <= 55
    for figures in scores:
        assert figures["jitter_mm"] <= 7 and figures["limb_length_sd_mm"] <= 5
        assert abs(figures["lag_ms"]) <= 35 and figures["coverage"] >= 0.97 and figures["people"] == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda clip: [replace(view, stamp=view.stamp + 0.12) for view in clip],
        lambda clip: [replace(view, stamp=view.stamp - 7 / 60) for view in clip[7:]],
        lambda clip: [view for i, view in enumerate(clip) if i % 7 in (0, 1, 4)],
        lambda clip: altered(clip, lambda person: mirror(person, clip[0].size[0])),
    ],
    ids=["late", "early", "uneven", "mirrored"],
)
def test_a_flawed_clip_gives_nearly_the_clean_result(studio, change):
    assert studio("14", change)["error_mm"] < 1.15 * studio("14")["error_mm"]


def test_hindsight_beats_pose2sim(studio):
    scores = [studio(numbers, smooth=True) for numbers in (*combinations("1234", 2), "1234")]
    *pairs, four = (figures["error_mm"] for figures in scores)
    assert np.mean(pairs) <= 60 and max(pairs) <= 75 and four < 46
    assert max(figures["jitter_mm"] for figures in scores) < 3


@pytest.mark.parametrize(("motion", "stock"), [("squat", (75, 14.0, 8.9)), ("walk", (89, 12.0, 14.5))])
def test_one_camera_beats_stock_mediapipe(shared, fuse, score, motion, stock):
    take = fuse(None, landmarks(shared / "data/opencap" / motion / "video.mp4"))
    figures = score(take, f"opencap/{motion}", "root")
    assert figures["error_mm"] < stock[0] and figures["knee_rms_deg"] < stock[1]
    assert figures["jitter_mm"] < stock[2] / 2
    assert figures["tilt_deg"] < 5 and figures["coverage"] == 1


@pytest.mark.parametrize("clip", ["cam_0.mp4", "cam_1.mp4"])
@pytest.mark.parametrize("smooth", [False, True])
def test_a_man_at_his_desk_has_calm_legs(shared, fuse, clip, smooth):
    take = fuse(None, landmarks(shared / "data/caliscope" / clip), smooth=smooth)
    people = [person for poses in take for person in poses.people]
    assert len(people) > 100
    assert not any(person.seen[BONES.index("leftLowerLeg")] for person in people)
    for ankle in ("leftFoot", "rightFoot"):
        path = np.array([person.position(ankle) for person in people])
        assert np.ptp(path[:, 2]) < 0.1
        assert np.linalg.norm(np.diff(path, axis=0), axis=1).mean() < 0.03  # at six frames a second


def joints_of(take):
    return np.array([keypoints(poses.people[0])[0] for poses in take if poses.people])


def test_the_squats_ankles_stay_planted(shared, fuse):
    ankles = joints_of(fuse(None, landmarks(shared / "data/opencap/squat/video.mp4")))[:, 27:29]
    assert np.ptp(ankles, axis=0).max() < 0.03


@pytest.mark.parametrize(
    ("clip", "resting"),
    [
        ("plank", ("left_elbow", "left_foot_index")),
        ("fall_on_back", ("left_hip", "right_hip")),
        ("yoga_lunge", ("left_knee",)),
    ],
)
def test_real_floor_work_ends_on_the_floor(shared, fuse, clip, resting):
    take = fuse(None, landmarks(shared / f"data/everyday/floor/{clip}.mp4"))
    heights = joints_of(take)[..., 2]
    assert len(heights) >= 0.95 * len(take) and heights.min() > -0.05
    assert heights[-1, [JOINTS.index(name) for name in resting]].max() < 0.2

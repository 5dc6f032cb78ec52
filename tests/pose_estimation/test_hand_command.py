"""`pose track --hands`, from pixels to files."""

import csv

import numpy as np

import pose_app
from bench.inputs.clips import recut
from pose_core.hand import FINGER_ANGLES
from tests.support.command import pose, read_video, shows_avatar
from tests.support.hand_recordings import read_ang, read_mat


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_recording_of_the_studio_gives_back_its_angles(tmp_path):
    base, take, video = tmp_path / "b", tmp_path / "take.csv", tmp_path / "take.mp4"
    pose(
        "hand",
        "record",
        "-o",
        base,
        "--cameras",
        "0,1",
        "--size",
        "640x480",
        "--frames",
        24,
        "--side",
        "left",
    )
    movies = sorted(tmp_path.glob("b.*.mp4"))
    pose(
        "track", *movies, "--rig", f"{base}.rig.toml", "--hands", "-o", take, "-o", video, "--resolution", 240
    )
    rows, angles, tips = rows_of(take), [], []
    assert len(rows) == 24
    for frame, row in enumerate(rows):
        true, joints = read_ang(f"{base}.000.{frame:06}.ang"), read_mat(f"{base}.000.{frame:06}.mat")
        angles += [float(row[f"left_{name}_deg"]) - true[name] for name in FINGER_ANGLES]
        tip = [float(row[f"left_hand_index_finger_tip_{axis}"]) for axis in "xyz"]
        tips.append(np.linalg.norm(tip - joints["joints_world"][8]))
        assert (row["left_hand_seen"], row["right_hand_seen"]) == ("1", "0")
        assert row["nose_x"] == row["left_knee_flexion_deg"] == row["right_hand_wrist_x"] == ""
    assert np.abs(angles).mean() < 10
    assert np.mean(tips) < 0.012
    assert shows_avatar(read_video(video)[1][-1])


def test_a_real_arm_is_no_body(shared, tmp_path):
    clip = recut(shared / "data/single-cam/dex_human_hand_video.mp4", tmp_path, 40)
    summary = pose_app.track(clip, tmp_path / "take.csv", hands=True)
    rows = rows_of(tmp_path / "take.csv")
    assert len(rows) == summary.frames
    assert {(row["right_hand_seen"], row["left_hand_seen"], row["nose_x"]) for row in rows} == {
        ("1", "0", "")
    }


def test_a_seated_person_has_both_hands_at_the_wrists(shared, tmp_path):
    clip = recut(shared / "data/caliscope/cam_1.mp4", tmp_path, 20)
    pose_app.track(clip, tmp_path / "take.csv", hands=True)
    rows = rows_of(tmp_path / "take.csv")
    for side in ("left", "right"):
        seen = [row for row in rows if row[f"{side}_hand_seen"] == "1"]
        gaps = [
            [float(r[f"{side}_hand_wrist_{a}"]) - float(r[f"{side}_wrist_{a}"]) for a in "xyz"] for r in seen
        ]
        assert len(seen) >= 0.8 * len(rows)
        assert np.median(np.linalg.norm(gaps, axis=1)) < 0.05

"""`pose robot`, and the examples of docs/robots.md."""

import re
from dataclasses import fields, replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import pose_app
from pose_app import takes
from pose_app.runs.robot import check_robot
from pose_core.pose import Poses
from robot_teleop.description.maps import RobotMap, read_map
from robot_teleop.description.urdf import read_urdf
from tests.support.command import pose, read_take, refusal
from tests.support.robot.robots import with_hand

PAGE = (Path(__file__).parents[2] / "docs/robots.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_real_take_on_g1_with_hands(shared):
    urdf = shared / "data/urdf/unitree/g1_29dof_with_hand_rev_1_0.urdf"
    pose("robot", shared / "data/bvh/cmu_12_01_walk.bvh", "--robot", "g1", "--urdf", urdf, "-o", "g1.csv")
    table, joints = read_take("g1.csv"), read_urdf(urdf).joints
    assert list(table) == ["time", *joints] and len(joints) == 43 and table["time"][0] == 0
    for name, joint in joints.items():
        assert joint.lower <= table[name].min() and table[name].max() <= joint.upper
        assert np.abs(np.diff(table[name]) / np.diff(table["time"])).max() <= 0.2501 * joint.speed
    assert np.ptp(table["left_knee_joint"]) > 0.7


def test_a_take_holds_while_its_person_is_away(monkeypatch):
    def people(frame):
        moving = with_hand((0, 0.003 * frame, 0))
        return () if frame < 5 else (replace(moving, person=1),) if 20 <= frame < 40 else (moving,)

    Path("take.made").touch()
    monkeypatch.setitem(takes.READERS, ".made", lambda *_: (Poses(7 + i / 30, people(i)) for i in range(60)))
    assert pose_app.robot("take.made", "arm.csv") == 60
    turn = read_take("arm.csv")["turn"]
    assert not turn[:6].any() and np.ptp(turn[22:41]) == 0 and 0.1 < turn[22] < turn[-1] - 0.1
    with pytest.raises(pose_app.PoseError, match="not in this take"):
        pose_app.robot("take.made", "arm.csv", person=5)
    assert read_take("arm.csv")["turn"] == pytest.approx(turn)


def test_bad_input_leaves_the_output_alone():
    Path("joints.csv").write_text("earlier")
    assert "--urdf" in refusal("robot", "take.bvh", "--robot", "xarm7", "-o", "joints.csv")
    assert "no take" in refusal("robot", "take.bvh", "-o", "new.csv")
    assert Path("joints.csv").read_text() == "earlier" and not Path("new.csv").exists()


def test_the_page_has_every_key_and_its_maps_are_valid():
    assert all(f"| `{item.name}` |" in PAGE for item in fields(RobotMap))
    for example in re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL):
        Path("map.yaml").write_text(example)
        robot_map = read_map("map.yaml")
        assert robot_map.manipulators or robot_map.body


def test_check_tries_the_arm_and_draws_it():
    result = pose("robot", "--check")
    assert "goes 100 of 100 mm" in result.stdout and "mend" not in result.stdout
    assert cv2.imread("robot-check.png").std() > 20


def test_check_names_the_clearance_that_holds_a_hand(shared):
    folder = shared / "data/urdf/leap_hand"
    Path("map.yaml").write_text((folder / "map.yaml").read_text() + "clearance: 0.02\n")
    trials = check_robot("leap.png", robot="map.yaml", urdf=folder / "leap_hand_right.urdf")
    bends = [trial for trial in trials if trial.title.endswith("bent")]
    assert [trial.is_fine for trial in bends] == [False] * 4
    assert all(re.search(r"held by the clearance of 20 mm between \w+ and \w+", each.words) for each in bends)

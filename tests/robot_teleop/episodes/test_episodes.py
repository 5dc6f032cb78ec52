"""Recording episodes, and `pose episodes`."""

import csv

import numpy as np
import pytest

import pose_app
from pose_bringup.robots import ROBOT
from pose_core.errors import PoseError
from pose_ros.bags import cdr
from pose_ros.bags.reader import Bag
from pose_ros.codecs.joints import JOINT_STATE, encode_joints
from pose_ros.codecs.messages import header
from robot_teleop.episodes.folder import COMMANDS, ENABLED, STATE, TASK, Episode
from robot_teleop.episodes.recorder import EpisodeRecorder
from robot_teleop.settings import EpisodeSettings
from tests.support.command import finish, pose, refusal, started

START, MS, BOOL = 1_800_000_000 * 10**9, 10**6, "std_msgs/msg/Bool"


@pytest.fixture
def recorder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = EpisodeRecorder(EpisodeSettings("demos", "=stack: the cups, 杯"), [COMMANDS, STATE])
    yield made
    made.close()


def joints(recorder, topic, ms, **positions):
    """Its stamp is on another clock, as a robot's may be."""
    values = np.array([*positions.values()], float)
    message = encode_joints(cdr.TYPES, list(positions), values, np.zeros(0), header(cdr.TYPES, 7, ""))
    recorder.add(topic, JOINT_STATE, START + ms * MS, cdr.serialize(message))


def demonstrate(recorder):
    """A second in which the arm is commanded from 0.2 s to 0.6 s, and the jaw's driver falls silent."""
    recorder.add(ENABLED, BOOL, 0, cdr.serialize(cdr.TYPES[BOOL](data=True)), is_latched=True)
    recorder.start(START)
    for ms in range(0, 1001, 10):
        joints(recorder, STATE, ms, elbow=ms / 1000, wheel=5)
        if ms < 300:
            joints(recorder, STATE, ms, jaw=0.03)
        if 200 <= ms <= 600:
            joints(recorder, COMMANDS, ms, elbow=ms / 1000 + 0.05, jaw=0)
        if ms % 200 == 100:
            recorder.add("/wrist/image", "their_msgs/msg/Picture", START + ms * MS, bytes(8))


def columns(path):
    with path.open(encoding="utf-8", newline="") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}


def test_action_and_state_share_one_clock(recorder):
    demonstrate(recorder)
    assert recorder.succeed() == "episode_000001 is a success."
    (episode,) = pose_app.episodes("demos", rate=5)
    assert columns(episode.table) == {
        "time": ["0", "0.2", "0.4", "0.6", "0.8", "1"],
        "enabled": ["1"] * 6,
        "action_elbow": ["0", "0.25", "0.45", "0.65", "0.65", "0.65"],
        "action_jaw": ["0.03", "0", "0", "0", "0", "0"],
        "state_elbow": ["0", "0.2", "0.4", "0.6", "0.8", "1"],
        "state_jaw": ["0.03"] * 4 + [""] * 2,
        "index_/wrist/image": ["", "0", "1", "2", "3", "4"],
        "task": ["'=stack: the cups, 杯"] * 6,
        "success": ["1"] * 6,
    }
    assert next(Bag(recorder.folder / episode.name).messages([TASK]))[1].data == recorder.task == episode.task


def test_buttons_start_end_mark_and_discard(recorder):
    def press(*buttons):
        for button in buttons:
            for down in (0, 1, 1):
                recorder.on_joy(down * np.eye(5, dtype=int)[button], START)

    recorder.on_joy([1, 0, 0, 0, 0], START)
    assert not recorder.is_recording
    press(0, 0)
    press(0, 3)
    press(0, 0, 3)
    press(0, 1, 1)  # the second finds nothing to discard
    press(0, 4)
    found = [(each.name[-1], each.outcome) for each in pose_app.episodes("demos")]
    assert found == [("1", "ended"), ("2", "success"), ("3", "success"), ("5", "interrupted")]
    assert Bag(recorder.folder / "discarded/episode_000004").topics


def test_requests_out_of_turn_are_refused_and_silent_topics_are_told(recorder):
    for request in (recorder.end, recorder.succeed, recorder.discard):
        assert recorder.attempt(request)[0] is False
    recorder.start(START)
    with pytest.raises(PoseError, match="still being recorded"):
        recorder.start(START)
    joints(recorder, COMMANDS, 0, elbow=0)
    assert recorder.end().endswith("NOTHING CAME on /joint_states.")


def test_the_command_goes_on_past_a_bad_episode_and_keeps_an_edited_table(recorder):
    for _ in range(3):
        demonstrate(recorder)
        recorder.end()
    assert "ended" in pose("episodes", "demos").stdout
    (recorder.folder / "episode_000001.csv").write_text("my notes")
    (recorder.folder / "episode_000002/episode_000002_0.mcap").write_bytes(b"no bag")
    Episode(recorder.folder / "episode_000003", "pour", "success").save()
    with started("episodes", "demos") as process:
        result = finish(process)
    assert result.returncode and result.stderr.count("has no table") == 2 and "pour" in result.stdout
    assert (recorder.folder / "episode_000001.csv").read_text() == "my notes"
    assert columns(recorder.folder / "episode_000003.csv")["task"][0] == "pour"
    assert "no folder" in refusal("episodes", "demo") and "no episode" in refusal("episodes", ".")


def test_a_clock_that_leaps_is_refused_quickly(recorder):
    recorder.start(0)
    joints(recorder, STATE, 0, elbow=0)
    recorder.end()
    assert "rows" in pose_app.episodes("demos")[0].problem


def test_a_type_of_the_users_own_is_recorded_with_its_definition(tmp_path, monkeypatch):
    (folder := tmp_path / "share/lab_msgs/msg").mkdir(parents=True)
    (folder / "Touch.msg").write_text("std_msgs/Header header\nPad[] pads  # one a finger\n")
    (folder / "Pad.msg").write_text("float32 newtons\n")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    assert "float32 newtons" in cdr.definition("lab_msgs/msg/Touch")


@pytest.mark.parametrize(
    "given, words",
    [({"task": "pour"}, "episodes:="), ({"episodes": "demos", "button": "0"}, "is the dead-man")],
)
def test_the_launch_refuses_what_would_record_nothing_or_by_accident(tmp_path, given, words):
    with pytest.raises(PoseError, match=words):
        ROBOT.graph(given, {"ROS_HOME": str(tmp_path)})

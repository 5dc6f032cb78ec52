"""POSE's bags in `ros2 bag`, its bags in POSE, and replay.launch.py, wherever `ros2` is on the path."""

import re
import subprocess
import sys

import numpy as np
import pytest

import pose_app
from pose_app.takes import read_take
from pose_core.person import keypoints
from pose_ros.bags.cdr import serialize
from pose_ros.bags.reader import Bag
from pose_ros.bags.writer import BagWriter
from tests.support.bags import EPOCH, SECOND, dance, placed, read_bag, studio, write_bag
from tests.support.ros.graph import POSES, TF
from tests.support.ros.hosts import until
from tests.support.ros.probe import Probe
from tests.support.ros.workspace import (
    NEEDS_ROS2,
    end_cleanly,
    launch,
    probe_beside,
)
from tests.support.sightings import ring

pytestmark = NEEDS_ROS2
FRAMES = 25


@pytest.fixture(scope="module")
def rosbag2():
    if subprocess.run(["ros2", "bag", "--help"], capture_output=True).returncode:
        pytest.skip("this ros2 has no `bag` command")


def joints(take):
    """(frames, 33, 3), by the seconds since the first frame."""
    take = list(take)
    return {round(p.stamp - take[0].stamp, 4): keypoints(p.people[0])[0] for p in take if p.people}


def tracked(bag):
    take = []
    pose_app.track(bag, on_poses=take.append)
    return joints(take)


@pytest.mark.parametrize("name", ["take.mcap", "take"])
@pytest.mark.parametrize("killed", [False, True])
def test_ros2_bag_opens_and_plays_what_pose_writes(rosbag2, host, name, killed):
    writer = BagWriter(host.folder / name)
    for time, topic, message in [*placed(ring(1).cameras), *dance(2)]:
        writer.write(topic, message.__msgtype__, EPOCH * SECOND + round(time * SECOND), serialize(message))
    writer.flush() if killed else writer.close()
    info = host.run(["ros2", "bag", "info", name])
    assert re.search(r"/pose/body \| Type: sensor_msgs/msg/MultiDOFJointState \| Count: 20 ", info), info
    probe = Probe(host, sys.executable)
    poses = probe.listen(POSES, "/pose/body")
    player = host.start(["ros2", "bag", "play", name, "--loop"])
    until(
        lambda: len({(m.header.stamp.sec, m.header.stamp.nanosec) for m in poses}) == 20,
        lambda: player.output,
    )
    latched = probe.listen(TF, "/tf_static", "latched")
    until(lambda: latched, "the latched rig")


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_pose_opens_what_ros2_bag_records_of_a_replay(rosbag2, host, shared, storage):
    original, bag = write_bag(host.folder / "studio", studio(shared, 8)), host.folder / "theirs"
    recorder = host.start(["ros2", "bag", "record", "--all", "--storage", storage, "--output", bag])
    recorder.wait_for("Recording...")
    launched = launch(host, "replay", bag=original, viewer="false", paused="true", rate=0.1)
    for topic in ("cam01/image_raw/compressed", "cam04/image_raw/compressed", "tf_static", "pose/body"):
        recorder.wait_for(f"Subscribed to topic '/{topic}'")
    launched.wait_for("Playing")
    assert "successful" in host.run(
        ["ros2", "param", "set", "--no-daemon", "--spin-time=4", "/player", "paused", "false"]
    )
    assert launched.wait(180) == 0, launched.output
    recorder.interrupt()
    assert joints(read_take(bag))
    np.testing.assert_allclose([*tracked(bag).values()], [*tracked(original).values()], atol=1e-5)


@pytest.mark.parametrize("cameras", [("cam01",), ("cam01", "cam04")])
def test_a_slow_replay_gives_the_result_of_pose_track_within_5_mm(host, shared, cameras):
    messages = [item for item in studio(shared, FRAMES, cameras) if len(cameras) > 1 or "tf" not in item[1]]
    bag = write_bag(host.folder / "studio", messages)
    launched = launch(host, "replay", bag=bag, viewer="false", rate=0.025, record="again")
    assert launched.wait(300) == 0 and "ERROR" not in launched.output, launched.output
    replayed, expected = joints(read_take(host.folder / "again")), tracked(bag)
    assert replayed.keys() == expected.keys() and len(expected) == FRAMES
    worst = max(np.linalg.norm(replayed[time] - expected[time], axis=1).max() for time in expected)
    print(f"The worst joint is {1000 * worst:.3f} mm off.")
    assert worst < 0.005
    assert len(read_bag(host.folder / "again")["/avatar/pose"]) == FRAMES


def test_a_replay_of_pictures_tracks_again_after_each_loop(host, shared):
    bag = write_bag(host.folder / "studio", studio(shared, 30))
    launched = launch(host, "replay", bag=bag, loop="true", rate=0.5, resolution=360)
    avatars = probe_beside(host, launched).listen(POSES, "/avatar/pose")

    def loops():
        stamps = [m.header.stamp.sec + m.header.stamp.nanosec / 1e9 for m in list(avatars) if m.joint_names]
        return np.count_nonzero(np.diff(stamps) < -0.3)

    until(lambda: loops() >= 2, lambda: launched.output)
    end_cleanly(launched)
    assert (host.folder / "pose.mp4").stat().st_size > 1000


def test_a_robot_is_recorded_and_its_replay_moves_none(host):
    take = write_bag(host.folder / "dance", dance(60, rate=20))
    launched = launch(
        host, "replay", bag=take, robot="demo_arm", viewer="false", record="run", stale_after=2.0
    )
    launched.wait_for("Playing")
    enable = ["ros2", "service", "call", "/robot/enable", "std_srvs/srv/SetBool", "{data: true}"]
    until(lambda: "success=True" in host.run(enable), lambda: launched.output)
    wanted = {"/robot/target_states", "/robot/joint_trajectory", "/robot/enabled", "/pose/body", "/tf"}
    until(lambda: wanted <= set(Bag(host.folder / "run").topics), lambda: launched.output)
    end_cleanly(launched)

    launched = launch(host, "replay", bag="run", viewer="false", loop="true")
    probe = probe_beside(host, launched)
    avatars = probe.listen(POSES, "/avatar/pose")
    until(lambda: len(avatars) > 10, lambda: launched.output)
    assert not [topic for topic in probe.topics() if re.search("robot|joy|^/joint_states", topic)]
    end_cleanly(launched)

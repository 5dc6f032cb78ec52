"""The steps of docs/ros.md, wherever `ros2` is on the path: build with colcon, then `ros2 launch`."""

import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest

from avatar_viz.demo_scene import demo_rig
from pose_bringup.graphs import DEMO
from pose_core.cameras.camera import look_at
from pose_core.rig import read_rig, write_rig
from pose_ros.codecs.poses import decode_poses
from tests.support.ros.graph import CLOUD, COMPRESSED, POSES, TF, Ros, nanoseconds
from tests.support.ros.hosts import Host, until
from tests.support.ros.probe import Probe
from tests.support.ros.workspace import (
    NEEDS_ROS2,
    RMWS,
    build,
    end_cleanly,
    launch,
    pids,
    probe_beside,
    wait_for_people,
)

pytestmark = NEEDS_ROS2
EXTERNAL = {"source1": "external", "source2": "external", "cameras": "left,right"}
HEIGHTS = [camera.position[2] for camera in demo_rig().cameras]


def test_the_demo_calibrates_itself_tracks_and_records(host):
    launched = launch(host, "demo")
    probe = probe_beside(host, launched)
    avatars, tf = probe.listen(POSES, "/avatar/pose"), probe.listen(TF, "/tf_static", "latched")
    launched.wait_for("Tracking with the rig")
    wait_for_people(avatars, launched)
    left, right = (link.transform.translation for link in until(lambda: tf, "the rig")[-1].transforms)
    assert [left.z, right.z] == pytest.approx(HEIGHTS, abs=0.1)
    end_cleanly(launched)
    with av.open(host.folder / "pose.mp4") as video:
        assert video.duration > 0
    assert not list(host.folder.glob("*.toml"))


def test_two_real_videos_survive_each_node_being_killed(host, videos):
    launched = launch(
        host, "dual_camera", source1=videos[0], source2=videos[1], rig=videos[2], resolution=360
    )
    probe = probe_beside(host, launched)
    avatars = probe.listen(POSES, "/avatar/pose")
    views = [probe.listen(CLOUD, f"/{video.stem}/landmarks") for video in videos[:2]]
    wait_for_people(avatars, launched)
    heads = [pose.position("head")[2] for message in avatars for pose in decode_poses(message).people]
    assert 1 < np.median(heads) < 1.9

    for node in ("cam01.camera", "cam04.landmarks", "fusion", "humans", "retarget", "viewer", "calibrator"):
        os.kill(pids(launched, node)[0], signal.SIGKILL)
        until(lambda node=node: len(pids(launched, node)) == 2, lambda: launched.output)
        for view in views:
            view.clear()
        wait_for_people(avatars, launched)
        until(lambda: all(len(view) > 10 for view in views), lambda: launched.output)
    assert len(pids(launched, r"[\w.]+")) == 9 + 7, "a node that was not killed has died"
    # The clips have 60 frames a second, so cameras in step stamp them on one grid.
    stamps = np.array([nanoseconds(message.header) for view in views for message in view[-5:]])
    assert np.abs(((stamps - stamps[0]) * 60e-9 + 0.5) % 1 - 0.5).max() < 0.1
    end_cleanly(launched)


def test_calibrate_writes_the_rig_and_a_bumped_camera_is_put_right(host):
    ros = Ros(host, sys.executable)
    filming = ros.start(ros.graph(DEMO), {"left/virtual_camera", "right/virtual_camera"}).values()
    launched = launch(host, "calibrate", **EXTERNAL)
    until((host.folder / "rig.toml").exists, lambda: [process.output for process in (launched, *filming)])
    end_cleanly(launched)
    rig = read_rig(host.folder / "rig.toml")
    assert [camera.position[2] for camera in rig.cameras] == pytest.approx(HEIGHTS, abs=0.1)

    right = rig.cameras[1]
    moved = replace(right, world_from_camera=look_at(right.position + 0.2, (0, 0.3, 1)))
    write_rig(rig.updated(moved), host.folder / "stale.toml")
    launched = launch(host, "dual_camera", **EXTERNAL, rig="stale.toml", viewer="false")
    tf = probe_beside(host, launched).listen(TF, "/tf_static", "latched")
    launched.wait_for("Camera right was bumped, and has been put right")
    launched.wait_for("Tracking with the rig")
    until(lambda: tf and abs(tf[-1].transforms[1].transform.translation.z - right.position[2]) < 0.02, "TF")
    end_cleanly(launched)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [({"source": "missing.mp4"}, "missing.mp4"), ({"height": "tall"}, "give a number")],
)
def test_bad_input_ends_the_launch_with_its_message(host, arguments, words):
    launched = launch(host, "single_camera", **arguments)
    assert launched.wait(120) != 0
    assert words in launched.output and "Traceback" not in launched.output, launched.output
    assert len(pids(launched, r"\w+.camera")) <= 1


def test_a_password_is_in_no_log(host):
    launched = launch(host, "single_camera", source="rtsp://ann:s3cret@127.0.0.1:8554/live", viewer="false")
    until(lambda: "127.0.0.1:8554" in launched.output, lambda: launched.output)
    if launched.poll() is None:
        launched.interrupt()
    assert not [log for log in host.folder.rglob("*.log") if "s3cret" in log.read_text()]


@pytest.mark.parametrize("rmw", RMWS)
@pytest.mark.parametrize("opened", ["", "all", "camera"])
def test_a_second_host_sees_only_what_is_opened(host, videos, rmw, opened):
    if subprocess.run(["ros2", "pkg", "prefix", rmw], capture_output=True).returncode:
        pytest.skip(f"this ros2 has no {rmw}")
    host.environment["RMW_IMPLEMENTATION"] = rmw
    with host.neighbour() as neighbour:
        # With a camera open, the stranger neither multicasts nor calls us, so only peers:= can join the two.
        arguments = {"": {}, "all": {"open": "all"}, "camera": {"open": "camera", "peers": "10.77.0.2"}}[
            opened
        ]
        calling = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"} if opened == "camera" else {}
        stranger = Probe(neighbour, sys.executable, calling or {"ROS_STATIC_PEERS": "10.77.0.1"})
        pictures = stranger.listen_to_headers(COMPRESSED, "/cam01/image_raw/compressed")
        poses, own_topics = stranger.listen(POSES, "/avatar/pose"), stranger.topics()

        launched = launch(
            host, "single_camera", source=videos[0], viewer="false", transport="compressed", **arguments
        )
        wait_for_people(probe_beside(host, launched).listen(POSES, "/avatar/pose"), launched)
        until(lambda: {"": True, "all": poses, "camera": pictures}[opened], lambda: launched.output)
        time.sleep(4)  # more than one round of announcements
        assert (bool(poses), bool(pictures)) == (opened == "all", opened == "camera")
        seen = {name for name in stranger.nodes() if not re.match("/(probe|gateway)_", name)}
        assert (
            seen
            == {
                "": set(),
                "all": {"/cam01/landmarks", "/fusion", "/humans", "/retarget"},
                "camera": {"/cam01/camera"},
            }[opened]
        )
        assert opened or stranger.topics() == own_topics
        assert all("probe" in service for service in stranger.services())
        commands = [Path(f"/proc/{pid}/cmdline").read_bytes() for pid in host.listeners()]
        assert sum(b"pose_ros.nodes.gateway" in command for command in commands) == bool(opened)
        assert not host.listeners() & set(pids(launched, r"[\w.]+"))
        end_cleanly(launched)


def test_a_symlink_install_runs_in_a_window_and_closing_that_ends_it(pytestconfig, tmp_path, models, desktop):
    with Host(tmp_path / "host", build(pytestconfig.rootpath, tmp_path, "--symlink-install")) as host:
        host.environment["DISPLAY"] = desktop.environment["DISPLAY"]
        launched = launch(host, "demo", film_height=360, resolution=360, namespace="rig2")
        wait_for_people(probe_beside(host, launched).listen(POSES, "/rig2/avatar/pose"), launched)
        desktop.wait_until(lambda picture: picture.std() > 10)
        desktop.do("mousemove 200 200 click 1 key q")
        assert launched.wait(120) == 0 and "ERROR" not in launched.output, launched.output
        assert not list(host.folder.glob("*.mp4"))


def test_the_robot_launch_moves_its_own_arm_once_enabled(host):
    patient = {"timeout": 30, "stale_after": 5.0, "max_delay": 5.0}
    launched = launch(host, "robot", viewer="false", film_height=360, film_rate=5, **patient)
    probe = probe_beside(host, launched)
    targets = probe.listen("sensor_msgs/msg/JointState", "/robot/target_states")
    launched.wait_for("Tracking with the rig")
    wait_for_people(probe.listen(POSES, "/pose/body"), launched)
    assert not targets
    enable = ["ros2", "service", "call", "/robot/enable", "std_srvs/srv/SetBool", "{data: true}"]
    environment = dict(re.findall(r"export (\w+)=(\S+)", launched.output))
    until(lambda: "success=True" in host.run(enable, environment), lambda: launched.output)
    until(lambda: targets and np.abs(targets[-1].position - targets[0].position).max() > 0.1, "motion")
    end_cleanly(launched)

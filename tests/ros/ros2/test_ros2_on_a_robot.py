"""A robot's own camera driver, its TF, and libhri's topics; wherever `ros2` is on the path."""

import sys
import time
from importlib.util import find_spec

import numpy as np
import pytest
from rosbags.typesys import get_types_from_msg

from pose_bringup.graphs import SINGLE_CAMERA
from pose_core.pose import PROVISIONAL_WORLD
from pose_ros.codecs.cameras import encode_camera_info
from pose_ros.codecs.humans import REGION, TRACKED
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import decode_poses
from pose_ros.network.environment import image_buffer
from tests.ros.nodes.test_fusion_node import HIPS, JOINTS, t_pose_landmarks
from tests.support.moving_camera import camera_at, transforms
from tests.support.ros.graph import CAMERA_INFO, CLOUD, POSES, TF, Ros, stop_cleanly
from tests.support.ros.hosts import until
from tests.support.ros.probe import STORE, TYPES
from tests.support.ros.workspace import NEEDS_ROS2

pytestmark = NEEDS_ROS2


def start(host, nodes, **arguments):
    ros = Ros(host, sys.executable)
    graph = ros.graph(SINGLE_CAMERA, source="external", camera="head", **arguments)
    return ros.start(graph, nodes), ros.probe(graph)


@pytest.mark.parametrize("case", ["large buffers", "compressed", "neither"])
def test_a_best_effort_drivers_raw_pictures_all_come_or_it_says_why_not(
    host, pytestconfig, monkeypatch, case
):
    if case != "large buffers":
        monkeypatch.setattr("pose_ros.network.environment.SOCKET_LIMIT", host.folder / "none")
    elif not image_buffer():
        pytest.skip("net.core.rmem_max is too small")
    driver = pytestconfig.rootpath / "tests/support/ros/raw_driver.py"
    host.start([sys.executable, "-P", driver, 1080, *["compressed"] * (case == "compressed")])
    processes, probe = start(host, {"head/landmarks"})
    views, node = probe.listen(CLOUD, "/head/landmarks"), processes["head/landmarks"]
    if case == "neither":
        node.wait_for("sysctl -w net.core.rmem_max")
    else:
        until(lambda: len(views) > 100, lambda: node.output)
    assert node.output.count("get lost") == (case != "large buffers"), node.output
    assert ("/head/image_raw/compressed is used" in node.output) == (case == "compressed")
    stop_cleanly(processes)


def test_a_person_glides_into_odom_and_stands_still_there_while_the_camera_drives(host):
    processes, probe = start(host, {"fusion"}, world_frame="odom", timeout=30)
    bodies, send, epoch = (
        probe.listen(POSES, "/pose/body"),
        probe.offer(CLOUD, "/head/landmarks"),
        time.time(),
    )
    info = encode_camera_info(TYPES, camera_at(0), header(TYPES, 0, "lens"))
    probe.offer(CAMERA_INFO, "/head/camera_info", "latched")(info)
    processes["fusion"].wait_for("lens is known")
    # TF begins at the 15th frame. A burst of all earlier links would still be queued when that frame comes.
    links = sorted(
        (item for item in transforms(5, epoch) if item[0] > 0.94 or item[1] == "/tf_static"),
        key=lambda item: item[0],
    )
    senders = {"/tf": probe.offer(TF, "/tf"), "/tf_static": probe.offer(TF, "/tf_static", "latched")}
    for frame in range(75):
        while frame >= 15 and links[0][0] < frame / 15:
            _, topic, message = links.pop(0)
            senders[topic](message)
        if frame == 15:
            processes["fusion"].wait_for("Tracking with the rig")
        send(t_pose_landmarks(camera_at(frame / 15), round((epoch + frame / 15) * 1e9)))
        until(lambda frame=frame: len(bodies) > frame, lambda: processes["fusion"].output)
    take = [poses for poses in map(decode_poses, bodies) if poses.people]
    hips = np.array([poses.people[0].position("hips") for poses in take])
    assert np.linalg.norm(np.diff(hips[5:], axis=0), axis=1).max() < 0.12
    placed = [poses.people[0] for poses in take if poses.world != PROVISIONAL_WORLD]
    assert len(placed) > 25 and len({pose.epoch for pose in placed}) == 1
    assert hips[-1] == pytest.approx(HIPS, abs=0.4) and np.ptp(hips[-25:], axis=0).max() < 0.1
    assert processes["fusion"].output.count("Tracking with the rig") == 1
    stop_cleanly(processes)


@pytest.mark.skipif(not find_spec("hri_msgs"), reason="this ros2 has no hri_msgs")
def test_libhri_finds_the_body_and_its_region(host):
    corners = "".join(f"float32 {name}\n" for name in ("xmin", "ymin", "xmax", "ymax", "c"))
    for kind, fields in ((TRACKED, "string[] ids"), (REGION, corners)):
        STORE.register(get_types_from_msg(f"std_msgs/Header header\n{fields}", kind))
    processes, probe = start(host, {"fusion", "humans"})
    tracked, regions = (
        probe.listen(TRACKED, "/humans/bodies/tracked"),
        probe.listen(REGION, "/humans/bodies/p0/roi"),
    )
    send, camera = probe.offer(CLOUD, "/head/landmarks"), camera_at(0)

    def film():
        send(t_pose_landmarks(camera, time.time_ns()))
        return regions and any(message.ids == ["p0"] for message in tracked)

    until(film, lambda: [process.output for process in processes.values()])
    box, pixels = regions[-1], camera.project(JOINTS)
    margin = 0.3 * np.linalg.norm(pixels[11:13].mean(0) - pixels[23:25].mean(0))  # of the trunk's length
    corners = (np.array([pixels.min(0) - margin, pixels.max(0) + margin]) / camera.size).clip(0, 1)
    assert box.header.frame_id == "lens" and box.c == 1
    assert [box.xmin, box.ymin, box.xmax, box.ymax] == pytest.approx(corners.ravel(), abs=0.002)
    until(lambda: not tracked[-1].ids, "the list to be empty once nobody is tracked")
    stop_cleanly(processes)

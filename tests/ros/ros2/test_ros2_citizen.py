"""POSE among ROS's own tools, beside a second rig, and across hosts; wherever `ros2` is on the path."""

import sys
import time
from importlib.util import find_spec

import numpy as np
import pytest

from avatar_viz.demo_scene import demo_rig
from pose_bringup.graphs import DEMO, SINGLE_CAMERA
from pose_core.rig import read_rig
from pose_ros.codecs.cameras import encode_camera_info
from pose_ros.codecs.messages import header, seconds
from pose_ros.codecs.poses import decode_poses
from pose_ros.codecs.transforms import encode_tf
from pose_ros.names import body_id
from tests.ros.nodes.test_fusion_node import HIPS, t_pose_landmarks
from tests.support.ros.graph import CAMERA_INFO, CLOUD, DIAGNOSTICS, POSES, TF, Ros, statuses
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES
from tests.support.ros.workspace import NEEDS_ROS2, end_cleanly, launch, probe_beside, wait_for_people

pytestmark = NEEDS_ROS2
LIGHT = {"viewer": "false", "max_rate": 10, "transport": "compressed"}

LOOK_UP = """
import sys, rclpy, tf2_ros
rclpy.init()
node, buffer = rclpy.create_node("look_up"), tf2_ros.Buffer()
listener = tf2_ros.TransformListener(buffer, node)
while not buffer.can_transform(*sys.argv[1:], rclpy.time.Time()):
    rclpy.spin_once(node, timeout_sec=0.1)
place = buffer.lookup_transform(*sys.argv[1:], rclpy.time.Time()).transform.translation
print(place.x, place.y, place.z)
"""
TWO_RIGS = """
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription
from launch_ros.actions import SetRemap
from launch_ros.substitutions import FindPackageShare

def rig(name, source, *more):
    file = [FindPackageShare("pose_bringup"), "/launch/single_camera.launch.py"]
    arguments = {{"namespace": name, "source": source, "camera": "webcam", **{light}}}
    return GroupAction([*more, IncludeLaunchDescription(file, launch_arguments=arguments.items())])

def generate_launch_description():
    return LaunchDescription([rig("a", "{0}"), rig("b", "{1}", SetRemap("avatar/pose", "/puppet"))])
"""


def ros2(host, *words):
    """What the tool prints, whether or not it succeeds."""
    process = host.start(["ros2", *words])
    process.wait(120)
    return process.output


def last_body(bodies):
    return body_id(next(pose.person for m in reversed(bodies) for pose in decode_poses(m).people))


def test_ros_tools_read_and_steer_it(host, videos):
    launched = launch(host, "dual_camera", source1=videos[0], source2=videos[1], rig=videos[2], **LIGHT)
    probe = probe_beside(host, launched)
    bodies, diagnostics = probe.listen(POSES, "/pose/body"), probe.listen(DIAGNOSTICS, "/diagnostics")
    wait_for_people(bodies, launched)

    def said(name):
        return statuses(diagnostics).get(name, {}).get("message")

    until(lambda: said("/retarget") == said("/humans") == "Resting", lambda: statuses(diagnostics))
    for name in ("/cam01/camera", "/cam01/landmarks", "/fusion", "/fusion: cam04"):
        until(lambda name=name: said(name) == "OK", lambda: statuses(diagnostics))
    assert float(statuses(diagnostics)["/cam01/landmarks"]["confidence"]) > 0.3

    def echo(topic, kind):
        return ros2(host, "topic", "echo", "--once", "--no-daemon", topic, kind)

    assert "/hips" in echo("/avatar/pose", POSES)
    assert "frame_id: world" in echo("/pose/markers", "visualization_msgs/msg/MarkerArray")

    def set_parameter(*words):
        command = "param", "set", "--no-daemon", "--spin-time", "3", *words
        return until(lambda: "parameter" in (output := ros2(host, *command)) and output, words)

    assert "successful" in set_parameter("/cam01/landmarks", "every_frame", "true")
    assert "successful" in set_parameter("/fusion", "height", "2")
    assert (
        "failed" in (refusal := set_parameter("/cam04/landmarks", "model", "enormous")) and "lite" in refusal
    )
    for service in ("/fusion/reset", "/calibrator/recalibrate"):
        assert "success=True" in ros2(host, "service", "call", service, "std_srvs/srv/Trigger")
    until(lambda: "tag" in said("/calibrator"), lambda: statuses(diagnostics))  # these videos show none
    wait_for_people(bodies, launched)
    end_cleanly(launched)


def test_two_rigs_share_a_graph_and_tf2_finds_their_people(host, videos):
    if not find_spec("tf2_ros"):
        pytest.skip("this ros2 has no tf2_ros")
    file = host.folder / "two.launch.py"
    file.write_text(TWO_RIGS.format(*videos, light={name: str(value) for name, value in LIGHT.items()}))
    launched = host.start(["ros2", "launch", file])
    probe = probe_beside(host, launched)
    rigs = {"a": probe.listen(POSES, "/a/avatar/pose"), "b": probe.listen(POSES, "/puppet")}
    for avatars in rigs.values():
        wait_for_people(avatars, launched)
    assert last_body(rigs["a"]) != last_body(rigs["b"]) and "/b/avatar/pose" not in probe.topics()

    def look_up(*frames):
        return np.array(host.run([sys.executable, "-c", LOOK_UP, *frames]).split()[-3:], float)

    tf = probe.listen(TF, "/tf")
    for name, avatars in rigs.items():
        body = last_body(avatars)
        assert 0.15 < np.linalg.norm(look_up(f"l_elbow_{body}", f"l_wrist_{body}")) < 0.35
        assert 1 < look_up(f"{name}/webcam_optical_frame", f"head_{body}")[2] < 8
    parents = {(link.child_frame_id, link.header.frame_id) for m in list(tf) for link in m.transforms}
    assert len(parents) == len(dict(parents)), "a frame has two parents"
    end_cleanly(launched)


@pytest.mark.parametrize(("ahead", "cut"), [(-3, 2), (7200, 25)])  # DDS forgets a peer after 20 s
def test_a_camera_on_a_host_with_a_wrong_clock_outlasts_a_cut_link(host, videos, pytestconfig, ahead, cut):
    with host.neighbour() as other:
        source, library = pytestconfig.rootpath / "tests/support/ros/wrong_clock.c", host.folder / "clock.so"
        host.run(["cc", "-shared", "-fPIC", f"-DAHEAD={ahead}", source, "-o", library])
        other.environment["LD_PRELOAD"] = str(library)
        there = launch(other, "camera_host", source=videos[1], open="landmarks", max_rate=10)
        sources = {"source1": videos[0], "source2": "remote", "cameras": "cam01,cam04", "rig": videos[2]}
        here = launch(host, "dual_camera", **sources, open="fusion", **LIGHT)
        probe = probe_beside(host, here)
        avatars, diagnostics = probe.listen(POSES, "/avatar/pose"), probe.listen(DIAGNOSTICS, "/diagnostics")
        views = probe.listen(CLOUD, "/cam04/landmarks")

        def remote():
            return statuses(diagnostics).get("/fusion: cam04", {})

        def joined():
            until(lambda: "delay_ms" in remote() and views, lambda: (remote(), here.output, there.output))
            assert float(remote()["clock_correction_s"]) == pytest.approx(-ahead, abs=0.05)
            wait_for_people(avatars, here)
            assert seconds(avatars[-1].header) == pytest.approx(seconds(views[-1].header) - ahead, abs=2.5)

        def crossed():
            return int(host.run(["cat", "/proc/net/dev"]).partition("cable:")[2].split()[0]), len(views)

        joined()
        before = crossed()
        until(lambda: len(views) > before[1] + 30, "more landmarks")
        size, count = np.subtract(crossed(), before)
        assert size / count < 20_000, "more than landmarks cross"

        host.run(["ip", "link", "set", "cable", "down"])
        until(lambda: remote()["message"] == "No landmarks", remote)
        time.sleep(cut)
        wait_for_people(avatars, here)
        views.clear()
        host.run(["sh", "-c", "ip link set cable up && ip route add default dev cable"])
        joined()
        assert here.output.count("its stamps are corrected") == 1, here.output
        end_cleanly(there)
        end_cleanly(here)


def test_a_remote_camera_is_calibrated_and_a_service_does_it_again(host):
    with host.neighbour() as other:
        for machine, name, arguments in [(host, "left", {}), (other, "right", {"open": "virtual_camera"})]:
            ros = Ros(machine, sys.executable)
            graph = ros.graph(DEMO, film_rate=4, transport="compressed", **arguments)
            ros.start(graph, {f"{name}/virtual_camera", "gateway"})
        sources = {"source1": "external", "source2": "remote", "cameras": "left,right"}
        launched = launch(host, "calibrate", **sources, open="calibrator")
        launched.wait_for("Calibrated.")
        first = read_rig(host.folder / "rig.toml").cameras[0].position[2]
        probe = probe_beside(host, launched)
        assert "missing.toml" in probe.set_parameters("/calibrator", {"board": "missing.toml"})
        assert probe.set_parameters("/calibrator", {"tag_size": 0.12}) is None
        assert probe.trigger("/calibrator", "recalibrate")
        launched.wait_for("Calibrated.", count=2)
        assert read_rig(host.folder / "rig.toml").cameras[0].position[2] == pytest.approx(
            0.75 * first, rel=0.03
        )
        end_cleanly(launched)


@pytest.mark.parametrize("placed", [False, True])
def test_one_driver_gives_its_lens_or_its_place_and_keeps_its_tree(host, placed):
    ros, camera = Ros(host, sys.executable), demo_rig().cameras[0]
    graph = ros.graph(SINGLE_CAMERA, source="external", camera="left")
    (fusion,), probe = ros.start(graph, {"fusion"}).values(), ros.probe(graph)
    bodies, tf = probe.listen(POSES, "/pose/body"), probe.listen(TF, "/tf")
    parent = header(TYPES, 0, "world" if placed else "mount")
    probe.offer(TF, "/tf_static", "latched")(encode_tf(TYPES, {"lens": camera.world_from_camera}, parent))
    info = encode_camera_info(TYPES, camera.size if placed else camera, header(TYPES, 0, "lens"))
    probe.offer(CAMERA_INFO, "/left/camera_info", "latched")(info)
    send = probe.offer(CLOUD, "/left/landmarks")

    def film():
        send(t_pose_landmarks(camera, time.time_ns()))
        return ("with the rig" if placed else "lens is known") in fusion.output and len(bodies) > 30

    until(film, lambda: fusion.output)
    if placed:
        hips = next(pose for m in reversed(bodies) for pose in decode_poses(m).people).position("hips")
        assert hips == pytest.approx(HIPS, abs=0.4)
    else:
        (link,) = tf[-1].transforms
        assert link.child_frame_id == "mount" and abs(link.transform.translation.z) < 0.1

        send_tf = probe.offer(TF, "/tf", listeners=2)  # the probe itself, and now fusion
        enough = len(bodies) + 25
        until(lambda: film() and len(bodies) > enough, "fusion to have heard its own guess")
        assert "with the rig" not in fusion.output
        send_tf(encode_tf(TYPES, {"mount": np.eye(4)}, header(TYPES, 0, "world")))
        fusion.wait_for("with the rig")

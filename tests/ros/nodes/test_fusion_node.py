"""Fusion, retarget and humans under real rclpy, fed with the landmarks of a T-pose in two cameras."""

import signal
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from avatar_viz.demo_scene import demo_rig
from pose_bringup.graphs import DUAL_CAMERA
from pose_core.landmarks import Landmarks, Sighting
from pose_core.person import BONES, keypoints, person_links
from pose_core.pose import Pose
from pose_ros.codecs.hands import decode_hand
from pose_ros.codecs.joints import JOINT_STATE
from pose_ros.codecs.landmarks import encode_landmarks
from pose_ros.codecs.markers import MARKERS
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import decode_poses
from pose_ros.codecs.rigs import encode_rig
from pose_ros.codecs.transforms import encode_tf
from pose_ros.frame_tree import FrameTree
from pose_ros.names import body_id, first_person
from pose_ros.settings import FrameSettings
from tests.support.hand_sightings import hand_sighting, playing
from tests.support.ros.docs import check_documented
from tests.support.ros.graph import (
    CAMERA_INFO,
    CLOUD,
    DIAGNOSTICS,
    POSES,
    TF,
    nanoseconds,
    statuses,
    stop_cleanly,
)
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES

RIG = demo_rig()
HIPS = (0.4, -0.3, 0.895)
JOINTS = keypoints(
    Pose.t_pose(BONES, np.array([HIPS, *(link.offset for link in person_links()[1 : len(BONES)])]))
)[0]


def t_pose_landmarks(camera, stamp, hands=()):
    sighting = Sighting(0, camera.project(JOINTS), np.ones(33), (JOINTS - HIPS) @ camera.rotation)
    view = Landmarks(camera.name, 0, camera.size, (sighting,), hands)
    stamp = TYPES["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
    return encode_landmarks(TYPES, view, replace(header(TYPES, 0, "lens"), stamp=stamp))


class Rig2:
    """The nodes in a namespace, and the test as their landmark nodes."""

    def __init__(self, ros):
        names = {"cameras": "left,right", "namespace": "rig2", "world_frame": "map", "timeout": 3}
        graph = ros.graph(DUAL_CAMERA, **names)
        self.processes, self.probe = ros.start(graph, {"fusion", "retarget", "humans"}), ros.probe(graph)
        self.bodies, self.avatars = (
            self.probe.listen(POSES, f"/rig2/{t}") for t in ("pose/body", "avatar/pose")
        )
        self.diagnostics = self.probe.listen(DIAGNOSTICS, "/diagnostics")
        self.send = {
            name: self.probe.offer(CLOUD, f"/rig2/{name}/landmarks", "best_effort") for name in RIG.names
        }
        self.clocks = dict.fromkeys(RIG.names, 0)
        self.stamps, self.hands = {time.time_ns()}, {}

    def message(self, camera, stamp):
        return t_pose_landmarks(camera, stamp, self.hands.get(camera.name, ()))

    def film(self, cameras, good, real_time=False):
        """Send frames until an avatar and a body of one of them come back that are `good`.

        They are in slow motion, so that even an emulated node finds both cameras at nearly one moment.
        """
        first = len(self.bodies), len(self.avatars)

        def step():
            stamp = time.time_ns() if real_time else max(self.stamps) + 16_666_667
            self.stamps.add(stamp)
            for camera in cameras:
                self.send[camera.name](self.message(camera, stamp + self.clocks[camera.name]))
            people = [
                pose for message in self.bodies[first[0] :][-1:] for pose in decode_poses(message).people
            ]
            return any(m.joint_names for m in self.avatars[first[1] :]) and any(map(good, people))

        until(step, lambda: [process.output for process in self.processes.values()], seconds=120)


def is_placed(pose):
    return np.linalg.norm(pose.position("hips") - HIPS) < 0.05


@pytest.fixture(scope="module")
def rig2(ros):
    running = Rig2(ros)
    yield running
    stop_cleanly(running.processes)


def test_it_tracks_with_the_first_camera_until_a_rig_comes_on_topics(rig2):
    rig2.film(RIG.cameras, lambda pose: not is_placed(pose))
    infos, tf = encode_rig(TYPES, RIG, 0.0, FrameSettings("gantry"))
    rig2.probe.offer(TF, "/tf_static", "latched", listeners=0)(tf)
    rig2.probe.offer(CAMERA_INFO, "/rig2/left/camera_info", "latched", listeners=0)(infos["left"])
    rig2.probe.offer(CAMERA_INFO, "/rig2/right/camera_info", "reliable")(
        infos["right"]
    )  # once, and not latched
    move_gantry = rig2.probe.offer(TF, "/tf")  # the last link of the chain is not static
    move_gantry(encode_tf(TYPES, {"gantry": np.eye(4)}, header(TYPES, 0, "map")))
    rig2.film(RIG.cameras, is_placed)


def test_stamps_frames_and_ids_reach_the_avatar(rig2):
    rig2.film(RIG.cameras, bool)
    for message in rig2.bodies + rig2.avatars:
        assert message.header.frame_id == "map"
        for pose in decode_poses(message).people:
            assert nanoseconds(message.header) in rig2.stamps
            assert 0 <= pose.person - first_person("/rig2", "rig2/") < 10


def test_a_hand_comes_out_as_joint_states(rig2):
    states = rig2.probe.listen(JOINT_STATE, "/rig2/hand/left/joint_states")
    hand = playing("left", 0.5).with_values(dict(zip("xyz", JOINTS[15], strict=True)))
    rig2.hands = {c.name: (hand_sighting(c, hand, np.random.default_rng(0), 0),) for c in RIG.cameras}
    rig2.film(RIG.cameras, lambda pose: len(states) > 10 and "leftIndexDistal" in pose.bones)
    rig2.hands = {}
    angles = decode_hand(states[-1], "left")
    assert angles["index_pip_flexion"] == pytest.approx(hand.named()["index_pip_flexion"], abs=0.3)
    assert nanoseconds(states[-1].header) in rig2.stamps


def test_a_person_appears_as_rep_155_and_markers(rig2):
    rig2.film(RIG.cameras, is_placed)
    body = body_id(int(rig2.bodies[-1].joint_names[0].partition("/")[0]))
    heard = [
        rig2.probe.listen(TF, "/tf"),
        rig2.probe.listen(JOINT_STATE, f"/humans/bodies/{body}/joint_states"),
        rig2.probe.listen("std_msgs/msg/String", f"/humans/bodies/{body}/urdf", "latched"),
        rig2.probe.listen(MARKERS, "/rig2/pose/markers"),
    ]
    rig2.film(RIG.cameras, lambda _: all(heard))
    tf, joints, urdf, markers = (messages[-1] for messages in heard)
    tree = FrameTree()
    tree.add(tf)
    assert tree.lookup("map", f"body_{body}")[:3, 3] == pytest.approx(HIPS, abs=0.05)
    assert nanoseconds(joints.header) in rig2.stamps
    assert all(f'<joint name="{name}"' in urdf.data for name in joints.name)
    assert {marker.ns for marker in markers.markers} == {"", body}
    check_documented(rig2.probe, "/rig2/humans", RIG.names, "/rig2")


def test_parameters_change_while_it_runs_and_bad_ones_change_nothing(rig2):
    change = partial(rig2.probe.set_parameters, "/rig2/fusion")

    def mirrored():
        return statuses(rig2.diagnostics).get("/rig2/fusion: left", {}).get("mirrored")

    assert change({"mirror": "left", "height": 2}) is None
    until(lambda: mirrored() == "True", "the change to be reported")
    for values, reason in [
        ({"height": 180}, "out of range"),
        ({"height": 0.2}, "in metres"),
        ({"height": "tall"}, "type"),
        ({"timeout": 9, "mirror": "lift"}, "choose from: left, right"),
        ({"world_frame": "odom"}, "read-only"),
    ]:
        assert reason in change(values)
    now = rig2.probe.parameters("/rig2/fusion")
    assert [now[name][0] for name in ("height", "mirror", "timeout")] == [2.0, ["left"], 3.0]
    assert change({"mirror": "", "height": 0}) is None
    assert rig2.probe.trigger("/rig2/fusion", "reset")
    rig2.film(RIG.cameras, lambda pose: is_placed(pose) and mirrored() == "False")


def test_a_camera_whose_stamps_are_hours_off_is_used_and_reported(rig2):
    def corrected(_):
        right = statuses(rig2.diagnostics).get("/rig2/fusion: right", {})
        return abs(float(right.get("clock_correction_s", 0)) + rig2.clocks["right"] / 1e9) < 1

    for offset in (-7200 * 10**9, 0):
        rig2.clocks["right"] = offset
        rig2.film(RIG.cameras, corrected, real_time=True)
        rig2.film(RIG.cameras, is_placed)
    fusion = statuses(rig2.diagnostics)["/rig2/fusion"]
    assert float(fusion["rate_hz"]) > 0 and {"delay_ms", "dropped", "people", "bones_seen"} <= set(fusion)


def test_what_a_busy_node_skips_is_counted(rig2):
    def dropped():
        return statuses(rig2.diagnostics)["/rig2/fusion"]["dropped"]

    until(lambda: "/rig2/fusion" in statuses(rig2.diagnostics), "a report")
    if (before := dropped()) == "unknown":
        pytest.skip("this ros2 does not number its messages")
    rig2.processes["fusion"].send_signal(signal.SIGSTOP)
    for _ in range(30):
        rig2.send["left"](rig2.message(RIG.cameras[0], max(rig2.stamps)))
    rig2.processes["fusion"].send_signal(signal.SIGCONT)
    rig2.film(RIG.cameras, lambda _: int(dropped()) > int(before))


def test_a_stalled_camera_does_not_stop_the_poses(rig2):
    enough = len(rig2.bodies) + 10
    rig2.film(RIG.cameras[:1], lambda _: len(rig2.bodies) > enough)


def test_malformed_messages_are_dropped_with_one_warning(rig2):
    fusion, retarget = rig2.processes["fusion"], rig2.processes["retarget"]
    for _ in range(5):
        rig2.send["left"](replace(rig2.message(RIG.cameras[0], 0), fields=[]))
    fusion.wait_for("Dropped a message on /rig2/left/landmarks. The cloud lacks")

    body = next(message for message in rig2.bodies if message.joint_names)
    send = rig2.probe.offer(POSES, "/rig2/pose/body", listeners=3)
    send(replace(body, joint_names=body.joint_names[:1], transforms=body.transforms[:1], wrench=[]))
    retarget.wait_for("lacks the bones spine")
    rig2.film(RIG.cameras, bool)
    assert fusion.output.count("Dropped") == 1


def test_it_says_nobody_when_all_input_stops_and_then_resumes(rig2):
    rig2.film(RIG.cameras, bool)
    until(lambda: not (rig2.bodies[-1].joint_names or rig2.avatars[-1].joint_names), "an empty pose")
    rig2.film(RIG.cameras, bool)

"""The graphs as plain data. No ROS is needed."""

import subprocess
import sys
from xml.etree.ElementTree import parse

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pose_bringup.graphs import CALIBRATE, CAMERA_HOST, DEMO, DUAL_CAMERA, SINGLE_CAMERA
from pose_bringup.node import Node
from pose_bringup.replay import REPLAY
from pose_bringup.respawn import RespawnPolicy
from pose_bringup.robots import ROBOT
from pose_bringup.world import WORLD
from pose_core.errors import PoseError
from pose_ros.names import first_person, namespace
from pose_ros.settings import BAD_INPUT, coerce
from tests.support.ros.docs import documented_settings


@pytest.fixture
def build(tmp_path):
    return lambda launch, **given: launch.graph(given, {"ROS_HOME": str(tmp_path)})


def by_name(graph):
    return {node.name: node for node in graph.nodes}


def test_each_launch_has_its_nodes(build):
    tracking = {"a/camera", "a/landmarks", "fusion", "humans", "retarget", "viewer"}
    assert set(by_name(build(SINGLE_CAMERA, source="a.mp4"))) == tracking
    two = {"source1": "a.mp4", "source2": "b.mp4"}
    assert set(by_name(build(DUAL_CAMERA, **two))) == tracking | {"b/camera", "b/landmarks", "calibrator"}
    assert set(by_name(build(CALIBRATE, **two))) == {"a/camera", "b/camera", "calibrator"}
    assert "usb/camera" not in by_name(build(SINGLE_CAMERA, source="external", camera="usb"))
    demo = by_name(build(DEMO, viewer="false"))
    assert {"left/virtual_camera", "calibrator"} <= set(demo) and "viewer" not in demo
    assert "rig" not in demo["fusion"].parameters


def test_a_remote_camera_has_its_nodes_on_its_own_host(build):
    here = by_name(build(DUAL_CAMERA, source2="remote", cameras="a,b", open="fusion"))
    assert {name for name in here if "/" in name} == {"a/camera", "a/landmarks"}
    there = build(CAMERA_HOST, camera="b", open="all")
    assert set(by_name(there)) == {"b/camera", "b/landmarks", "gateway"}
    assert "other hosts: b/landmarks. No picture leaves" in there.notice


def test_arguments_reach_their_nodes_typed(build):
    graph = build(DUAL_CAMERA, height="2", mirror="a", cameras="[a, b]", namespace="rig2", world_frame="map")
    nodes = by_name(graph)
    assert nodes["fusion"].parameters == {
        "cameras": ("a", "b"),
        "height": 2.0,
        "mirror": ("a",),
        "world_frame": "map",
        "frame_prefix": "rig2/",
    }
    assert 'source:="0"' in graph.ros_arguments(nodes["a/camera"])
    assert [graph.namespace(nodes[name]) for name in ("a/camera", "fusion")] == ["rig2/a", "rig2"]


@pytest.mark.parametrize("launch", [DEMO, DUAL_CAMERA, CAMERA_HOST, WORLD, ROBOT])
def test_simulated_time_reaches_every_node(build, tmp_path, launch):
    nodes = build(launch, use_sim_time="True", record=str(tmp_path / "take")).nodes
    assert all(node.parameters["use_sim_time"] is True for node in nodes)
    assert not any("use_sim_time" in node.parameters for node in build(launch).nodes)


def test_a_video_shows_only_virtual_cameras_unasked(build):
    def shown(launch, **given):
        return [
            node.parameters.get("show_cameras") for node in build(launch, **given).nodes if node.ends_launch
        ]

    assert shown(DEMO) == shown(ROBOT) == shown(WORLD, source="virtual") == [True]
    assert shown(DUAL_CAMERA) == shown(ROBOT, source="0") == shown(WORLD) == [None]
    assert shown(DEMO, show_cameras="false") == [False] and shown(WORLD, show_cameras="true") == [True]


def test_videos_share_one_start_and_know_of_each_other(build, tmp_path):
    a, b = tmp_path / "a.mp4", tmp_path / "b.mp4"
    a.touch(), b.touch()
    nodes = by_name(build(DUAL_CAMERA, source1=str(a), source2=str(b)))
    assert nodes["a/camera"].parameters["start"] == nodes["b/camera"].parameters["start"]
    assert nodes["a/camera"].parameters["in_step_with"] == (str(b),)


def test_a_password_is_on_no_command_line(build):
    graph = build(DUAL_CAMERA, source1="rtsp://ann:s3cret@127.0.0.1/live?token=s3cret")
    assert (
        "s3cret" not in str([(node.name, graph.ros_arguments(node)) for node in graph.nodes]) + graph.notice
    )
    assert [node.executable for node in graph.nodes if "s3cret" in str(node.environment)] == ["camera"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"height": "tall"}, "give a number"),
        ({"height": "180"}, "from 0 to 2.5"),
        ({"viewer": "maybe"}, "true or false"),
        ({"backend": "onnx"}, "choose one of"),
        ({"cameras": "a"}, "one name for each"),
        ({"cameras": "a-b,a_b"}, "share their topics"),
        ({"source1": "external"}, "camera's name"),
        ({"source2": "remote", "cameras": "a,b"}, "Add open:=fusion"),
        ({"params": "missing.yaml"}, "no parameter file"),
        ({"namespace": "my rig"}, "letters, digits"),
        ({"output": "nowhere/rig.toml"}, "Cannot write the rig"),
        ({"open": "fuzion"}, "Choose from: .*fusion"),
        ({"peers": "lab-pc"}, "Add open:="),
    ],
)
def test_a_bad_argument_is_refused_before_anything_starts(build, arguments, words):
    with pytest.raises(PoseError, match=words):
        build(DUAL_CAMERA, **arguments)


def test_a_misspelt_argument_is_pointed_out():
    (warning,) = DUAL_CAMERA.misspelt(["sources", "rig", "use_sim_time"])
    assert "sources:=" in warning and "source1" in warning


def test_parameters_are_taken_as_people_type_them():
    typed = [(2, 1.0), (0, ""), ("True", False), ([""], ()), ([0, 2], ())]
    assert [coerce("x", *pair) for pair in typed] == [2.0, "0", True, (), ("0", "2")]


@given(st.text(min_size=1).filter(lambda name: "/" not in name))
def test_any_cameras_name_gives_a_name_that_ros_allows(camera):
    name = namespace(camera)
    assert name.isascii() and name.isidentifier() and name[0] != "_" and "__" not in name


def test_rigs_hand_out_ids_far_apart():
    firsts = sorted(first_person(*rig) for rig in [("/", ""), ("/rig1", ""), ("/rig2", ""), ("/", "b/")])
    assert firsts[0] == 0 and len(set(firsts)) == 4 and all(first % 10_000 == 0 for first in firsts)


def test_a_crash_respawns_but_bad_input_and_endless_faults_end_the_launch():
    policy = RespawnPolicy(Node("p", "fusion"))
    assert all(policy.respawn(status, 0) for status in [-9, -11, 143, 0] * 5)
    assert all(policy.respawn(1, minute * 60) for minute in range(10))
    with pytest.raises(PoseError, match="keeps failing"):
        for second in range(5):
            policy.respawn(1, 1000 + second)
    with pytest.raises(PoseError, match="fusion cannot run"):
        policy.respawn(BAD_INPUT, 0)
    camera = RespawnPolicy(Node("p", "camera", sends_images=True))
    assert camera.respawn(-9, 0) and camera.respawn(BAD_INPUT, 1)
    viewer = RespawnPolicy(Node("p", "viewer", ends_launch=True))
    assert viewer.respawn(-9, 0) and not viewer.respawn(0, 0)


def test_graphs_load_in_a_python_that_has_only_its_standard_library(tmp_path, pytestconfig):
    paths = [str(file.parent) for file in pytestconfig.rootpath.glob("src/*/package.xml")]
    code = f"""
import sys
sys.path += {[*paths, str(pytestconfig.rootpath / "launch")]}
from pose_bringup.graphs import DUAL_CAMERA
print(DUAL_CAMERA.graph({{}}, {{"ROS_HOME": {str(tmp_path)!r}}}).notice)
"""
    assert "nothing is open" in subprocess.check_output([sys.executable, "-S", "-c", code], text=True)


def test_bringup_depends_on_every_package_that_it_starts(build, pytestconfig):
    depends = {
        element.text for element in parse(pytestconfig.rootpath / "launch/package.xml").iter("exec_depend")
    }
    assert {node.package for launch in (DEMO, DUAL_CAMERA, WORLD) for node in build(launch).nodes} <= depends


def test_every_launch_argument_is_in_the_docs_with_its_default():
    documented = {(name, default) for name, default, _, takers in documented_settings() if "launch" in takers}
    for launch in (DEMO, SINGLE_CAMERA, DUAL_CAMERA, CALIBRATE, CAMERA_HOST, WORLD, ROBOT, REPLAY):
        assert {(name, default) for name, (default, _) in launch.arguments().items()} <= documented

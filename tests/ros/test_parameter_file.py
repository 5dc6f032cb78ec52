"""Parameter files as people write them."""

from pathlib import Path

import pytest

from pose_bringup.graphs import SINGLE_CAMERA
from pose_bringup.parameter_file import overlooked
from pose_ros.settings import coerce


def warnings(folder, text, **given):
    (folder / "a.yaml").write_text(text)
    arguments = {"params": str(folder / "a.yaml"), "source": "external", "camera": "desk", **given}
    graph = SINGLE_CAMERA.graph(arguments, {"ROS_HOME": str(folder)})
    return " ".join(overlooked(graph, SINGLE_CAMERA.arguments()))


@pytest.mark.parametrize("heading", ["/**", "/**/fusion", "fusion", "/rig2/fusion", "/lidar_driver"])
def test_a_right_file_and_other_nodes_lines_draw_no_warning(tmp_path, heading):
    text = f"{heading}:\n  ros__parameters: {{height: 1.8, cameras: [desk], use_sim_time: true, baud: 9600}}"
    assert warnings(tmp_path, text) == ""


@pytest.mark.parametrize(
    ("text", "namespace", "advice"),
    [
        ("fusion: {ros__parameters: {heigth: 1.8}}", "", "Did you mean height?"),
        ("desk: {landmarks: {ros__parameters: {Hands: true}}}", "", "Did you mean hands?"),
        ("landmarks: {ros__parameters: {hands: true}}", "", "Did you mean /**/landmarks?"),
        ("/**/landmark: {ros__parameters: {hands: true}}", "", "Did you mean /**/landmarks?"),
        ("fusion: {ros__parameters: {height: 1.8}}", "rig2", "Did you mean /**/fusion?"),
    ],
)
def test_what_ros_would_pass_over_is_pointed_out(tmp_path, text, namespace, advice):
    assert warnings(tmp_path, text, namespace=namespace).endswith(advice)


def test_a_path_may_start_at_home():
    assert coerce("rig", "~/rig.toml", "") == str(Path.home() / "rig.toml")
    assert coerce("intrinsics", ["~/a.yaml", "~b"], ()) == (str(Path.home() / "a.yaml"), "~b")

"""Parameter files as people write them."""

from pathlib import Path

import pytest

from pose_bringup.graphs import SINGLE_CAMERA
from pose_bringup.parameter_file import find_mistakes
from pose_bringup.robots import ROBOT
from pose_ros.settings import coerce


def warnings(folder, text, **given):
    (folder / "a.yaml").write_text(text)
    arguments = {"params": str(folder / "a.yaml"), "source": "external", "camera": "desk", **given}
    graph = SINGLE_CAMERA.graph(arguments, {"ROS_HOME": str(folder)})
    defaults = {name: default for name, (default, _) in SINGLE_CAMERA.arguments().items()}
    return " ".join(find_mistakes(graph, defaults | arguments, typed=given))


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
        ("/**: {ros__parameters: {source: 2}}", "", "as source:=."),
        ("/**: {ros__parameters: {vmc: '127.0.0.1:39539'}}", "", "as vmc:=."),
        ("/**/fusion: {ros__parameters: {frame_prefix: a/}}", "rig2", "as frame_prefix:=."),
    ],
)
def test_what_ros_would_pass_over_is_pointed_out(tmp_path, text, namespace, advice):
    assert warnings(tmp_path, text, namespace=namespace).endswith(advice)


def test_a_tab_and_a_parameter_that_is_given_twice_are_named(tmp_path):
    assert "indent with spaces" in warnings(tmp_path, "fusion:\n\tros__parameters: {height: 1.8}")
    assert "height is given twice" in warnings(tmp_path, "fusion: {ros__parameters: {height: 1, height: 2}}")


def test_a_value_that_the_user_overrides_or_that_changes_nothing_draws_no_warning(tmp_path):
    assert warnings(tmp_path, "/**: {ros__parameters: {height: 1.8, viewer: True}}", height="1.6") == ""


def test_an_argument_that_is_typed_counts_even_if_it_is_the_default(tmp_path):
    def hands(launch, typed, **given):
        nodes = launch.graph(given, {"ROS_HOME": str(tmp_path)}, typed).nodes
        return next(node for node in nodes if node.executable == "landmarks").parameters.get("hands")

    assert hands(SINGLE_CAMERA, (), hands="false") is None
    assert hands(SINGLE_CAMERA, ("hands",), hands="false") is False
    assert hands(ROBOT, ("hands",), hands="auto", robot="shadow") is True


def test_a_path_may_start_at_home():
    assert coerce("rig", "~/rig.toml", "") == str(Path.home() / "rig.toml")
    assert coerce("intrinsics", ["~/a.yaml", "~b"], ()) == (str(Path.home() / "a.yaml"), "~b")

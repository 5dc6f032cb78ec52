"""Maps and URDFs as users write them."""

from pathlib import Path

import numpy as np
import pytest

from pose_core.errors import PoseError
from robot_teleop.description.maps import read_map
from tests.support.robot.robots import Session, make_robot, place, with_hand

ARM = Path(read_map("demo_arm").urdf).read_text()
LIMIT = '<limit lower="-2.9" upper="2.9" velocity="4" effort="20"/>'
BAR = '<cylinder radius="0.028" length="0.26"/>'


@pytest.fixture
def build(tmp_path):
    def build(lines="tip: tool", urdf=ARM):
        (tmp_path / "arm.urdf").write_text(urdf, encoding="utf-8")
        (tmp_path / "map.yaml").write_text(f"{lines}\nurdf: arm.urdf\n", encoding="utf-8")
        return make_robot(tmp_path / "map.yaml")

    return build


@pytest.mark.parametrize(
    "lines, message",
    [
        ("tip: Tools", "no link 'Tools'. Did you mean tool"),
        ("tip: zzzz", "It has: base, turret"),
        ("tip: base", "No joint moves the tip"),
        ("tip: tool\nradius: {forarm: 0.1}", "Did you mean forearm"),
        ("tip: tool\nhome: {elbw: 1}", "Did you mean elbow"),
        ("tip: tool\nhome: {elbow: 90}", "in metres and radians"),
        ("tip: tool\nhome: {elbow: 3}", "Keep it from 0.05 to 2.6"),
        ("tip: tool\ngripper: {right_finger: [-0.03, 0]}", "Did you mean left_finger"),
        ("tip: tool\nworkspce: {x: [0, 1]}", "Did you mean workspace"),
        ("tip: tool\nworkspace: {x: [1, 0]}", "Put the lower first"),
        ("tip: tool\nworkspace: {x: [0,1, 0,6]}", "two different numbers"),
        ("tip: tool\nclearance: 20", "from 0 to 0.5"),
        ("tip: tool\ntable:", "table is ''; give a number"),
        ("tip: tool\ntable: nan", "table is nan; give a number"),
        ("tip: tool\ntable: 0.1\ntable: 0", "table is given twice"),
        ("tip: tool\nside: rigth", "side is 'rigth'; choose one of: left, right"),
        ("tip: [tool", "Cannot read the robot map"),
        ("table: 0", "exactly one of tip"),
        ("body: {hips: base, left_arm: [turret, forearm]}", "a list of 3 links"),
        ("body: {hips: base, leftarm: [a, b, c]}", "Did you mean left_arm"),
        ("hand: {palm: palm}", "at least palm, index and middle"),
    ],
)
def test_a_bad_map_says_what_to_mend(build, lines, message):
    with pytest.raises(PoseError, match=message):
        build(lines)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("</robot>", "", "is not XML"),
        ('name="demo_arm">', 'xmlns:xacro="http://ros.org/wiki/xacro"><xacro:arm/>', "Expand them first"),
        ('"revolute"', '"revolte"', "Did you mean revolute"),
        (LIMIT, "", "turn needs a <limit>"),
        ('velocity="4"', 'velocity="fast"', "velocity='fast'"),
        ('xyz="0 0 0.06"', 'xyz="0 0 six"', "cannot be loaded"),
        ('<link name="tool"/>', '<link name="tool"/><link name="loose"/>', "roots are: base, loose"),
        ('<child link="tool"/>', '<child link="tol"/>', "Did you mean tool"),
        ('mimic joint="left_finger"', 'mimic joint="right_finger"', "mimic each other"),
        ('multiplier="-1"', 'offset="1"', "keeps its mimics within"),
    ],
)
def test_a_bad_urdf_says_what_to_mend(build, old, new, message):
    with pytest.raises(PoseError, match=message):
        build(urdf=ARM.replace(old, new))


@pytest.mark.parametrize("name", ["xarm", "~no such user.yaml"])
def test_an_unknown_robot_lists_the_ready_ones(name):
    with pytest.raises(PoseError, match="allegro, demo_arm, g1, shadow, xarm7"):
        read_map(name)


def test_a_map_from_windows_with_exponents(build, tmp_path):
    build("\ufefftip: tool\r\nclearance: 5e-3\r\ntable: none\r")
    robot_map = read_map(str(tmp_path / "map.yaml"))
    assert (robot_map.tip, robot_map.clearance, robot_map.table) == ("tool", 0.005, None)


def test_a_heading_whose_lines_are_commented_out_is_empty(tmp_path):
    (tmp_path / "map.yaml").write_text("tip: tool\nhome:\n  # elbow: 1.5\n")
    assert read_map(str(tmp_path / "map.yaml")).home == {}


def test_a_mimic_moves_its_link_and_narrows_its_leader(build):
    robot = build(urdf=ARM.replace('multiplier="-1"', 'multiplier="-2" offset="-0.005"'))
    model, finger = robot.model, robot.model.names.index("left_finger")
    assert (model.upper[finger], model.speed[finger]) == pytest.approx((0.015, 0.2))
    positions = model.positions(model.coordinates({"left_finger": 0.01}, "home"))
    assert positions[-1] == pytest.approx(-0.025)
    assert place(robot, positions, "right_jaw")[0][1] == pytest.approx(-0.029)


def test_a_bare_urdf_with_a_world_link_and_an_endless_joint_works(build):
    joints = ARM[ARM.index("<joint") :].replace(LIMIT, "").replace('"revolute"', '"continuous"', 1)
    links = "".join(f'<link name="{name}"/>' for name in build().model.links)
    links += '<link name="world"/>'
    mount = '<joint name="a" type="floating"><parent link="world"/><child link="base"/></joint>'
    robot = build("tip: tool\nhome: {elbow: 1.6, wrist_bend: 1}", f"<robot>{links}{mount}{joints}")
    positions = Session(robot).play(with_hand((0, 0.1, -2)), 6)
    tips = np.array([place(robot, x, "tool")[0] for x in positions])
    assert np.abs(np.diff(positions[:, 0])).max() * 30 == pytest.approx(0.25)
    assert 0.015 < tips[:, 2].min() < 0.08, "capsules keep it off the table"


@pytest.mark.parametrize(
    "address, found",
    [("bar.obj", True), ("package://arm/bar.obj", True), ("gone.stl", False), ("bad.stl", False)],
)
def test_a_mesh_is_used_where_it_is_found(build, tmp_path, address, found):
    corners = "".join(f"v {x} {y} {z}\n" for x in (-20, 20) for y in (-20, 20) for z in (-130, 130))
    faces = "".join(f"f {' '.join(face)}\n" for face in ("1243", "5786", "1562", "3487", "1375", "2684"))
    (tmp_path / "arm").mkdir()
    (tmp_path / "bad.stl").write_text("no mesh")
    (tmp_path / address.removeprefix("package://")).with_name("bar.obj").write_text(corners + faces)
    model = build(urdf=ARM.replace(BAR, f'<mesh filename="{address}" scale="1e-3 1e-3 1e-3"/>')).model
    (shape,) = model.spec.bodies[model.links.index("upper_arm") + 1].geoms
    assert shape.type.name == ("mjGEOM_MESH" if found else "mjGEOM_CAPSULE")
    assert 0.13 < model.kinematics.model.geom_rbound[shape.id] < 0.18

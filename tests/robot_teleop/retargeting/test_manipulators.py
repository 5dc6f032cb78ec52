"""Hands from bare maps, two arms, an arm with a hand, and what a robot says when it is held."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hand_studio.gestures import GESTURES
from pose_core.errors import PoseError
from robot_teleop.description.maps import read_map
from robot_teleop.retargeting.model_operator import pinching, posed
from tests.support.robot.robots import Session, make_robot, place, with_hand

ARM = Path(read_map("demo_arm").urdf).read_text()
PARTS = ARM[ARM.index("<link") : ARM.index("</robot>")]
HOME = {"shoulder": 0.1, "elbow": 1.65, "wrist_bend": 1.0}
HAND = "hand: {palm: palm, thumb: thumb2, index: index2, middle: middle2}"


def joint(name, parent, xyz, axis=None):
    kind, limit = (
        ("revolute", f'<axis xyz="{axis}"/><limit lower="-0.1" upper="1.7" velocity="5"/>')
        if axis
        else ("fixed", "")
    )
    ends = f'<parent link="{parent}"/><child link="{name}"/><origin xyz="{xyz}"/>'
    return f'<joint name="{name}_joint" type="{kind}">{ends}{limit}</joint>'


def fingers():
    """Three of two joints each, with no shapes and no frames at their tips. The thumb faces the index."""
    text = ""
    for name, base, axis in (
        ("thumb", "-0.04 0 0.03", "0 1 0"),
        ("index", "0.04 0 0.03", "0 -1 0"),
        ("middle", "0.04 0.03 0.03", "0 -1 0"),
    ):
        text += f'<link name="{name}1"/><link name="{name}2"/>'
        text += joint(f"{name}1", "palm", base, axis) + joint(f"{name}2", f"{name}1", "0 0 0.045", axis)
    return text


def build(folder, parts, lines, **settings):
    (folder / "robot.urdf").write_text(f"<robot>{parts}</robot>")
    (folder / "map.yaml").write_text(f"urdf: robot.urdf\n{lines}")
    return make_robot(folder / "map.yaml", **settings)


def shifted(pose, **shifts):
    translations = pose.translations.copy()
    for side, shift in shifts.items():
        translations[pose.bones.index(f"{side}Hand")] += shift
    return replace(pose, translations=translations)


def travel(robot, positions, link):
    return place(robot, positions, link)[0] - place(robot, robot.model.positions(robot.model.home), link)[0]


def gap(robot, positions, *links):
    return np.linalg.norm(np.subtract(*(place(robot, positions, link)[0] for link in links)))


@pytest.mark.parametrize("mirrored", [False, True])
def test_each_of_two_arms_follows_its_own_hand(tmp_path, mirrored):
    parts, lines = '<link name="desk"/>', ""
    for side, y in (("left", 0.3), ("right", -0.3)):
        parts += re.sub(r'( (?:name|link|joint)=")', rf"\1{side}_", PARTS) + joint(
            f"{side}_base", "desk", f"0 {y} 0"
        )
        lines += f"{side}: {{tip: {side}_tool, gripper: {{{side}_left_finger: [0.035, 0]}}}}\n"
    home = {f"{side}_{name}": angle for side in ("left", "right") for name, angle in HOME.items()}
    robot = build(tmp_path, parts, f"{lines}home: {home}", mirror_motion=mirrored)
    pinch = posed({f"left_{name}": angle for name, angle in pinching("index").items()})
    positions = Session(robot, posed({})).play(shifted(pinch, left=(0, 0, 0.05), right=(0.05, 0, 0)), 1.5)[-1]
    first, second = ("right", "left") if mirrored else ("left", "right")
    assert travel(robot, positions, f"{first}_tool") == pytest.approx([0, 0, 0.05], abs=0.001)
    assert travel(robot, positions, f"{second}_tool") == pytest.approx([0.05, 0, 0], abs=0.001)
    jaws = [positions[robot.model.joints.index(f"{side}_left_finger")] for side in (first, second)]
    assert jaws == pytest.approx([0, 0.035], abs=1e-3)


def test_an_arm_carries_a_hand_that_pinches_as_it_goes(tmp_path):
    arm = re.sub(r'<(link|joint) name="(left|right)_.*?</\1>', "", PARTS, flags=re.DOTALL)
    robot = build(tmp_path, arm + fingers(), f"tip: palm\n{HAND}\nhome: {HOME}")
    session, tips = Session(robot, posed({})), ("thumb2's tip", "index2's tip")
    assert gap(robot, session.play(posed({}), 1)[-1], *tips) > 0.06
    positions = session.play(shifted(posed(pinching("index")), right=(0, 0.08, 0.03)), 1.5)[-1]
    assert travel(robot, positions, "palm") == pytest.approx([0, 0.08, 0.03], abs=0.001)
    assert gap(robot, positions, *tips) < 0.005


@pytest.mark.parametrize("name", ["leap", "shadow", "allegro"])
def test_a_map_of_only_links_moves_every_finger_and_pinches_within_a_second(shared, tmp_path, name):
    folder = shared / f"data/urdf/{name}_hand"
    parts = read_map(str(folder / "map.yaml") if name == "leap" else name).hand
    (tmp_path / "map.yaml").write_text(f"urdf: {folder / name}_hand_right.urdf\nhand: {parts}")
    session = Session(robot := make_robot(tmp_path / "map.yaml"), posed({}))
    for finger in [finger for finger in parts if finger not in ("palm", "thumb")]:
        flat, tips = session.play(posed({}), 1)[-1], (parts["thumb"][-1], parts[finger][-1])
        positions = session.play(posed(pinching(finger)), 1)[-1]
        assert gap(robot, flat, *tips) > 0.09 and gap(robot, positions, *tips) < 0.01
        assert np.linalg.norm(travel(robot, positions, tips[1])) > 0.05


@pytest.mark.parametrize(
    "changes, shift, words",
    [
        ({"workspace": {"y": [-0.3, 0.0]}}, (0, 0.1, 0), "the workspace's bound y = 0 for tool"),
        ({"table": 0.2}, (0, 0, -0.15), r"the table at z = 0.2 for \w+_jaw"),
        (
            {"home": {}},
            (0, 0, 0.1),
            "the lower limit 0.05 of joint elbow, between upper_arm and elbow_housing",
        ),
    ],
)
def test_a_held_arm_names_the_limit_and_the_links(changes, shift, words):
    session = Session(robot := make_robot(changes=changes))
    session.play(with_hand(shift), 1.5)
    assert re.search(f"tip tool is held by {words}", robot.blocked)
    session.play(with_hand(), 1)
    assert not robot.blocked


def test_an_arm_that_is_only_slow_says_nothing():
    session = Session(robot := make_robot(speed=0.02))
    assert np.linalg.norm(travel(robot, session.play(with_hand((0, 0.2, 0)), 1.1)[-1], "tool")) < 0.05
    assert not robot.blocked


@pytest.mark.parametrize(
    "lines, message",
    [
        ("tip: tool\nleft: {tip: palm}", "Move tip, gripper and hand under them"),
        ("left: {tip: tool}\nright: {tip: tool}", "No joint moves the tip tool alone"),
        ("left: {tipp: tool}", "Did you mean tip"),
        ("left: {gripper: {left_finger: [0.03, 0]}}", "a gripper but no arm"),
        ("hand: {palm: palm, index: left_jaw, middle: tool}", "between the palm and the tip of middle"),
    ],
)
def test_a_bad_map_says_what_to_mend(tmp_path, lines, message):
    with pytest.raises(PoseError, match=message):
        build(tmp_path, PARTS, lines)


def test_a_finger_comes_out_from_under_the_thumb(shared, tmp_path):
    parts, urdf = read_map("shadow").hand, shared / "data/urdf/shadow_hand/shadow_hand_right.urdf"
    (tmp_path / "map.yaml").write_text(json.dumps({"urdf": str(urdf), "hand": parts}))
    robot, last = make_robot(tmp_path / "map.yaml"), posed({})
    session = Session(robot, last)
    rest, closed = ({k: np.degrees(a) for k, a in GESTURES[name].items()} for name in ("rest", "call me"))
    for angles in (rest | pinching("index"), closed, rest | pinching("index")):
        start, last = last, posed(angles)
        positions = session.play(lambda t, a=start, b=last: a.towards(b, min(t / 0.27, 1)), 1.5)[-1]
    assert gap(robot, positions, parts["thumb"][-1], parts["index"][-1]) < 0.01

"""From movements to each person's axes and buttons, through the bindings."""

import re
from dataclasses import replace

import pytest

from avatar_viz.motion import Motion
from avatar_viz.score import AT_EASE, Score
from avatar_world.controls.bindings import DEFAULT, read_bindings
from avatar_world.controls.controller import Controller
from avatar_world.controls.movements import MOVEMENTS
from avatar_world.controls.routines import add
from avatar_world.controls.settings import ControllerSettings
from pose_core.errors import PoseError
from tests.support.world.controls import RATE, doing, legless, placed, rest, stamped


def controls_of(*people, **settings):
    frames = list(map(Controller(ControllerSettings(**settings)), stamped(*people)))
    return [[frame.of(person) for frame in frames] for person in range(len(people))]


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "bindings.yaml").write_bytes(text.encode())
        return str(tmp_path / "bindings.yaml")

    return write


def test_a_brisker_jog_walks_faster_and_standing_stops():
    slow, brisk = (controls_of(doing("jog", 8, pace=pace))[0] for pace in (0.75, 1.25))
    assert 0.5 < max(each.walk for each in slow) < 0.8 and max(each.walk for each in brisk) > 0.95
    assert slow[-1].walk == brisk[-1].walk == 0


def test_a_further_lean_turns_faster_and_to_its_own_side():
    little, left, right = controls_of(doing("lean", size=0.7), doing("lean"), doing("lean", side="right"))
    assert 0 < max(each.turn for each in little) < max(each.turn for each in left) <= 1
    assert min(each.turn for each in right) < -0.5 and right[-1].turn == 0


@pytest.mark.parametrize("name, seen", [("jog", lambda pose: pose), ("pump", legless)])
def test_one_can_steer_while_walking(name, seen):
    score = Score(AT_EASE)
    end = add(score, name, 0, count=12)
    score.move(2, 2.5, {"hips_roll": 4, "spine_bend": 22})
    motion = Motion(rest(), score, end, {})
    (controls,) = controls_of([seen(motion.pose_at(frame / RATE)) for frame in range(4 * RATE)])
    assert all(each.walk > 0.7 and each.turn < -0.5 for each in controls[3 * RATE :])


def test_each_person_has_controls_of_their_own():
    beside = [placed(legless(pose), at=(0, 1.5, 0)) for pose in doing("press", 2)]
    boxer, sitter = controls_of(doing("punch", 4), beside)
    assert [button for each in boxer for button in each.pressed] == ["punch"] * 4
    assert [button for each in sitter for button in each.pressed] == ["jump"] * 2
    assert sitter[-1].waist_up and not boxer[-1].waist_up


def test_the_stance_follows_the_legs_but_not_a_moment_without_them():
    standing = doing("jog")[0]
    (controls,) = controls_of([standing] + [legless(standing)] * 5 + [standing] + [legless(standing)] * RATE)
    assert not any(each.waist_up for each in controls[:20]) and controls[-1].waist_up


@pytest.mark.parametrize("change", [legless, lambda pose: placed(pose, at=(0, 0.6, 0)), lambda pose: None])
def test_walking_ends_at_once_when_the_legs_are_guessed_or_the_person_leaps_or_goes(change):
    poses = doing("jog", 8)
    (controls,) = controls_of([*poses[:80], *map(change, poses[80:90])])
    assert controls[79].walk > 0 and not any(each.walk for each in controls[80:])


def test_a_take_that_starts_again_is_counted_again():
    frames = map(Controller(ControllerSettings()), stamped(doing("jump")) * 2)
    assert [button for frame in frames for button in frame.of(0).pressed] == ["jump", "jump"]


def test_a_users_bindings_replace_only_what_they_name(write):
    path = write("\ufeffforward:\r\nbackward: Jog\r\nbuttons:\r\n  fire: punch_right\r\n  unused:\r\n")
    assert max(each.walk for each in controls_of(doing("jog", 8), bindings=path)[0]) == 0
    assert min(each.walk for each in controls_of(doing("jog", 8), bindings=path)[0]) < -0.5
    assert [b for each in controls_of(doing("punch", 4), bindings=path)[0] for b in each.pressed] == [
        "fire"
    ] * 2
    assert read_bindings(path).left == {"lean_left"} and list(read_bindings(path).buttons) == [
        "fire",
        "unused",
    ]
    assert read_bindings(write("speed: 1")) == replace(read_bindings(), speed=1)


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "must be a table of keys and values"),
        ("foward: jog", "Did you mean forward"),
        ("forward: jogg", "Did you mean jog"),
        ("forward: squat_left", "no movement 'squat_left'"),
        ("left: {lean: 1}", "a movement, or a list"),
        ("buttons: [jump]", "a table"),
        ("buttons: {a: jump, a: squat}", "given twice"),
        ("buttons:\n" + "".join(f"  b{i}: jump\n" for i in range(33)), "at most 32"),
        ("speed: 30", "from 0 to 5 metres a second"),
        ("speed: 0,5", "a number"),
        ("turn_speed: nan", "a number"),
    ],
)
def test_bad_bindings_are_refused_with_the_cause(write, text, message):
    with pytest.raises(PoseError, match=message) as error:
        read_bindings(write(text))
    assert "bindings.yaml" in str(error.value)


def test_the_manual_has_every_movement_and_the_true_bindings(pytestconfig):
    page = (pytestconfig.rootpath / "docs/world.md").read_text(encoding="utf-8")
    assert all(f"| `{movement.name}` |" in page for movement in MOVEMENTS)
    assert re.search("```yaml\n(.*?)```", page, re.S)[1] == DEFAULT.read_text(encoding="utf-8")

"""Scripted performers play the fitness game, well and badly."""

import re
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pytest

from avatar_world.controls.measures import Measures
from avatar_world.controls.routines import ROUTINES
from avatar_world.fitness import courses
from avatar_world.fitness.framing import advice, seen_bones
from avatar_world.fitness.repetition_scorer import RepetitionScorer
from tests.support.world.fitness import FAULTS, LEGS, RATE, Player, doing, hands_up, hiding, standing

DOC = (Path(__file__).parents[3] / "docs/world.md").read_text("utf-8")
WHOLE_BODY = {"squat": 2, "jumping_jack": 2, "knee_lift": 4, "punch": 4}
WAIST_UP = {"flap": 2, "lean": 4, "press": 2, "punch": 4}
COURSES = [("left", WHOLE_BODY, ()), ("right", WAIST_UP, LEGS), ("right", WAIST_UP, ())]


def tallied(exercise, poses):
    """The tally, and the hints that it gave."""
    tally, hints = RepetitionScorer(exercise, 9), set()
    for pose in poses:
        tally.add(Measures.of(pose), 1 / RATE)
        hints.add(tally.hint)
    return tally, hints - {""}


def phases(player):
    return [phase for phase, _ in groupby(screen.phase for screen in player.screens)]


@pytest.mark.parametrize(("hand", "course", "hidden"), COURSES)
def test_good_form_earns_three_stars_and_no_hint(hand, course, hidden):
    player = Player(hidden=hidden)
    player.start(hand)
    for name, count in course.items():
        summary = player.exercise(doing(name, count))
    assert [(result.count, result.clean) for result in summary.results] == [(n, n) for n in course.values()]
    assert (summary.stars, summary.score, summary.message) == (3, 2 * 210 + 2 * 460, "Perfect form")
    assert not player.hints
    assert not player.choose("right").playing
    assert phases(player) == ["closed", "menu", "framing", *["ready", "exercise"] * 4, "summary", "closed"]


@pytest.mark.parametrize(("hand", "course", "hidden"), COURSES[:2])
def test_a_sloppy_course_gets_its_hints_and_fewer_points(hand, course, hidden):
    player, given = Player(hidden=hidden), set()
    player.start(hand)
    for name in course:
        hint, fault = next((hint, fault) for hint, (e, fault) in FAULTS.items() if e.movement.name == name)
        summary = player.exercise(doing(name, 4, **fault))
        given.add(hint)
        assert player.hints == given
    assert {result.tip for result in summary.results} == given
    assert summary.stars <= 1 and summary.score <= 50 * sum(course.values()) and summary.tone == "hint"
    assert player.choose("left").phase == "menu"


@pytest.mark.parametrize("hint", FAULTS)
def test_a_fault_gets_its_own_hint_and_no_other(hint):
    exercise, fault = FAULTS[hint]
    tally, hints = tallied(exercise, doing(exercise.movement.name, 4, **fault))
    assert hints == {hint} and tally.result().clean == 0 and tally.points == 50 * tally.count


@pytest.mark.parametrize("exercise", dict.fromkeys(e for e, _ in FAULTS.values()), ids=lambda e: e.title)
@pytest.mark.parametrize(("pace", "size", "body"), [(0.7, 0.9, 0.7), (1.4, 1.1, 1.15)])
def test_good_form_at_another_pace_and_size_gets_no_hint(exercise, pace, size, body):
    poses = [
        replace(p, translations=body * p.translations) for p in doing(exercise.movement.name, 2, pace, size)
    ]
    tally, hints = tallied(exercise, poses)
    assert (tally.count, hints) == (2, set())


def test_hands_that_leave_the_top_of_the_picture_get_no_hint():
    poses = [hiding([p], "Hand")[0] if p.position("leftHand")[2] > 1.6 else p for p in doing("press", 2)]
    tally, hints = tallied(courses.PRESSES, poses)
    assert (tally.count, hints) == (2, set())


def test_other_movements_are_not_counted_and_the_course_moves_on():
    player = Player()
    player.start("left")
    assert player.do(doing("jumping_jack", 2) + doing("knee_lift", 4) + doing("punch", 4)).count == 0
    assert player.wait_for("ready").title == "Jumping jacks" and not player.hints
    assert player.screens[-2].message == "Moving on in 1"


def test_it_pauses_while_the_player_is_away_and_keeps_the_count():
    player, squat = Player(), doing("squat")
    player.start("left")
    player.do(squat + squat[: len(squat) // 2])
    assert player.do([None] * 60 * RATE).title == "Paused"
    assert player.do(hiding(squat, *LEGS)).message == "Step back until your feet show"
    assert not player.screen.choices
    assert (player.wait_for("exercise").title, player.screen.count) == ("Squats", 1)
    assert player.do([replace(pose, person=7) for pose in squat]).count == 2
    assert not player.do([None] * 121 * RATE).playing


def test_a_moment_out_of_view_or_a_hidden_arm_does_not_pause():
    player = Player()
    player.start("left")
    player.do([None] * 3 + standing(1) + hiding(doing("squat"), "leftUpperArm", "leftFoot"))
    assert phases(player)[-2:] == ["ready", "exercise"] and phases(player).count("framing") == 1
    assert player.screen.count == 1


def test_with_no_feet_in_view_it_waits_and_offers_the_waist_up_course():
    player = Player(hidden=LEGS)
    player.do(hands_up(1.3))
    player.choose("left")
    screen = player.do(standing(5))
    assert (screen.phase, screen.message) == ("framing", "Step back until your feet show")
    assert "head" in screen.seen and "leftFoot" not in screen.seen
    player.choose("right")
    assert player.wait_for("exercise").title == "Arm raises"


@pytest.mark.parametrize(
    ("hidden", "needs_legs", "words"),
    [
        (("head",), True, "Tilt the camera up"),
        (("head", "Foot"), True, "Step back"),
        (("leftFoot",), True, "in the middle"),
        (("Arm", *LEGS), False, "elbows"),
        (("",), False, "Step into"),
    ],
)
def test_it_says_how_to_stand(hidden, needs_legs, words):
    assert words in advice(seen_bones(hiding(standing(1), *hidden)[0]), needs_legs, both_sides=True)


def test_only_a_held_gesture_opens_the_game_and_one_hold_does_one_thing():
    player = Player()
    player.do(doing("jumping_jack", 2) + doing("press", 2) + doing("raise_hand", side="left"))
    assert phases(player) == ["closed"]
    player.do(hands_up(6) + standing(1))
    assert phases(player) == ["closed", "menu"]
    player.do(hands_up(6))
    assert phases(player) == ["closed", "menu", "closed"]


def test_leaving_a_course_shows_what_was_done():
    player = Player()
    player.start("left")
    summary = player.do(doing("squat") + hands_up(2.2))
    assert (summary.phase, summary.score, summary.stars) == ("summary", 100, 1)
    assert [result.count for result in summary.results] == [1, 0, 0, 0]
    assert not player.do(standing(0.5) + hands_up(2.2)).playing


def test_a_clock_that_jumps_skips_nothing():
    player = Player()
    player.start("left")
    for seconds in (3600, -7200):
        player.show(standing(1)[0], seconds)
    assert (player.do(doing("squat")).title, player.screen.count) == ("Squats", 1)


def test_the_documented_exercise_is_played(monkeypatch):
    monkeypatch.setitem(ROUTINES, "side_kick", None)
    monkeypatch.setitem(vars(courses.WHOLE_BODY), "exercises", [])
    for code in re.findall(r"```python\n(.*?)```", DOC, re.DOTALL):
        exec(code, {})
    player = Player()
    assert player.start("left").title == "Side kicks"
    summary = player.exercise(doing("side_kick", 2) + doing("side_kick", 2, size=1.9))
    assert [(r.count, r.clean, r.tip) for r in summary.results] == [(4, 2, "Keep your leg straight")]


def test_the_documented_hints_are_the_real_ones_and_each_is_tested():
    for exercise in courses.WHOLE_BODY.exercises + courses.WAIST_UP.exercises:
        hints = [hint.text for hint in exercise.hints]
        assert f"| {exercise.title} | {'; '.join(hints)} |" in DOC and FAULTS.keys() >= set(hints)

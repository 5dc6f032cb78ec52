"""An arm is teleoperated: by the hand's motion since enabling, and a pinch."""

from dataclasses import replace

import numpy as np
import pytest

from pose_core.geometry import quaternions
from tests.support.robot.robots import (
    FLAT,
    PINCHING,
    RATE,
    Session,
    degrees_between,
    guessing,
    make_robot,
    place,
    t_pose,
    with_fingers,
    with_hand,
)

SHIFT = np.array([0.04, 0.05, 0.03])


def turned(vector):
    return quaternions.to_matrix(quaternions.from_vector(np.array(vector, float)))


def moved(robot, positions, link="tool"):
    """The tip's shift and turn from home."""
    (start, facing), (end, turn) = (
        place(robot, x, link) for x in (robot.model.positions(robot.model.home), positions)
    )
    return end - start, turn @ facing.T


@pytest.mark.parametrize("name, tip", [("demo_arm", "tool"), ("xarm7", "link_eef")])
def test_the_tip_follows_a_path_within_10_mm_and_5_degrees(name, tip, request):
    robot = make_robot(name, request.getfixturevalue("shared") if name == "xarm7" else None)

    def path(t):
        waves = np.sin(t * np.array([0.9, 0.7, 1.1, 0.6, 0.8, 1.0])) * np.tanh(t)
        return 0.1 * waves[:3], 0.25 * waves[3:]

    for frame, positions in enumerate(Session(robot).play(lambda t: with_hand(*path(t)), 9), 1):
        (shift, turn), (wanted_shift, wanted_turn) = moved(robot, positions, tip), path(frame / RATE)
        assert np.linalg.norm(shift - wanted_shift) < 0.01
        assert degrees_between(turn, turned(wanted_turn)) < 5


@pytest.mark.parametrize(
    "settings, shift, turn",
    [
        ({}, SHIFT, (0.1, 0.2, 0.15)),
        ({"scale": 0.5}, SHIFT / 2, (0.1, 0.2, 0.15)),
        ({"mirror_motion": True}, SHIFT * [1, -1, 1], (-0.1, 0.2, -0.15)),
        ({"side": "left"}, np.zeros(3), (0, 0, 0)),
    ],
)
def test_scale_mirror_and_side(settings, shift, turn):
    robot = make_robot(**settings)
    result = moved(robot, Session(robot).play(with_hand(SHIFT, (0.1, 0.2, 0.15)), 1.5)[-1])
    assert result[0] == pytest.approx(shift, abs=0.001)
    assert degrees_between(result[1], turned(turn)) < 1


def test_forward_is_where_the_operator_faced_wherever_they_stood():
    def elsewhere(pose):
        rotations, translations = pose.rotations.copy(), pose.translations.copy()
        rotations[0], translations[0] = quaternions.from_vector(np.array([0, 0, 2.0])), (3, -1, 1)
        return replace(pose, rotations=rotations, translations=translations)

    robot = make_robot()
    session = Session(robot, elsewhere(with_hand((0.3, 0, 0.2))))
    positions = session.play(elsewhere(with_hand(SHIFT + np.array([0.3, 0, 0.2]))), 1.5)[-1]
    assert moved(robot, positions)[0] == pytest.approx(SHIFT, abs=0.001)


def test_a_pinch_closes_the_gripper_and_its_mimic_follows():
    robot = make_robot()
    session = Session(robot)
    fingers = [robot.model.joints.index(name) for name in ("left_finger", "right_finger")]
    closing = session.play(with_fingers(PINCHING), 2)
    assert closing[-1, fingers] == pytest.approx([0, 0], abs=1e-4)
    assert closing[:, fingers[0]] == pytest.approx(-closing[:, fingers[1]])
    assert np.linalg.norm(moved(robot, closing[-1])[0]) < 1e-4
    assert session.play(with_fingers(FLAT), 1)[-1, fingers] == pytest.approx([0.035, -0.035], abs=1e-4)


def test_a_gripper_keeps_its_grip_while_fingers_are_guessed_or_untracked():
    robot = make_robot()
    session, full = Session(robot), with_hand(2 * SHIFT)
    session.play(with_fingers(PINCHING), 2)
    rows = [row for row, bone in enumerate(full.bones) if "Index" not in bone]
    fields = {name: getattr(full, name)[rows] for name in ("translations", "rotations", "seen", "planted")}
    untracked = replace(full, bones=tuple(full.bones[row] for row in rows), **fields)
    for pose, shift in ((guessing(with_hand(SHIFT), "rightThumb"), SHIFT), (untracked, 2 * SHIFT)):
        positions = session.play(pose, 1)
        assert np.abs(positions[:, robot.model.joints.index("left_finger")]).max() < 1e-4
        assert moved(robot, positions[-1])[0] == pytest.approx(shift, abs=0.001)


def test_a_guessed_hand_is_not_followed_nor_caught_up_with():
    robot = make_robot()
    session = Session(robot)
    session.play(lambda t: with_hand((0, 0.15 * t, 0)), 0.5)
    held = session.play(lambda t: guessing(with_hand((t, 0, t)), "rightHand"), 1)
    assert all(command.is_hold for command in session.commands[-RATE:])
    assert np.ptp(held[3:], axis=0).max() == 0
    assert session.play(with_hand((0.5, 0, 0)), 0.5) == pytest.approx(held[-15:], abs=0.005)
    later = session.play(with_hand((0.5, 0, 0.05)), 1)[-1]
    assert moved(robot, later)[0] - moved(robot, held[-1])[0] == pytest.approx([0, 0, 0.05], abs=0.001)


def test_a_bystander_changes_nothing():
    session = Session(make_robot())
    for _ in range(10):
        command = session.show(replace(with_hand(SHIFT), person=7), t_pose())
    assert command.position == pytest.approx(session.commands[0].position, abs=1e-6) and not command.is_hold

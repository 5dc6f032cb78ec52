"""When the robot may move at all, and how it stops."""

from dataclasses import replace

import numpy as np
import pytest

from pose_core.errors import PoseError
from pose_core.pose import Poses
from robot_teleop.safety.deadman import DeadMan
from robot_teleop.safety.watchdog import TICK
from robot_teleop.settings import WatchdogSettings
from tests.support.robot.robots import RATE, Session, make_robot, place, t_pose, with_hand

FAR = with_hand((0.1, 0.4, 0.1))
UP, DOWN = [0, 0], [0, 1]


@pytest.fixture
def moving():
    """At top speed, and far from its goal."""
    session = Session(make_robot())
    session.play(FAR, 0.3)
    assert np.abs(session.commands[-1].velocity).max() > 0.9
    return session


def home(robot):
    return dict(zip(robot.model.names, robot.model.home, strict=True))


def test_nothing_goes_out_until_it_is_enabled():
    robot = make_robot()
    assert not any(robot.update(Poses(t, (FAR,)), t) or robot.tick(t) for t in np.arange(10) / RATE)


FAULTS = {
    "nobody": lambda start, now: (Poses(now, ()), 0),
    "another person": lambda start, now: (Poses(now, (replace(FAR, person=1),)), 0),
    "a leap": lambda start, now: (Poses(now, (replace(FAR, translations=FAR.translations + 1),)), 0),
    "a restart": lambda start, now: (Poses(now, (replace(FAR, epoch=1),)), 0),
    "silence": None,
    "one pose repeated": lambda start, now: (Poses(start, (FAR,)), 0),
    "late poses": lambda start, now: (Poses(now, (FAR,)), 0.5),
    "stamps from the future": lambda start, now: (Poses(now + 9, (FAR,)), -9),
    "time going back": lambda start, now: (Poses(now - 9, (FAR,)), 0),
    "not a number": lambda start, now: (Poses(now, (with_hand((np.nan, 0, 0)),)), 0),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_it_holds_within_200_ms_and_until_enabled_again(moving, fault):
    robot, start, last, sent = moving.robot, moving.now, moving.commands[-1], {}
    for now in start + np.arange(1, 30) * TICK:
        poses, delay = FAULTS[fault](start, now) if FAULTS[fault] else (None, 0)
        if command := (poses and robot.update(poses, now, delay)) or robot.tick(now):
            sent[now - start] = command
    assert sent and max(sent) <= 0.2 and robot.operator is None
    for command in sent.values():
        assert command.is_hold and not command.path_velocities[-1].any()
        assert command.path_positions[-1] == pytest.approx(last.path_positions[-1])
    held = sent[max(sent)]
    assert not held.path_velocities.any() and not np.ptp(held.path_positions, axis=0).any()

    moving.now = now
    assert not any(moving.show(FAR) for _ in range(RATE))
    robot.enable(moving.now)
    assert moving.play(FAR, 0.3)[-1, :6] == pytest.approx(held.position[:6], abs=1e-3)


def test_a_gap_stops_it_even_if_no_tick_came_in_between(moving):
    moving.now += 0.3
    assert moving.show(FAR).is_hold and moving.robot.operator is None


def test_a_clock_that_runs_back_stops_it_at_once_but_one_late_pose_does_not(moving):
    assert moving.robot.update(Poses(moving.now - 1, (FAR,)), moving.now, 1) is None
    assert not moving.show(FAR).is_hold
    assert moving.robot.update(Poses(moving.now - 0.05, (FAR,)), moving.now).is_hold


def test_a_patient_watchdog_makes_no_stop_longer_and_takes_no_pause_for_straying():
    """As with joint_state_publisher, which reports each target and so stands short of the path's end."""
    robot = make_robot(simulated=False, watchdog=WatchdogSettings(5, 5), speed=1.0, tip_speed=5.0)
    robot.measure(home(robot), 100)
    session = Session(robot)
    for pause in (0, 0, 0, 0, 0, 0, 1.5, 0):
        session.now += pause
        if session.commands:
            robot.measure(
                dict(zip(robot.model.joints, session.commands[-1].position, strict=True)), session.now
            )
        assert not session.show(FAR).is_hold
    robot.stop("the dead-man button is up")
    assert robot.tick(session.now).times[-1] < 0.15 + 0.25


def test_a_killed_node_leaves_only_a_short_way_to_rest(moving):
    last = moving.commands[-1]
    assert last.times[:2] == pytest.approx([0, 1 / RATE]) and last.times[-1] < 0.2
    assert last.path_positions[1] == pytest.approx(last.position) and not last.path_velocities[-1].any()


def test_it_starts_from_the_measured_state():
    robot = make_robot(simulated=False)
    measured = home(robot) | {"turn": -0.7, "left_finger": 0.0}
    robot.measure({"turn": -0.7, "somebody_elses": 1.0}, 99.9)
    robot.measure({name: measured[name] for name in measured if name != "turn"}, 100.0)
    positions = Session(robot).play(t_pose(), 0.3)
    assert positions[:, :6] == pytest.approx(np.tile(list(measured.values())[:6], (9, 1)), abs=1e-6)
    assert 0 < positions[0, 6] < 0.001 < positions[-1, 6] < 0.01  # the gripper blends to the open hand


@pytest.mark.parametrize(
    "changes, age, people, reason",
    [
        (None, 0, (FAR,), "no fresh position for turn, shoulder"),
        ({}, 1, (FAR,), "no fresh position"),
        ({"elbow": np.nan}, 0, (FAR,), "no fresh position for elbow"),
        ({"elbow": 90.0}, 0, (FAR,), "outside the URDF's limits at elbow"),
        ({}, 0, (), "nobody is tracked"),
        ({}, 0, None, "no new pose"),
    ],
)
def test_enabling_is_refused_with_the_reason(changes, age, people, reason):
    robot = make_robot(simulated=False)
    if changes is not None:
        robot.measure(home(robot) | changes, 5 - age)
    if people is not None:
        robot.update(Poses(5, people), 5)
    with pytest.raises(PoseError, match=reason):
        robot.enable(5)
    assert robot.update(Poses(5.03, (FAR,)), 5.03) is None


@pytest.mark.parametrize("reports, reason", [(True, "does not follow"), (False, "no fresh position")])
def test_it_stops_for_a_robot_that_is_stuck_or_silent(reports, reason, caplog):
    robot = make_robot(simulated=False)
    robot.measure(home(robot), 100)
    session = Session(robot)
    for _ in range(RATE):
        robot.measure(home(robot) if reports else {}, session.now)
        session.show(FAR if reports else t_pose())
    assert robot.operator is None and reason in caplog.text and session.commands[-1].is_hold


def test_a_chosen_person_is_the_only_one_followed():
    robot, other = make_robot(person=3), replace(FAR, person=3)
    with pytest.raises(PoseError, match="person 3 is not tracked"):
        Session(robot)
    robot.update(Poses(101, (FAR, other)), 101)
    robot.enable(101)
    assert robot.operator == 3


class Joystick:
    def __init__(self):
        self.session = Session(robot := make_robot())
        robot.stop("the test begins")
        self.robot, self.deadman = robot, DeadMan(robot, button=1, timeout=0.15)

    def hold(self, buttons, pose=None, seconds=0.3):
        """Whether the robot is enabled afterwards."""
        for _ in range(round(seconds * RATE)):
            self.deadman.check(self.session.now)
            self.session.show(pose or t_pose())
            if buttons is not None:
                self.deadman.on_joy(buttons, self.session.now)
        return self.robot.operator is not None


def test_the_button_enables_only_while_it_is_held_and_heard():
    stick = Joystick()
    assert not stick.hold(DOWN), "it was down from the start"
    assert [stick.hold(b) for b in (UP, DOWN, UP, DOWN, None, DOWN, UP, DOWN, [1], DOWN)] == [
        bool(enabled) for enabled in (0, 1, 0, 1, 0, 0, 0, 1, 0, 0)
    ]


def test_after_a_fault_the_button_must_be_pressed_anew():
    stick = Joystick()
    assert not stick.hold(UP) and stick.hold(DOWN)
    stick.session.show()
    assert [stick.hold(buttons) for buttons in (DOWN, UP, DOWN)] == [False, False, True]


def test_the_button_is_a_clutch():
    stick = Joystick()
    for _ in range(2):
        stick.hold(UP, with_hand((0, 0.05, 0)))
        stick.hold(UP, t_pose())
        stick.hold(DOWN, t_pose())
        stick.hold(DOWN, with_hand((0, 0.05, 0)), 1)
    assert place(stick.robot, stick.session.commands[-1].position, "tool")[0][1] == pytest.approx(
        0.1, abs=0.002
    )


def test_a_request_enables_only_where_there_is_no_joystick():
    stick = Joystick()
    stick.hold(None)
    stick.deadman.request(True, stick.session.now)
    assert stick.hold(None) and not stick.hold(UP)
    with pytest.raises(PoseError, match="Hold its button 1"):
        stick.deadman.request(True, stick.session.now)
    assert stick.hold(DOWN)
    stick.deadman.request(False, stick.session.now)
    assert not stick.hold(DOWN)

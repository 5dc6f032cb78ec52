"""Setpoints for controllers that do not interpolate, and feedback from an arm whose joints Servo chooses."""

import numpy as np
import pytest

from pose_core.errors import PoseError
from pose_core.pose import Poses
from robot_teleop.safety.redundancy import without_self_motion
from robot_teleop.setpoints import SetpointStream
from robot_teleop.settings import ControlSettings
from tests.support.robot.robots import RATE, Session, guessing, make_robot, t_pose, with_hand
from tests.support.robot.trajectory_controller import LaggingRobot

PERIOD = 0.002
TOP_SPEED = 0.25 * np.array([4, 4, 4, 6, 6, 6, 0.4, 0.4])


def play(lag, stall=(0, 0), push=np.inf):
    """The setpoints of a swing whose poses end after 1.2 s, and the last command."""
    robot, stream, setpoints, last = make_robot(simulated=False), SetpointStream(PERIOD), [], None
    plant = LaggingRobot(robot.model.positions(robot.model.home), PERIOD, lag)
    for cycle in range(1200):
        now, command = cycle * PERIOD, None
        robot.measure(dict(zip(robot.model.joints, plant.position + 0.3 * (now > push), strict=True)), now)
        if cycle % 17 == 0 and now < 1.2:
            command = robot.update(Poses(now, (with_hand((0, 0.4 * np.sign(now * (0.6 - now)), 0)),)), now)
        elif cycle % 10 == 0:
            command = robot.tick(now)
        if not cycle:
            robot.enable(now)
        if command:
            stream.follow(last := command, now)
        if not stall[0] < now < stall[1] and (setpoint := stream.next(now)) is not None:
            setpoints.append(setpoint)
        plant.write(setpoints[-1] if setpoints else plant.position)
    assert stream.next(now) is None and robot.operator is None
    return np.array(setpoints), last


@pytest.mark.parametrize("lag", [0, 0.05, 0.15])
def test_setpoints_keep_the_speed_and_the_acceleration_and_brake_when_the_poses_end(lag):
    setpoints, last = play(lag)
    assert 0.9 < (np.abs(np.diff(setpoints, axis=0)) / PERIOD / TOP_SPEED).max() < 1 + 1e-6
    assert np.abs(np.diff(setpoints[::10], 2, axis=0)).max() / (10 * PERIOD) ** 2 < 1.1 * 15
    assert setpoints[-1] == pytest.approx(last.position)
    assert not np.diff(setpoints[round((1.2 + 0.2) / PERIOD) - 17 :], axis=0).any()


def test_after_a_stall_the_setpoint_does_not_leap():
    setpoints, last = play(0, stall=(0.3, 0.4))
    assert (np.abs(np.diff(setpoints, axis=0)) <= 2 * PERIOD * TOP_SPEED + 1e-9).all()
    assert setpoints[-1] == pytest.approx(last.position)


def test_a_robot_that_is_pushed_away_is_not_pulled_back():
    setpoints, last = play(0, push=0.3)
    assert setpoints[round(0.33 / PERIOD) - 17] == pytest.approx(last.position, abs=1e-3)


def test_self_motion_is_no_following_error_but_a_stray_tip_is(shared):
    model = make_robot("xarm7", shared).model
    tip, other = "link_eef", model.home.copy()
    for _ in range(100):
        model.kinematics.move(other)
        null = np.linalg.svd(model.kinematics.frame_jacobian(model.link_indices([tip])))[2][-1]
        other += 0.005 * null * np.sign(null[0])

    def error(measured):
        joints = without_self_motion(model, tip, dict(zip(model.names, measured, strict=True)), model.home)
        return np.abs([*joints.values()] - model.home).max()

    assert np.abs(other - model.home).max() > 0.2 and error(other) < 0.01
    assert error(other + 0.2 * np.eye(7)[1]) > 0.1
    assert without_self_motion(model, tip, {"jaw": 1.0}, model.home) == {"jaw": 1.0}


def test_a_person_who_is_only_guessed_is_lost(caplog):
    session, unseen = Session(make_robot()), guessing(t_pose(), "")
    for _ in range(round(0.2 * RATE)):
        session.show(unseen)
    assert session.robot.operator is None and "tracking is lost" in caplog.text
    with pytest.raises(PoseError, match="Not enabled"):
        session.robot.enable(session.now)


def test_a_lone_hand_that_leaps_stops_the_robot(caplog):
    session = Session(make_robot(), guessing(t_pose(), "hips"))
    session.show(guessing(with_hand((0, 0.1, 0)), "hips"))
    assert session.robot.operator == 0
    session.show(guessing(with_hand((0, 0.7, 0)), "hips"))
    assert session.robot.operator is None and "leapt" in caplog.text


@pytest.mark.parametrize(
    "given, words",
    [
        ({"servo": ("my servo",)}, "cannot name"),
        ({"servo": ("arm",), "position_controller": ("arm",)}, "twice"),
    ],
)
def test_bad_names_of_controllers_are_refused(given, words):
    with pytest.raises(PoseError, match=words):
        ControlSettings(**given)

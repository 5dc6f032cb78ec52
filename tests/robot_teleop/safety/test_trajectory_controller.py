"""What a joint_trajectory_controller makes of the commands, whatever its settings and the robot's lag."""

import numpy as np
import pytest

from tests.support.robot.robots import PINCHING, RATE, make_robot, t_pose, with_fingers, with_hand
from tests.support.robot.trajectory_controller import ControlLoop, TrajectoryController

ARM = slice(6)
TOP_SPEED = 0.25 * np.array([4, 4, 4, 6, 6, 6])
"""The default share of the speeds in the demo arm's URDF."""
LEAD = 0.1 + 0.1 * TOP_SPEED
OVERSHOOT = 15 / RATE**2 / 8
"""How far a spline can pass its points within one step, at the demo arm's acceleration."""
FAR = with_hand((0.05, 0.4, 0.1))
SETTINGS = {
    "Jazzy's defaults": {},
    "Rolling's defaults": {"blends": True},
    "from the desired state": {"from_desired_state": True},
}
every_setting = pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)


def swinging(time):
    return FAR if time < 0.8 else with_hand((0.05, -0.4, 0.1))


def control_loop(*arguments, **settings):
    return ControlLoop(make_robot(simulated=False), *arguments, **settings)


def assert_within_speed(loop):
    """Over any time, but for the one cycle by which a controller can start a trajectory late."""
    commanded = np.array(loop.commanded)[:, ARM]
    assert 0.8 < (np.array(loop.speeds)[:, ARM] / TOP_SPEED).max() <= 1 + 1e-6
    for cycles in (1, 10, 50):
        travel = np.abs(commanded[cycles:] - commanded[:-cycles])
        assert (travel <= TOP_SPEED * (cycles + 1) * loop.controller.period).all()


def largest_lead(loop):
    return np.abs(np.subtract(loop.commanded, loop.measured))[:, ARM].max(0)


@every_setting
@pytest.mark.parametrize("lag", [0, 0.05, 0.15])
@pytest.mark.parametrize("rate, jitter", [(500, 0), (100, 0.04)])
def test_speed_and_lead_are_bounded_while_it_follows_and_while_it_stops(settings, lag, rate, jitter):
    loop = control_loop(lag, rate, jitter, **settings)
    loop.run(swinging, 1.3)
    assert loop.robot.operator == 0 and loop.speeds[-1][0] > 0.5
    assert (np.abs(np.diff(loop.targets, axis=0))[:, ARM] * RATE <= TOP_SPEED + 1e-9).all()
    rest = loop.sent[-1].path_positions[-1]
    loop.robot.stop("the test says so")
    loop.run(swinging, 0.9)
    assert_within_speed(loop)
    assert (largest_lead(loop) <= LEAD + TOP_SPEED / rate).all()
    assert loop.plant.position == pytest.approx(rest)


def test_the_model_races_a_lagging_robot_if_the_first_point_is_left_out(monkeypatch):
    receive = TrajectoryController.receive

    def without_first_point(controller, message):
        del message.points[0]
        receive(controller, message)

    monkeypatch.setattr(TrajectoryController, "receive", without_first_point)
    loop = control_loop(0.15)
    loop.run(FAR, 0.6)
    assert (np.array(loop.speeds)[:, ARM] / TOP_SPEED).max() > 3


def test_with_no_interpolation_the_setpoint_steps_but_its_lead_is_bounded():
    loop = control_loop(0.15, splines=False)
    loop.run(swinging, 1.3)
    assert loop.robot.operator == 0 and (largest_lead(loop) <= LEAD + OVERSHOOT).all()


@every_setting
@pytest.mark.parametrize("released", [False, True], ids=["dead-man held", "dead-man released"])
def test_a_blocked_robot_is_held_where_it_is_and_stays_there_when_it_comes_free(settings, released, caplog):
    loop = control_loop(0.05, **settings)
    loop.run(FAR, 0.2)
    loop.plant.is_blocked, blocked_at = True, loop.plant.position
    loop.run(FAR, 0.15)
    if released:
        loop.robot.stop("the dead-man button is up")
    loop.run(FAR, 0.5)
    assert loop.robot.operator is None and "does not follow its commands" in caplog.text
    assert (largest_lead(loop) <= LEAD + OVERSHOOT).all()
    loop.plant.is_blocked = False
    loop.run(FAR, 0.3)
    assert np.abs(np.array(loop.measured[-150:]) - blocked_at)[:, ARM].max() < 1e-9


@every_setting
def test_a_robot_that_is_pushed_away_is_held_there_once_and_keeps_its_grip(settings):
    loop, pinching = control_loop(**settings), with_fingers(PINCHING)
    loop.run(pinching, 1.2)
    closed = loop.commanded[-1][6:]
    pushed_to = np.array([*loop.plant.position[ARM] + 0.3, 0.02, -0.02])
    loop.plant.is_blocked, loop.plant.position = True, pushed_to
    loop.run(pinching, 0.03)
    assert loop.robot.operator is None and closed[0] < 0.005
    loop.plant.position = pushed_to + 0.2  # as if it sagged under its new command
    loop.run(pinching, 0.3)
    assert loop.commanded[-1] == pytest.approx([*pushed_to[ARM], *closed], abs=1e-4)


@pytest.mark.parametrize("opened_meanwhile, start", [(0, 0), (0.01, 0.03)])
def test_the_clutch_keeps_a_grip_unless_somebody_else_has_opened_it(opened_meanwhile, start):
    loop, pinching, width = control_loop(rate=100), with_fingers(PINCHING), 0.02
    measure = loop.robot.measure
    loop.robot.measure = lambda joints, now: measure(joints | {"left_finger": width}, now)
    loop.run(pinching, 1.2)
    loop.robot.stop("the dead-man button is up")
    loop.run(pinching, 1)
    width += opened_meanwhile
    loop.run(pinching, 0.1)
    loop.robot.enable(loop.now)
    loop.run(pinching, 0.04)
    assert loop.sent[-1].path_positions[0, 6] == pytest.approx(start, abs=0.005)


def test_the_hold_of_a_strayed_robot_survives_lost_messages():
    loop = control_loop()
    loop.run(t_pose(), 0.1)
    loop.plant.is_blocked, loop.plant.position = True, loop.plant.position + 0.3 * np.eye(8)[0]
    loop.controller.receive = lambda _: None
    loop.run(t_pose(), 0.1)
    del loop.controller.receive
    loop.run(t_pose(), 0.1)
    assert loop.commanded[-1] == pytest.approx(loop.plant.position)


def test_a_quick_clutch_does_not_pull_a_lagging_robot_back():
    loop = control_loop(0.15)
    loop.run(FAR, 0.5)
    loop.robot.stop("the dead-man button is up")
    loop.run(t_pose(), 0.12)
    loop.robot.enable(loop.now)
    assert abs(loop.commanded[-1][0] - loop.plant.position[0]) > 0.05
    loop.run(t_pose(), 0.3)
    assert_within_speed(loop)


def test_a_continuous_joint_may_report_its_angle_within_one_turn(tmp_path):
    (tmp_path / "wheel.yaml").write_text(
        "urdf: wheel.urdf\ntip: rim\ntable: none\nturn_weight: 0\nhome: {axle: 3.1}"
    )
    (tmp_path / "wheel.urdf").write_text(
        """<robot name="wheel"><link name="base"/><link name="hub"/><link name="rim"/>
        <joint name="axle" type="continuous"><parent link="base"/><child link="hub"/>
          <axis xyz="0 0 1"/><limit velocity="4"/></joint>
        <joint name="spoke" type="fixed"><parent link="hub"/><child link="rim"/>
          <origin xyz="0.3 0 0"/></joint>
        </robot>"""
    )
    robot = make_robot(tmp_path / "wheel.yaml", simulated=False)
    measure = robot.measure
    robot.measure = lambda joints, now: measure({"axle": np.angle(np.exp(1j * joints["axle"]))}, now)
    loop = ControlLoop(robot, 0.05)
    loop.run(with_hand((0, -0.15, 0)), 1)
    assert robot.operator == 0 and loop.plant.position[0] > 3.5

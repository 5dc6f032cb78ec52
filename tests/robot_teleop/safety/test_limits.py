"""Whatever the person does, the robot keeps within its limits and clear of itself and the table."""

from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np
import pytest

from pose_core.geometry import quaternions
from pose_core.pose import Poses
from robot_teleop.description.maps import read_map
from robot_teleop.description.urdf import read_urdf
from tests.support.robot.robots import RATE, URDFS, Session, guessing, make_robot, place, t_pose, with_hand

NAMES = ["demo_arm", *URDFS]


def flailing(seed):
    """Leaps between postures that nobody could take, of which some parts are guessed."""

    def pose_at(t):
        random, pose = np.random.default_rng([seed, int(t * 1.3)]), t_pose()
        rotations = quaternions.from_vector(random.normal(0, 0.8, (len(pose.bones), 3)))
        pose = replace(pose, rotations=rotations)
        return guessing(pose, "rightHand", "leftFoot") if t % 2 > 1.8 else pose

    return pose_at


def least_gap(robot, positions):
    """By MuJoCo's other way to measure, for each pair of shapes that is not nearer at home."""
    kinematics, gaps = robot.model.kinematics, []
    model, data = kinematics.model, kinematics.data
    pairs = list(zip(model.pair_geom1.tolist(), model.pair_geom2.tolist(), strict=True))
    for x in (robot.model.positions(robot.model.home), *positions):
        place(robot, x, robot.model.links[0])
        gaps.append([mujoco.mj_geomDistance(model, data, a, b, 0.03, None) for a, b in pairs])
    return np.min(gaps)


@pytest.mark.parametrize("name", NAMES)
def test_no_limit_is_passed_by_any_target_or_path(name, request):
    shared = request.getfixturevalue("shared") if name in URDFS else None
    robot, robot_map = make_robot(name, shared), read_map(name)
    joints = read_urdf(shared / "data/urdf" / URDFS[name] if shared else Path(robot_map.urdf)).joints
    lower, upper, speed = np.transpose([(j.lower, j.upper, j.speed) for j in joints.values()])
    session = Session(robot)
    positions = np.vstack([robot.model.positions(robot.model.home)] * 2 + [session.play(flailing(1), 12)])
    velocities = np.diff(positions, axis=0) * RATE
    assert 0.2 < (np.abs(velocities) / speed).max() <= 0.25 + 1e-9
    assert np.abs(np.diff(velocities, axis=0) * RATE).max() <= robot_map.acceleration + 1e-6
    for command in session.commands:
        assert (lower <= command.path_positions).all() and (command.path_positions <= upper).all()
        assert (lower <= command.position).all() and (command.position <= upper).all()
        assert command.times[-1] < 0.3 and not command.path_velocities[-1].any()
        assert (np.diff(command.times) > 0).all()
    rests = [command.path_positions[-1] for command in session.commands]
    assert (
        robot_map.clearance - 1e-4
        < least_gap(robot, [*positions[::3], *rests[::3]])
        < robot_map.clearance + 0.004
    )


@pytest.mark.parametrize("tip_speed", [0.0, 0.1])
def test_the_tip_keeps_to_its_speed_and_workspace(tip_speed):
    robot = make_robot(speed=1.0, tip_speed=tip_speed, changes={"workspace": {"y": [-0.05, 0.2]}})
    positions = Session(robot).play(lambda t: with_hand((0, 2 if t < 3 else -2, 0)), 7)
    tips = np.array([place(robot, x, "tool")[0] for x in positions])
    assert 0.8 < np.linalg.norm(np.diff(tips, axis=0), axis=1).max() * RATE / (tip_speed or 0.5) <= 1.001
    assert 0.19 < tips[:, 1].max() <= 0.2 and -0.05 <= tips[:, 1].min() < -0.04


def test_a_hand_that_sinks_slides_the_gripper_along_the_table():
    robot = make_robot(changes={"table": 0.05})
    positions = Session(robot).play(lambda t: with_hand((0, 0.04 * t, -0.25)), 4)
    tips = np.array([place(robot, x, "tool")[0] for x in positions])
    assert 0.06 < tips[:, 2].min() < 0.1
    assert tips[-1, 1] == pytest.approx(0.16, abs=0.02)


def test_a_robot_that_starts_out_of_bounds_stays_put_and_may_only_come_back():
    robot = make_robot(changes={"workspace": {"z": [0.3, 0.6]}})
    session = Session(robot)
    start, still, lowered, raised, again = (
        place(robot, x, "tool")[0][2]
        for x in [robot.model.positions(robot.model.home)]
        + [session.play(with_hand((0, 0, z)), 1.5)[-1] for z in (0, -0.1, 0.1, -0.1)]
    )
    assert start < 0.26 and [still, lowered] == pytest.approx([start, start], abs=0.002)
    assert [raised, again] == pytest.approx([start + 0.1, 0.3], abs=0.003)


def test_poses_that_come_faster_than_real_time_do_not_speed_it_up():
    robot = make_robot()
    session = Session(robot)
    for frame in range(1, 151):  # five seconds of stamps in half a second
        command = robot.update(
            Poses(session.now + frame / RATE, (with_hand((0, 1, 0)),)), session.now + frame / 300
        )
    assert 0.1 < command.position[0] <= 0.55 * 0.25 * 4

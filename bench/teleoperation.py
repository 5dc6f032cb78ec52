"""How well xArm7's tip follows a hand, at the robot's default speed."""

from collections.abc import Sequence

import numpy as np

from avatar_retarget.avatar import load_avatar
from bench.harness import DATA, need, print_table
from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.pose import Pose, Poses
from robot_teleop.description.maps import read_map
from robot_teleop.description.model import RobotModel
from robot_teleop.description.urdf import read_urdf
from robot_teleop.retargeting.ik import Targets
from robot_teleop.robot import Robot
from robot_teleop.settings import RobotSettings, WatchdogSettings

RATE = 30


def errors(model: RobotModel, targets: Sequence[Targets], results: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Millimetres and degrees, of the positions and the orientations that have any weight."""
    lengths, angles = [], []
    for target, x in zip(targets, results, strict=True):
        model.kinematics.move(x)
        misses = np.linalg.norm(target.positions - model.kinematics.positions[target.links], axis=1)
        turns = np.einsum("nij,nij->n", target.orientations, model.kinematics.orientations(target.links))
        lengths += list(1000 * misses[target.weights[:, 0] > 0])
        angles += list(np.degrees(np.arccos(np.clip((turns - 1) / 2, -1, 1)))[target.weights[:, 3] > 0])
    return np.array(lengths), np.array(angles)


def drive(robot: Robot, poses: Sequence[Pose]) -> list[Floats]:
    """The whole stage's targets for all but the first pose."""
    robot.update(Poses(0, (poses[0],)), 0)
    robot.enable(0)
    commands = [robot.update(Poses(i / RATE, (pose,)), i / RATE) for i, pose in enumerate(poses) if i]
    return [command.position for command in commands if command]


def xarm7(rest: Pose, metres: float, degrees: float) -> list[object]:
    """Twenty random paths of 15 s, which shift and turn the hand by up to so much on each axis."""
    urdf, robot_map = read_urdf(DATA / "urdf/xarm7/xarm7.urdf"), read_map("xarm7")
    hand, times = rest.bones.index("rightHand"), np.arange(15 * RATE)[:, None] / RATE
    lengths, angles, fastest = [], [], 0.0
    for seed in range(100, 120):
        random = np.random.default_rng(seed)
        path = np.sin(times * random.uniform(0.3, 0.9, 6)) * np.tanh(times) * random.choice([-1, 1], 6)
        shifts, turns = metres * path[:, :3], quaternions.from_vector(np.radians(degrees) * path[:, 3:])
        fastest = max(fastest, RATE * np.linalg.norm(np.diff(shifts, axis=0), axis=1).max())
        poses = [Pose.t_pose(rest.bones, rest.translations.copy()) for _ in path]
        for pose, shift, turn in zip(poses, shifts, turns, strict=True):
            pose.translations[hand], pose.rotations[hand] = pose.translations[hand] + shift, turn
        robot = Robot(urdf, robot_map, RobotSettings(), WatchdogSettings(), simulated=True)
        kinematics, tip = robot.model.kinematics, robot.model.link_indices([robot_map.tip])
        kinematics.move(robot.model.home)
        places = kinematics.positions[tip] + shifts[:, None]
        facings = quaternions.to_matrix(turns)[:, None] @ kinematics.orientations(tip)
        targets = [Targets(tip, *frame, np.ones((1, 6))) for frame in zip(places, facings, strict=True)]
        length, angle = errors(robot.model, targets[1:], drive(robot, poses))
        lengths.append(length)
        angles.append(angle)
    good = ((np.max(lengths, 1) <= 10) & (np.max(angles, 1) <= 5)).sum()
    return [f"±{metres} m, ±{degrees}°", fastest, np.mean(lengths), np.max(lengths), np.max(angles), good]


def main() -> None:
    need(DATA)
    rest = load_avatar().rest
    header = [
        "hand's range",
        "its top speed, m/s",
        "mean, mm",
        "worst, mm",
        "worst, °",
        "within 10 mm and 5°",
    ]
    print_table("Twenty paths of 15 s", header, (xarm7(rest, *reach) for reach in ((0.1, 15), (0.15, 25))))


if __name__ == "__main__":
    main()

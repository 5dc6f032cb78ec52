"""POSE's IK beside mink's, on the same G1 targets and in one process. Runs in `.venv-peers`."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import mink
import mujoco
import numpy as np

from avatar_retarget.motion_files.bvh_reader import read_bvh
from bench.harness import Rows, print_table
from bench.inputs.takes import dance
from bench.race import SCALES
from bench.robot import FRAMES, G1
from bench.teleoperation import errors
from pose_core.arrays import Floats
from pose_core.solver import SMALL
from robot_teleop.description.clearance import CUSHION, Clearance
from robot_teleop.description.maps import read_map
from robot_teleop.description.model import RobotModel
from robot_teleop.description.urdf import read_urdf
from robot_teleop.retargeting.goal_solver import GoalSolver
from robot_teleop.retargeting.ik import STEPS, STIFFNESS, Ik, Targets
from robot_teleop.settings import RobotSettings

Solve = Callable[[Targets, Floats], Floats]


def with_mink(model: RobotModel, like: Targets, clearance: float | None, steps: int) -> Solve:
    """The same model, weights, posture, pairs of shapes, warm start and rule for stopping."""
    own = model.spec.compile()
    configuration, posture = mink.Configuration(own), mink.PostureTask(own, STIFFNESS**0.5)
    posture.set_target(model.home)
    frames = [
        mink.FrameTask(own.body(link + 1).name, "body", weights[0] ** 0.5, weights[3] ** 0.5, lm_damping=0.5)
        for link, weights in zip(like.links, like.weights, strict=True)
    ]
    own.jnt_limited[:], own.jnt_range[:] = True, np.column_stack([model.lower, model.upper])
    limits = [mink.ConfigurationLimit(own)]
    if clearance:
        pairs = [([a], [b]) for a, b in zip(own.pair_geom1.tolist(), own.pair_geom2.tolist(), strict=True)]
        limits.append(
            mink.CollisionAvoidanceLimit(own, pairs, 0.85, clearance, 2 * (clearance - CUSHION) + 0.01)
        )
    configuration.update(model.home)

    def solve(targets: Targets, start: Floats) -> Floats:
        turn = np.zeros(4)
        for task, position, orientation in zip(frames, targets.positions, targets.orientations, strict=True):
            mujoco.mju_mat2Quat(turn, orientation.ravel())
            task.set_target(mink.SE3(np.concatenate([turn, position])))
        if not np.array_equal(start, configuration.q):
            configuration.update(start)
        for _ in range(steps):
            step = mink.solve_ik(configuration, [*frames, posture], 1.0, "daqp", limits=limits)
            configuration.integrate_inplace(step, 1.0)
            if np.abs(step).max() < SMALL:
                break
        return configuration.q

    return solve


def solved(solve: Solve, targets: Sequence[Targets], x: Floats) -> tuple[list[Floats], Floats]:
    """Each frame's result and CPU milliseconds, once the robot has settled on the first."""
    for _ in range(10):
        x = solve(targets[0], x)
    results, times = [], [time.process_time()]
    for target in targets:
        results.append(x := solve(target, x))
        times.append(time.process_time())
    return results, 1000 * np.diff(times)


def least_gap(model: RobotModel, clearance: Clearance, x: Floats) -> float:
    model.kinematics.move(x)
    return 1000 * clearance.gaps().min()


def rows(frames: int) -> Rows:
    urdf, robot_map = read_urdf(G1), read_map("g1")
    model, bare = RobotModel(urdf, robot_map), RobotModel(urdf, robot_map)
    follower = GoalSolver(model, robot_map, RobotSettings())
    poses = [moment.people[0] for moment in read_bvh(dance(frames)).poses()]
    (task,) = follower.tasks
    targets = [task.targets(pose, task.seen(pose), model.home) for pose in poses]
    # Without clearance, neither side should pay for placing shapes.
    for geom in bare.spec.geoms:
        bare.spec.delete(geom)
    bare.kinematics = bare.compile()
    for limits, robot, clearance in (("joints", bare, None), ("and clearance", model, follower.clearance)):
        gap = clearance.between_links + CUSHION if clearance else None
        solvers: dict[str, Solve] = {
            "POSE": partial(Ik(robot, clearance), posture=model.home),
            "mink": with_mink(robot, targets[0], gap, STEPS),
            "mink, one step": with_mink(robot, targets[0], gap, 1),
        }
        runs = {name: solved(solve, targets, model.home) for name, solve in solvers.items()}
        for name, (results, times) in runs.items():
            ratio = None if name == "POSE" else runs["POSE"][1].mean() / times.mean()
            misses = (each.mean() for each in errors(robot, targets, results))
            least = min(least_gap(robot, clearance, x) for x in results) if clearance else None
            yield limits, frames, name, times.mean(), ratio, np.percentile(times, 95), *misses, least


if __name__ == "__main__":
    header = ["limits", "frames", "solver", "CPU ms a frame", "POSE's ratio", "95th percentile, ms"]
    header += ["mean error, mm", "mean error, °", "least gap, mm"]
    print_table("IK alone", header, (row for scale in SCALES for row in rows(FRAMES * scale)))

"""At a desk: how an arm's tip follows a lone hand from one camera, and how robot hands pinch."""

import logging
import os
from itertools import product

import numpy as np

from bench.harness import DATA, Rows, cached_landmarks, need, print_table
from bench.inputs.desk_scenes import VIEWS, DeskScene
from bench.race import QUICK
from bench.teleoperation import RATE, drive
from hand_studio.gestures import GESTURES
from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.hand_pose import HandModel
from pose_core.humanoid import SIDES
from pose_core.landmarks import Landmarks
from pose_core.pose import Pose
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings
from robot_teleop.description.maps import RobotMap, read_map
from robot_teleop.description.urdf import read_urdf
from robot_teleop.retargeting.model_operator import pinching, posed
from robot_teleop.robot import Robot
from robot_teleop.settings import RobotSettings, WatchdogSettings

SEEDS = range(100, 101 if os.environ.get(QUICK) else 104)
"""None of these scenes was used to tune anything."""
FRAMES = 120
URDFS = DATA / "urdf"


def follow(view: str, seed: int) -> list[float]:
    """Millimetres, as RMS and at worst: across the picture, and in depth. Then its travel, and degrees."""
    scene = DeskScene(view, seed, FRAMES, SIDES[seed % 2])

    def landmarks() -> list[Landmarks]:
        return list(map(make_landmarker(LandmarkSettings(hands=True), 1), scene.film()))

    take = fuse_clips(
        Fusion(FusionSettings(), hands=True), cached_landmarks(f"lone-hand-{view}-{seed}", landmarks)
    )
    seen = [poses for poses in take if poses.people]
    robot_map = read_map("xarm7")
    urdf = read_urdf(URDFS / "xarm7/xarm7.urdf")
    robot = Robot(urdf, robot_map, RobotSettings(), WatchdogSettings(1), simulated=True)
    path = [robot.model.positions(robot.model.home), *drive(robot, [poses.people[0] for poses in seen])]
    tips = np.array([robot.model.root_from_link(robot_map.tip, positions) for positions in path])
    model = HandModel(SIDES[seed % 2], coupled=False)
    wrists = np.array([model.frames(scene.truth[poses.stamp])[1] for poses in seen])
    (shifts, turns), (true_shifts, true_turns) = _motion(tips), _motion(wrists)
    errors, depths = ((each @ scene.camera.rotation) for each in (shifts - true_shifts, true_shifts))
    across, along = 1000 * np.hypot(*errors[:, :2].T), 1000 * np.abs(errors[:, 2])
    misses = quaternions.to_vector(quaternions.from_matrix(turns @ true_turns.swapaxes(1, 2)))
    figures = [figure for each in (across, along) for figure in (np.sqrt(np.mean(each**2)), each.max())]
    return [*figures, 1000 * np.ptp(depths[:, 2]), np.degrees(np.linalg.norm(misses, axis=1).mean())]


def _motion(frames: Floats) -> tuple[Floats, Floats]:
    return frames[:, :3, 3] - frames[0, :3, 3], frames[:, :3, :3] @ frames[0, :3, :3].T


def pinches() -> Rows:
    """Maps with nothing but `hand`. Each pinch comes from another gesture, and is held for 1.5 s."""
    for name in ("leap", "shadow", "allegro"):
        parts = read_map(str(URDFS / "leap_hand/map.yaml") if name == "leap" else name).hand
        urdf = read_urdf(URDFS / f"{name}_hand/{name}_hand_right.urdf")
        robot = Robot(urdf, RobotMap(hand=parts), RobotSettings(), WatchdogSettings(), True)
        degrees = {title: {k: np.degrees(a) for k, a in angles.items()} for title, angles in GESTURES.items()}
        poses: list[Pose] = [posed({})]
        ends = {}
        for finger, gesture in product(("index", "middle"), degrees):
            for angles, seconds in ((degrees[gesture], 1), (degrees["rest"] | pinching(finger), 1.5)):
                start, end = poses[-1], posed(angles)
                poses += [start.towards(end, min(i / 8, 1)) for i in range(1, round(seconds * RATE) + 1)]
            ends[len(poses) - 2] = finger
        path, gaps = drive(robot, poses), []
        for frame, finger in ends.items():
            thumb, tip = (
                robot.model.root_from_link(parts[each][-1], path[frame]) for each in ("thumb", finger)
            )
            gaps.append(1000 * np.linalg.norm((thumb - tip)[:3, 3]))
        yield name, np.median(gaps), max(gaps), f"{np.less(gaps, 10).sum()} of {len(gaps)}"


def main() -> None:
    need(DATA)
    logging.disable(logging.WARNING)
    header = [
        "camera",
        "across, RMS mm",
        "worst",
        "depth, RMS mm",
        "worst",
        "travel in depth",
        "turn, mean °",
    ]
    rows = ([view, *np.mean([follow(view, seed) for seed in SEEDS], 0)] for view in VIEWS)
    print_table(f"xArm7's tip from a lone hand at 640x480: means of {len(SEEDS)} clips of 4 s", header, rows)
    print_table("Pinches", ["hand", "median gap, mm", "worst, mm", "under 10 mm"], pinches())


if __name__ == "__main__":
    main()

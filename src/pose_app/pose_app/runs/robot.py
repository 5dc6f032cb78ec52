"""A take on a robot, as a table of joint positions, and the check of a robot's map."""

import csv
import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import tee
from typing import TYPE_CHECKING, Any

from pose_app.names import Name
from pose_app.options import Options
from pose_app.outputs import output_paths
from pose_app.takes import read_take
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.io.files import as_path, spreadsheet_text
from pose_core.io.output_files import OutputFile
from pose_core.pose import Poses
from robot_teleop.description.maps import RobotMap, read_map
from robot_teleop.description.urdf import read_urdf
from robot_teleop.robot import Robot
from robot_teleop.settings import OWN_ARM, RobotSettings, WatchdogSettings

if TYPE_CHECKING:
    from robot_teleop.checking.trials import Trial

GAP = 1.0
"""Seconds between a take's frames beyond which the person counts as lost."""


def robot(
    take: Name, output: Name, *, robot: Name = OWN_ARM, urdf: Name | None = None, **settings: Any
) -> int:
    """Write `time` and each moving joint's position for every frame. Returns the number of frames."""
    chosen = Options([RobotSettings], settings).of(RobotSettings)
    robot_map, urdf = _files(robot, urdf)
    (path,) = output_paths(output, [take, urdf, robot], [".csv"])
    frames_read, ahead = tee(read_take(as_path(take)))
    if chosen.person < 0:  # and nobody else, later on
        first = next((poses.people[0] for poses in ahead if poses.people), None)
        chosen = replace(chosen, person=first.person) if first else chosen
    del ahead  # or it would keep every frame
    stage = Robot(read_urdf(as_path(urdf)), robot_map, chosen, WatchdogSettings(GAP), simulated=True)
    frames = 0
    with OutputFile(path).writing() as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["time", *map(spreadsheet_text, stage.model.joints)])
        for time, positions in _drive(stage, frames_read):
            # In full, since a position that is rounded may lie past its limit.
            writer.writerow([round(time, 9), *positions.tolist()])
            frames += 1
    return frames


def check_robot(
    picture: Name, *, robot: Name = OWN_ARM, urdf: Name | None = None, **settings: Any
) -> list["Trial"]:
    """Try the map with a made-up operator, and draw it on the robot as a PNG. Returns what was found."""
    from pose_app.outputs.robot_drawing import draw_robot
    from pose_core.io.image_files import png
    from robot_teleop.checking.trials import run_trials

    chosen = replace(Options([RobotSettings], settings).of(RobotSettings), speed=1.0, person=-1)
    robot_map, urdf = _files(robot, urdf)
    (path,) = output_paths(picture, [urdf, robot], [".png"])
    stage = Robot(read_urdf(as_path(urdf)), robot_map, chosen, WatchdogSettings(GAP), simulated=True)
    logging.disable(logging.WARNING)  # the trials' own words say what the stage would
    try:
        trials = run_trials(stage, chosen)
    finally:
        logging.disable(logging.NOTSET)
    with OutputFile(path).writing() as draft:
        draft.write_bytes(png(draw_robot(stage, robot_map, trials)))
    return trials


def _files(robot: Name, urdf: Name | None) -> tuple[RobotMap, Name]:
    robot_map = read_map(str(robot))
    if not (urdf := urdf or robot_map.urdf):
        raise PoseError(f"The map {robot} comes with no URDF. Give the robot's with --urdf.")
    return robot_map, urdf


def _drive(stage: Robot, take: Iterable[Poses]) -> Iterator[tuple[float, Floats]]:
    """The robot starts at home, and is enabled whenever its person is there."""
    positions, start, now, followed = stage.model.positions(stage.model.home), None, 0.0, False
    for poses in take:
        start = poses.stamp if start is None else start
        now = max(now, poses.stamp - start)
        if command := stage.update(poses, now):
            positions = command.position
        with suppress(PoseError):
            stage.enable(now)
            followed = True
        yield poses.stamp - start, positions
    if not followed:
        raise PoseError("The person to follow is not in this take. Check the take, and --person.")

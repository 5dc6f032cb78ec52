"""The nodes of robot.launch.py: those of another launch file, the robot's, and its episodes'."""

from collections.abc import Iterator
from dataclasses import dataclass

from pose_bringup.graph import Arguments, Launch
from pose_bringup.graphs import ANY_CAMERAS, DEMO, DUAL_CAMERA, SINGLE_CAMERA, CameraChoice
from pose_bringup.node import Node
from pose_core.errors import PoseError
from pose_core.settings import setting
from robot_teleop.description.maps import read_map
from robot_teleop.settings import (
    ControlSettings,
    EpisodeSettings,
    RobotFiles,
    RobotSettings,
    WatchdogSettings,
)

NO_SOURCE = "none"


@dataclass(frozen=True)
class Tracking(CameraChoice):
    source: str = setting(
        "",
        f"One camera, or {NO_SOURCE} if something else publishes pose/body. "
        "By default the demo's performer for POSE's own arm, and the first webcam for any other robot.",
    )
    hands: str = setting("auto", "Track the fingers: true, false, or auto if the robot has any.")


def _robot(arguments: Arguments) -> Iterator[Node]:
    files, tracking = arguments.settings(RobotFiles), arguments.settings(Tracking)
    arguments = with_hands(arguments)
    if tracking.several:
        yield from DUAL_CAMERA.nodes(arguments)
    elif files.is_own_arm and not tracking.source:
        yield from DEMO.nodes(arguments)
    elif tracking.source != NO_SOURCE:
        yield from SINGLE_CAMERA.nodes(arguments)
    yield robot_node(arguments)
    yield from _episodes(arguments)


def _episodes(arguments: Arguments) -> Iterator[Node]:
    settings, deadman = arguments.settings(EpisodeSettings), arguments.settings(ControlSettings).button
    if not settings.episodes:
        if settings.task or settings.episode_topics:
            raise PoseError("task and episode_topics are for episodes. Name their folder with episodes:=.")
        return
    if deadman in settings.buttons:
        raise PoseError(
            f"Button {deadman} is the dead-man, and marks episodes too. "
            "Change button, or else start_button, success_button or discard_button."
        )
    yield Node("robot_teleop", "episodes", parameters=arguments.parameters(EpisodeSettings))


def with_hands(arguments: Arguments) -> Arguments:
    """Hands are tracked by default for a robot that has fingers."""
    arguments = arguments.without("hands", "auto")
    robot_map = read_map(arguments.settings(RobotFiles).robot)
    return arguments.with_defaults(hands="true") if robot_map.has_fingers else arguments


def robot_node(arguments: Arguments) -> Node:
    return Node(
        "robot_teleop",
        "robot",
        parameters=arguments.parameters(*ROBOT_SETTINGS),
        moves_robot=True,
        remote_inputs=("joint_states", "robot_description"),
    )


ROBOT_SETTINGS = (RobotFiles, RobotSettings, WatchdogSettings, ControlSettings)
ROBOT = Launch((*ROBOT_SETTINGS, EpisodeSettings, *ANY_CAMERAS, Tracking), _robot)

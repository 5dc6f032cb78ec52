"""The nodes of replay.launch.py."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from avatar_viz.node_settings import WithViewer
from pose_bringup.graph import Arguments, Launch
from pose_bringup.graphs import TRACKING, display_nodes, tracking_nodes
from pose_bringup.node import Node
from pose_bringup.robots import ROBOT_SETTINGS, robot_node, with_hands
from pose_core.errors import PoseError
from pose_core.settings import Settings, setting
from pose_ros.bags.settings import BagSettings, PlayerSettings
from pose_ros.names import namespace
from pose_ros.settings import FrameSettings, RecordSettings, RigSettings
from pose_ros.workspace import installed


@dataclass(frozen=True)
class ReplaySettings(Settings):
    play: str = setting(
        "auto", "What to play; auto takes the pictures if there are any.", choices=("auto", "images", "poses")
    )
    robot: str = setting("", "A robot's map, to start the robot node. It still has to be enabled.")


def _replay(arguments: Arguments) -> Iterator[Node]:
    chosen, replay = arguments.settings(BagSettings), arguments.settings(ReplaySettings)
    if not chosen.bag:
        raise PoseError("There is no bag to replay. Name one with bag:=FOLDER_OR_FILE.")
    cameras = _cameras_in(chosen.bag, replay.play, chosen.cameras)
    arguments = with_hands(arguments) if replay.robot else arguments
    nodes = [*(tracking_nodes(arguments, cameras) if cameras else display_nodes(arguments, ()))]
    nodes += [robot_node(arguments)] if replay.robot else []
    yield from (node.simulated() for node in nodes)

    awaited = [*(f"{namespace(camera)}/landmarks" for camera in cameras), "pose/body"]
    if arguments.settings(WithViewer).viewer or arguments.settings(RecordSettings).record:
        awaited.append("avatar/pose")
    player = arguments.parameters(BagSettings, PlayerSettings, RigSettings, FrameSettings)
    player |= {"cameras": chosen.cameras or cameras, "wait_for": tuple(awaited)}
    yield Node("pose_ros", "player", parameters=player, sends_images=bool(cameras), ends_launch=True)


def _cameras_in(bag: str, play: str, wanted: tuple[str, ...]) -> tuple[str, ...]:
    """Asks the nodes' Python, which has the libraries that read bags. Outside a workspace, that is ours."""
    scripts = installed("lib/pose_ros/bag_contents")
    command = [str(scripts[0])] if scripts else [sys.executable, "-m", "pose_ros.bags.contents"]
    answer = subprocess.run([*command, bag, play, *wanted], capture_output=True, text=True, check=False)
    if answer.returncode:
        raise PoseError(answer.stderr.strip())
    return tuple(json.loads(answer.stdout))


REPLAY = Launch(
    (BagSettings, PlayerSettings, RigSettings, *ROBOT_SETTINGS, *TRACKING, FrameSettings, ReplaySettings),
    _replay,
)

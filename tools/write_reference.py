"""Writes docs/settings.md from the commands, the launch files and the settings classes.

make docs
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

from avatar_retarget.settings import VmcSettings
from avatar_viz.node_settings import FilmSettings, PlaceSettings, WithViewer
from avatar_viz.settings import PerformerSettings
from avatar_world.controls.settings import ControllerSettings, DriveSettings
from avatar_world.fitness.settings import FitnessSettings
from avatar_world.room.settings import PeerSettings, RoomSettings
from avatar_world.settings import WorldSettings
from avatar_world.voice.settings import VoiceSettings
from hand_studio.node_settings import StudioNodeSettings
from hand_studio.settings import HandSettings
from pose_app.cli.commands import app
from pose_bringup.graph import Launch, as_text
from pose_bringup.graphs import VIEWER
from pose_bringup.robots import ROBOT_SETTINGS
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.node_settings import CameraSettings, InStepSettings, PlaybackSettings, RigOutputSettings
from pose_capture.settings import SourceSettings
from pose_core.settings import Description, Settings
from pose_estimation.node_settings import RivalSettings, SilenceSettings
from pose_estimation.settings import FusionSettings, LandmarkSettings
from pose_ros.bags.settings import BagSettings, PlayerSettings, RecorderSettings, WaitSettings
from pose_ros.network.settings import GatewaySettings
from pose_ros.settings import (
    AvatarSettings,
    CameraListSettings,
    FrameSettings,
    ImageSettings,
    RecordSettings,
    RigSettings,
    TransportSettings,
)
from robot_teleop.settings import EpisodeSettings, WatchdogSettings

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/settings.md"

_IMAGES = (ImageSettings, FrameSettings, TransportSettings)
_RIG = (CameraListSettings, RigSettings, FrameSettings)
NODES: dict[str, tuple[type[Settings], ...]] = {
    "camera": (CameraSettings, SourceSettings, PlaybackSettings, InStepSettings, *_IMAGES),
    "virtual_camera": (PlaceSettings, FilmSettings, PerformerSettings, *_IMAGES),
    "calibrator": (CalibrationSettings, RigOutputSettings, TransportSettings, *_RIG),
    "landmarks": (LandmarkSettings, RivalSettings, TransportSettings),
    "fusion": (FusionSettings, SilenceSettings, *_RIG),
    "retarget": (AvatarSettings,),
    "vmc": (VmcSettings, AvatarSettings),
    "viewer": (*VIEWER, CameraListSettings),
    "world": (WorldSettings, ControllerSettings, FitnessSettings, WithViewer, *VIEWER, CameraListSettings),
    "gestures": (ControllerSettings, DriveSettings, WatchdogSettings),
    "room": (RoomSettings, PeerSettings, VoiceSettings),
    "robot": ROBOT_SETTINGS,
    "episodes": (EpisodeSettings,),
    "hand_studio": (HandSettings, StudioNodeSettings),
    "recorder": (RecordSettings, RecorderSettings),
    "player": (BagSettings, PlayerSettings, WaitSettings, RigSettings, FrameSettings),
    "gateway": (GatewaySettings,),
}
"""What each node declares. Only a running node can tell, so tests/ros compares the page with those."""

SECTIONS = {
    "pose_app": "Files and runs",
    "pose_core": "Files and runs",
    "pose_capture": "Cameras and calibration",
    "pose_estimation": "Tracking",
    "avatar_retarget": "The viewer and VMC",
    "avatar_viz": "The viewer and VMC",
    "avatar_world": "The world",
    "robot_teleop": "Robots",
    "hand_studio": "The hand studio",
    "pose_ros": "ROS and bags",
    "pose_bringup": "Launch",
}
"""The heading for the settings that each package defines."""

INTRODUCTION = """\
<!-- `make docs` writes this page from the source. Do not edit it. -->
# Commands, launch files and settings

A setting has one name everywhere. `every_frame` is `--every-frame` for a command, `every_frame=True` in
Python, `every_frame:=true` for a launch file, and a node's parameter. A command turns a switch off with
`--no-`, and repeats an option to give a list; launch takes a list with commas. The last column names the
commands, nodes and launch files that take it; "launch" alone means three files or more.
"""


@dataclass(frozen=True)
class Row:
    section: str
    name: str
    default: str
    meaning: str


def _subclasses(base: type[Settings]) -> list[type[Settings]]:
    return [kind for child in base.__subclasses__() for kind in (child, *_subclasses(child))]


def _row(kind: type[Settings], name: str, default: object, description: Description) -> Row:
    meaning = description.help
    if description.choices:
        meaning += f" One of {', '.join(description.choices)}."
    if description.within:
        meaning += " From {:.10g} to {:.10g}.".format(*description.within)
    return Row(SECTIONS[kind.__module__.partition(".")[0]], name, as_text(default), meaning)


def _commands(group: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in getattr(group, "commands", {}).items():
        yield path + name, command
        yield from _commands(command, f"{path}{name} ")


def _launches() -> Iterator[tuple[str, str, Launch]]:
    """Each launch file's name, docstring and graph. The files import ROS, so they are read and not run."""
    for file in sorted(ROOT.glob("launch/*.launch.py")):
        source = file.read_text(encoding="utf-8")
        ((module, name),) = re.findall(r"describe\((\w+)\.(\w+)\)", source)
        launch = getattr(import_module(f"pose_bringup.{module}"), name)
        yield file.name.partition(".")[0], ast.get_docstring(ast.parse(source)) or "", launch


def _table(header: str, rows: list[list[str]]) -> str:
    columns = header.split(",")
    lines = [f"| {' | '.join(cells)} |".replace("|  |", "| |") for cells in (columns, *rows)]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:], ""])


def _code(text: str) -> str:
    return f"`{text}`" if text else ""


def page() -> str:
    commands, launches = dict(_commands(typer.main.get_command(app))), list(_launches())
    known = {
        (name, description.help): _row(kind, name, default, description)
        for kind in _subclasses(Settings)
        for name, default, description in kind.describe()
    }
    takers: dict[Row, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, command in commands.items():
        for option in command.params:
            if option.param_type_name == "option":
                key = option.opts[0].removeprefix("--").replace("-", "_")
                default = "" if option.default is None else as_text(option.default)
                own = Row(SECTIONS["pose_app"], key, default, option.help)
                row = known.get((key, option.help.removesuffix(" May be repeated.")), own)
                takers[row]["commands"].append(_code(name))
    for name, kinds in NODES.items():
        for kind in kinds:
            for key, _, description in kind.describe():
                takers[known[key, description.help]]["nodes"].append(name)
    for name, _, launch in launches:
        for key, (_, text) in launch.arguments().items():
            takers[known[key, text]]["launches"].append(name)

    def where(row: Row) -> str:
        found = takers[row]
        nodes = f"{', '.join(found['nodes'])} node{'s' * (len(found['nodes']) > 1)}" if found["nodes"] else ""
        files = ", ".join(found["launches"]) if len(found["launches"]) < 3 else ""
        launch = f"{files} launch".strip() if found["launches"] else ""
        return "; ".join(filter(None, [", ".join(found["commands"]), nodes, launch]))

    def usage(name: str, command: Any) -> str:
        arguments = (p for p in command.params if p.param_type_name == "argument")
        return " ".join(["pose", name, *(p.metavar + "..." * (p.nargs < 0) for p in arguments)])

    parts = [
        INTRODUCTION,
        "## Commands\n\n`pose COMMAND --help` says more.\n",
        _table("command,does", [[_code(usage(*each)), each[1].short_help] for each in commands.items()]),
        "## Launch files\n\n`ros2 launch pose_bringup NAME.launch.py --show-args` lists its arguments.\n",
        _table("name,does", [[_code(name), text] for name, text, _ in launches]),
    ]
    for section in dict.fromkeys(SECTIONS.values()):
        rows = sorted((row for row in takers if row.section == section), key=lambda row: row.name)
        cells = [[_code(row.name), _code(row.default), row.meaning, where(row)] for row in rows]
        parts += [f"## {section}\n", _table("setting,default,meaning,taken by", cells)]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")

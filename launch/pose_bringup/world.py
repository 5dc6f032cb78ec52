"""The nodes of world.launch.py: those of another launch file, with the world in place of the viewer."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from avatar_viz.node_settings import WithViewer
from avatar_world.controls.settings import ControllerSettings, DriveSettings
from avatar_world.fitness.settings import FitnessSettings
from avatar_world.room.invitation import ask
from avatar_world.room.settings import ASK, RoomSettings
from avatar_world.settings import WorldSettings
from avatar_world.voice.settings import VoiceSettings
from pose_bringup.graph import Arguments, Launch
from pose_bringup.graphs import ANY_CAMERAS, DEMO, DUAL_CAMERA, SINGLE_CAMERA, VIEWER, CameraChoice
from pose_bringup.node import Node
from pose_core.settings import setting
from robot_teleop.settings import WatchdogSettings

VIRTUAL = "virtual"
_WORLD = (WorldSettings, ControllerSettings, FitnessSettings)
_GESTURES = (ControllerSettings, DriveSettings, WatchdogSettings)


@dataclass(frozen=True)
class Cameras(CameraChoice):
    source: str = setting("0", f"One camera, or {VIRTUAL} for the virtual performer.")


def _world(arguments: Arguments) -> Iterator[Node]:
    cameras, room = arguments.settings(Cameras), arguments.settings(RoomSettings)
    if cameras.several:
        nodes = list(DUAL_CAMERA.nodes(arguments))
    elif cameras.source == VIRTUAL:
        arguments = arguments.with_defaults(performer="world", show_cameras="true")
        nodes = list(DEMO.nodes(arguments))
    else:
        nodes = list(SINGLE_CAMERA.nodes(arguments))
    yield from (node for node in nodes if node.executable != "viewer")
    names = next(node.parameters["cameras"] for node in nodes if node.executable == "fusion")
    world = arguments.parameters(*_WORLD, *VIEWER) | vars(arguments.settings(WithViewer)) | {"cameras": names}
    yield Node("avatar_world", "world", parameters=world, carries_chat=bool(room.room), ends_launch=True)
    yield Node("avatar_world", "gestures", parameters=arguments.parameters(*_GESTURES), moves_robot=True)
    if room.room:
        if room.invitation == ASK:  # before the nodes fill the terminal, and not again if this one respawns
            ask(room, os.environ)
        parameters = arguments.without("invitation", ASK).parameters(RoomSettings, VoiceSettings)
        yield Node("avatar_world", "room", parameters=parameters, joins=room.room, carries_chat=True)


WORLD = Launch((RoomSettings, VoiceSettings, *_WORLD, *_GESTURES, *ANY_CAMERAS, Cameras), _world)

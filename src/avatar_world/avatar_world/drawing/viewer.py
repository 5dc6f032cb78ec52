"""The viewer that shows the world."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from avatar_retarget.avatar import Avatar
from avatar_viz.display.orbit import OrbitCamera
from avatar_viz.display.window import TYPED
from avatar_viz.rendering.offscreen import OffscreenRenderer
from avatar_viz.rendering.stage import Stage
from avatar_viz.settings import ViewerSettings
from avatar_viz.viewer import Viewer
from avatar_world.drawing.captions import ChatBox, NameTags, Scoreboard, VoicePanel
from avatar_world.drawing.chase_camera import ChaseCamera
from avatar_world.drawing.dynamic_resolution import ResolutionController, Upscaler
from avatar_world.drawing.hud import Hud
from avatar_world.drawing.stage import Yard
from avatar_world.fitness.screen import Screen
from avatar_world.room.visit import Visit
from avatar_world.voice.settings import Talk
from avatar_world.world import NO_ROOM, World
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.io.output_files import OutputFile

NEEDS_ROS = "Rooms need ROS: to meet others, run world.launch.py with room:=NAME."
INVITATION = 8.0
"""Seconds for which a newcomer is told how to open the game."""


class WorldViewer(Viewer):
    """Each `draw` takes a scene from the world. Hand the people to the world's `track`."""

    keys = "Drag: orbit     Wheel: zoom     R: reset     C: cameras     Enter: chat     H: help     Q: quit"

    def __init__(
        self,
        world: World,
        avatar: Avatar,
        settings: ViewerSettings,
        video: OutputFile | Path | None = None,
        visit: Callable[[], Visit] = lambda: NO_ROOM,
        say: Callable[[str], None] | None = None,
    ) -> None:
        """In a room, `visit` gives its news for each frame, and `say` takes each line that is typed."""
        super().__init__(avatar, settings, video)
        self._world, self._visit, self._say, self._now = world, visit, say, 0.0
        self.playback = world.playback
        overlay = self._overlay
        self._tags, self._scoreboard, self._hud = NameTags(overlay), Scoreboard(overlay), Hud(overlay)
        self._chat, self._voices = ChatBox(overlay), VoicePanel(overlay, keys=self.video is None)
        self._held = self._hands_free = self._in_room = False
        self.ears: Floats | None = None
        """(2, 2) beside the avatar, and turned so that a voice on the screen's left is heard on the left."""
        self._invited: float | None = None
        output, self._resolution = self._screen.canvas.output, ResolutionController()
        self._upscaler = Upscaler(output) if self.video is None and Upscaler.suits(output) else None
        self.scale = 1.0
        """The share of the window's height at which the scene is drawn."""

    @property
    def talk(self) -> Talk:
        """What the keys ask of the microphone."""
        return Talk.HELD if self._held else Talk.HANDS_FREE if self._hands_free else Talk.OFF

    def draw(self, now: float) -> bool:
        began = time.perf_counter()
        if (is_open := super().draw(now)) and self._upscaler:
            self.scale = self._resolution(time.perf_counter() - began, self._screen.canvas.size[1])
            self._upscaler.set_scale(self.scale)
        return is_open

    def _set_up(self, avatar: Avatar, stature: float) -> tuple[Stage, OrbitCamera]:
        self._yard, self._chase = Yard(avatar), ChaseCamera(stature)
        return self._yard, self._chase

    def _make_renderer(self, size: tuple[int, int]) -> OffscreenRenderer:
        return OffscreenRenderer(self._yard, size)

    def _arrange(self, now: float, size: tuple[int, int]) -> Camera:
        self._now = now
        self.scene = scene = self._world(now, self._visit())
        """The one that was drawn last."""
        self._chase.chase(scene, now)
        camera = self._chase.camera(size)
        self._tags.show(self._yard.show_scene(scene, camera, now, self.scale), camera, self.mirrored)
        ears = scene.ears(math.atan2(camera.rotation[1, 2], camera.rotation[0, 2]))
        self.ears, self._in_room = ears[::-1] if self.mirrored else ears, scene.voices is not None
        if not self._in_room:  # so that a room that starts later, or again, finds the microphone off
            self._held = self._hands_free = False
        return camera

    def _annotate(self, now: float, size: tuple[int, int], tidy: bool = False) -> None:
        scene, playing = self.scene, self.scene.game.playing
        super()._annotate(now, size, playing)
        if playing or scene.game.both_hands or self.playback.notice or self._invited is None:
            self._invited = now
        self._hud.show(scene.game if now - self._invited < INVITATION else Screen(), size)
        self._scoreboard.show(0 if playing else scene.goals, now, size)
        for line in scene.chat:
            self._chat.add(line, now)
        self._chat.show(now, size, not playing)
        self._voices.show(scene.voices, self.talk, size)

    def _press(self, key: str) -> None:
        if key.startswith(TYPED):
            typing = self._chat.draft is not None
            line = self._chat.type(key.removeprefix(TYPED))
            if self._say and line:
                self._say(line)
            elif not self._say and not typing and self._chat.draft is not None:
                self._chat.add(NEEDS_ROS, self._now)  # the line stays open, or a Q typed next would quit
        elif key == "space-up":
            self._held = False
        elif self._chat.draft is not None:
            self._chat.draft = None if key == "escape" else self._chat.draft
        elif key == "space":
            self._held = self._in_room
        elif key == "t":
            self._hands_free = self._in_room and not self._hands_free
        else:
            super()._press(key)

"""Shows avatars on the stage beside the cameras' images: in a window, or in a video."""

import logging
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Self

from avatar_retarget.avatar import Avatar
from avatar_viz.display.camera_wall import CameraWall
from avatar_viz.display.orbit import OrbitCamera
from avatar_viz.display.overlay import Label, Overlay
from avatar_viz.display.playback import Playback
from avatar_viz.display.video import recording, spare_name
from avatar_viz.display.window import Window
from avatar_viz.rendering.canvas import has_display
from avatar_viz.rendering.offscreen import LayeredRenderer, OffscreenRenderer
from avatar_viz.rendering.stage import Stage
from avatar_viz.settings import ViewerSettings
from pose_core.cameras.camera import Camera
from pose_core.frame import Frame
from pose_core.io.output_files import OutputFile
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses

logger = logging.getLogger(__name__)

AMBER = (0.62, 0.33, 0.02, 0.9)


class Viewer:
    """Any thread may give it things to show. The thread that made it draws and closes it.

    As a context manager, it discards its video if the block raises. It replaces only an earlier video of its
    own: see `OutputFile`.
    """

    keys = "Drag: orbit     Wheel: zoom     R: reset     M: mirror     C: cameras     H: help     Q: quit"

    def __init__(
        self, avatar: Avatar, settings: ViewerSettings, video: OutputFile | Path | None = None
    ) -> None:
        if video is None and not has_display():
            video = OutputFile(spare_name(), live=True)
            logger.info("There is no display, so the viewer records to %s.", video.path.resolve())
        self._file = OutputFile(video) if isinstance(video, Path) else video
        self.mirrored, self._help = settings.mirror_view, video is None
        self.shows_cameras = video is None if settings.show_cameras is None else settings.show_cameras
        """People use an avatar in order not to be seen, so a file shows the cameras only on request."""
        self.wants_cameras = self.shows_cameras or video is None
        """In a window, a key can show them later."""
        stature = max(avatar.rest.position("head")[2], 0.9 * avatar.surface(avatar.rest)[:, 2].max())
        self.playback, self._overlay = Playback(), Overlay()
        self._stage, self.orbit = self._set_up(avatar, stature)
        self._wall = CameraWall(self._overlay)
        self._figures, self._keys = Label(self._overlay), Label(self._overlay)
        self._notice = Label(self._overlay, AMBER)
        self._view: object = None
        self._open = True
        with ExitStack() as stack:
            self._screen = (
                self._make_renderer(settings.size) if video else Window(self._stage.root, settings.size)
            )
            stack.callback(self._screen.canvas.close)
            self._screen.canvas.set_overlay(self._overlay.camera)
            if self._file:
                self._recording = stack.enter_context(recording(self._file, settings.size))
            self._resources = stack.pop_all()

    @property
    def video(self) -> Path | None:
        """The file being recorded; None for a window."""
        return self._file.path if self._file else None

    def show_poses(self, poses: Poses) -> None:
        self.playback.add(poses)

    def show_view(self, frame: Frame | None, landmarks: Landmarks | None) -> None:
        """A camera's newest image, its newest landmarks, or both."""
        for update in (frame, landmarks):
            if update and self.wants_cameras:
                self._wall.add(update)

    def draw(self, now: float) -> bool:
        """Draw one frame for `now`, in seconds on the stamps' clock. False once the user has quit."""
        screen = self._screen
        if self._open and isinstance(screen, Window):
            self._handle_input(screen)
        if not self._open:
            return False
        self.prepare(now)
        if isinstance(screen, Window):
            screen.canvas.draw()
        else:
            self._recording.write(screen.render(), now)
        return True

    def prepare(self, now: float) -> None:
        """The part of `draw` that puts everything in its place."""
        screen = self._screen
        size = screen.canvas.size
        camera = self._arrange(now, size)
        view = camera.world_from_camera.tobytes(), size, self.mirrored
        if view != self._view:
            self._view = view
            self._stage.light(self.orbit.shot[:3], self.orbit.front)
            (screen.canvas if isinstance(screen, Window) else screen).look_through(camera, self.mirrored)
        self._overlay.resize(*size)
        self._annotate(now, size)

    def close(self) -> None:
        """Closes the window, or finishes the video."""
        self.__exit__(None, None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._open = False
        self._resources.__exit__(kind, error, trace)

    def _set_up(self, avatar: Avatar, stature: float) -> tuple[Stage, OrbitCamera]:
        return Stage(avatar), OrbitCamera(stature)

    def _make_renderer(self, size: tuple[int, int]) -> OffscreenRenderer:
        return LayeredRenderer(self._stage, size)

    def _arrange(self, now: float, size: tuple[int, int]) -> Camera:
        """Put everything in its place, and give the camera that looks at it."""
        people = self.playback.people(now)
        self.orbit.follow(people, now)
        self._stage.show(people, now)
        return self.orbit.camera(size)

    def _press(self, key: str) -> None:
        match key:
            case "m":
                self.mirrored = not self.mirrored
            case "c":
                self.shows_cameras = not self.shows_cameras
            case "h":
                self._help = not self._help
            case "r":
                self.orbit.reset()
            case "wheel_up" | "wheel_down":
                self.orbit.zoom(1 if key == "wheel_up" else -1)
            case "q" | "escape":
                self._open = False

    def _handle_input(self, window: Window) -> None:
        for key in window.presses():
            self._press(key)
        self._open &= window.is_open
        if self._open:
            right, down = window.drag()
            self.orbit.drag(-right if self.mirrored else right, down)

    def _annotate(self, now: float, size: tuple[int, int], tidy: bool = False) -> None:
        """Places the overlay's images and labels. `tidy` hides them, to make room for the game."""
        width, height = size
        margin, letters = height // 60, min(height, width) / 40
        rate, delay = self.playback.rate, self.playback.delay
        figures = [f"{rate:.{0 if rate > 5 else 1}f} poses/s"] if rate else []
        if 0.0005 < delay < 60:  # files have none, and a recording's stamps are from another day
            figures.append(f"{1000 * delay:.0f} ms delay")
        if self.mirrored:
            figures.append("mirror")
        self._wall.update(now, size, self.shows_cameras and not tidy, self.mirrored)
        keys, notice = self.keys if self._help and not tidy else "", "" if tidy else self.playback.notice
        self._figures.show("" if tidy else "     ".join(figures), margin, margin + 1.5 * letters, letters)
        self._keys.show(keys, width / 2, height - margin, 0.85 * letters, anchor=0.5)
        self._notice.show(notice, width / 2, 0.13 * height, 1.2 * letters, anchor=0.5)

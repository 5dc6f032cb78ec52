"""The viewer's window as a player, with pause, steps, a time line, speed, loop and fixed views."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from avatar_retarget.avatar import Avatar
from avatar_viz.display.orbit import VIEWS
from avatar_viz.display.playback import people_between
from avatar_viz.display.window import Window
from avatar_viz.player.control_bar import HEIGHT, ControlBar, letter_size
from avatar_viz.player.retargeted_take import RetargetedTake
from avatar_viz.player.transport import Mark, Transport
from avatar_viz.settings import PlayerSettings, ViewerSettings
from avatar_viz.viewer import Viewer
from pose_core.cameras.camera import Camera
from pose_core.pose import Poses

READ_AHEAD = 200
"""Frames that are read for each picture until the take is whole, so that a long one begins at once."""
LONGEST_STEP = 0.25
"""Seconds between two pictures. After a longer stall the take goes on late, rather than jump."""
ACTIONS = {
    "space": "play",
    "arrow_left": "back",
    "arrow_right": "forward",
    "arrow_down": "slower",
    "arrow_up": "faster",
    "l": "loop",
    **{view[0]: view for view in VIEWS},
}
"""The button that each key stands for."""


class Player(Viewer):
    """It closes at the take's end, unless the user has touched it."""

    keys = (
        "Space: pause     Left, Right: step     Up, Down: speed     N: next mark     Drag: orbit     Q: quit"
    )

    def __init__(
        self,
        avatar: Avatar,
        settings: ViewerSettings,
        playing: PlayerSettings,
        moments: Iterator[Poses],
        find_marks: Callable[[Sequence[Poses]], Sequence[Mark]],
    ) -> None:
        """The `moments` are people's, with rising stamps that the time line shows as they are."""
        self._take, self._unread, self._find_marks = [next(moments)], moments, find_marks
        super().__init__(avatar, settings)
        self._times = [self._take[0].stamp]
        self.transport = Transport(self._times, playing)
        self._avatars, self._bar = RetargetedTake(self._take, avatar), ControlBar(self._overlay)
        self._now: float | None = None
        self._held: str | None = None
        """What the pointer was pressed on, as `ControlBar.under` names it, until it is let go."""
        self._is_touched = False

    def _arrange(self, now: float, size: tuple[int, int]) -> Camera:
        transport = self.transport
        self._read_on()
        if self._now is not None and self._held != "track":
            transport.advance(min(now - self._now, LONGEST_STEP))
        self._now = now
        self._open &= self._is_touched or not transport.has_ended
        before, after = self._avatars[max(transport.frame - 1, 0)], self._avatars[transport.frame]
        people = list(people_between(before, after, transport.time).values())
        self.orbit.follow(people, now)
        self._stage.show(people, transport.time)
        # The picture moves up by half the bar, so that the feet stay clear of it.
        camera = self.orbit.camera(size)
        return replace(
            camera, matrix=camera.matrix - [[0, 0, 0], [0, 0, HEIGHT * letter_size(size) / 2], [0, 0, 0]]
        )

    def _annotate(self, now: float, size: tuple[int, int], tidy: bool = False) -> None:
        transport, letters = self.transport, letter_size(size)
        self._bar.show(transport, size)
        self._keys.show(
            self.keys if self._help else "", size[0] / 2, 1.6 * letters, 0.8 * letters, anchor=0.5
        )
        notices = [mark.text for mark in transport.marks if mark.start <= transport.time <= mark.end]
        if not self._take[transport.frame].people:
            notices = ["Nobody in view"]
        self._notice.show("; ".join(notices[:2]), size[0] / 2, 3.6 * letters, letters, anchor=0.5)

    def _handle_input(self, window: Window) -> None:
        for key in window.presses():
            self._is_touched |= not key.endswith("-up")  # the Enter that ran the command may end here
            if key == "mouse1":
                self._held = self._bar.under(*window.pointer)
                self._act(self._held)
            self._scrub(window)
            if key == "mouse1-up":
                self._held = None
            self._press(key)
        self._open &= window.is_open
        if self._open:
            self._scrub(window)
            right, down = window.drag()
            if self._held is None:
                self.orbit.drag(-right if self.mirrored else right, down)

    def _scrub(self, window: Window) -> None:
        if self._held == "track":
            self.transport.seek(self._bar.time_at(window.pointer[0], self.transport))

    def _press(self, key: str) -> None:
        """Only the arrows repeat while they are held."""
        super()._press(key)
        self._act(ACTIONS.get(key.removesuffix("-repeat") if key.startswith("arrow") else key, key))

    def _act(self, action: str | None) -> None:
        transport = self.transport
        match action:
            case "play":
                transport.play_or_pause()
            case "back" | "forward":
                transport.step(1 if action == "forward" else -1)
            case "slower" | "faster":
                transport.change_speed(faster=action == "faster")
            case "loop":
                transport.loops = not transport.loops
            case "home" | "end":
                transport.seek(self._times[0 if action == "home" else -1])
            case "n":
                transport.skip_to_mark()
            case str() if action in VIEWS:
                self.orbit.look_from(action)

    def _read_on(self) -> None:
        if self.transport.is_complete:
            return
        more = list(islice(self._unread, READ_AHEAD))
        self._take += more
        self._times += (bodies.stamp for bodies in more)
        if len(more) < READ_AHEAD:
            self.transport.is_complete, self.transport.marks = True, self._find_marks(self._take)

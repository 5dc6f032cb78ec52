"""The player's buttons and time line, along the bottom of its window."""

import numpy as np

from avatar_viz.display.orbit import VIEWS
from avatar_viz.display.overlay import Box, Inset, Label, Overlay
from avatar_viz.player.transport import Transport
from pose_core.time_range import minutes_and_seconds

PANEL, BUTTON, PLAYHEAD = (0.06, 0.08, 0.12, 0.8), (0.25, 0.3, 0.38, 1.0), (1.0, 1.0, 1.0, 1.0)
CLEAR = (0.0, 0.0, 0.0, 0.0)
TRACK, MARKED = (84, 96, 114), (255, 170, 40)
HEIGHT = 4.2
"""Of the whole bar, in the height of its letters."""


class ControlBar:
    def __init__(self, overlay: Overlay) -> None:
        self._panel, self._track = Box(overlay, PANEL), Inset(overlay)
        self._playhead, self._clock = Box(overlay, PLAYHEAD), Label(overlay, CLEAR)
        names = ("play", "back", "forward", "slower", "faster", "loop", *VIEWS)
        self._buttons = {name: (Box(overlay, BUTTON), Label(overlay, CLEAR)) for name in names}
        self._spans: dict[str, tuple[float, float]] = {}
        """The left and right edge of each button, and of the "track", in pixels."""
        self._top = self._row = 0.0
        self._drawn: object = None

    def show(self, transport: Transport, size: tuple[int, int]) -> None:
        width, height = size
        letters = letter_size(size)
        self._top, self._row = height - HEIGHT * letters, height - 2.2 * letters
        self._panel.show(0, self._top, width, HEIGHT * letters)
        self._show_track(transport, round(letters), width - round(letters), letters)
        texts = {
            "play": "Pause" if transport.is_playing else "Play",
            "back": "<",
            "forward": ">",
            "slower": "Slower",
            "faster": "Faster",
            "loop": "Loop: on" if transport.loops else "Loop: off",
        }
        left, baseline = letters, height - 0.5 * letters
        for name, (plate, label) in self._buttons.items():
            room = letters * (2 if name in ("back", "forward") else 5 if name == "loop" else 4)
            plate.show(left, baseline - 1.4 * letters, room, 1.4 * letters)
            label.show(texts.get(name, name.title()), left + room / 2, baseline, letters, anchor=0.5)
            self._spans[name], left = (left, left + room), left + room + 0.3 * letters
        now, last = map(minutes_and_seconds, (transport.time, transport.times[-1]))
        clock = f"{transport.speed:g}x     {now} / {last}"
        self._clock.show(clock, width - letters / 2, baseline, letters, anchor=1)

    def under(self, x: float, y: float) -> str | None:
        """The name of the button at that pixel, or "track"; "" elsewhere on the bar, and None off it."""
        if y < self._top:
            return None
        if y < self._row:
            return "track"
        return next((name for name in self._buttons if self._spans[name][0] <= x < self._spans[name][1]), "")

    def time_at(self, x: float, transport: Transport) -> float:
        return float(np.interp(x, self._spans["track"], (transport.times[0], transport.times[-1])))

    def _show_track(self, transport: Transport, left: int, right: int, letters: float) -> None:
        """Marks are as bright as they are coloured, and at least two pixels wide."""
        ends, length = (transport.times[0], transport.times[-1]), max(right - left, 1)
        self._spans["track"], top = (left, right), round(self._top + 0.7 * letters)
        if (state := (ends, transport.marks, length, letters)) != self._drawn:
            self._drawn, pixels = state, np.full((max(round(0.6 * letters), 1), length, 3), TRACK, np.uint8)
            for mark in transport.marks:
                first, last = np.interp((mark.start, mark.end), ends, (0, length - 2)).astype(int)
                pixels[:, first : last + 2] = MARKED
            self._track.set_pixels(pixels)
        self._track.show(left, top)
        x = float(np.interp(transport.time, ends, (left, right)))
        self._playhead.show(x - 0.15 * letters, top - 0.35 * letters, 0.3 * letters, 1.3 * letters)


def letter_size(size: tuple[int, int]) -> float:
    """In pixels. The buttons and the clock take about fifty letters' room."""
    return min(size[0] / 54, size[1] / 36)

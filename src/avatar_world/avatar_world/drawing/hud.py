"""The fitness game's screens, large enough to read from across a room."""

from avatar_viz.display.overlay import Colour, Overlay
from avatar_world.drawing.hud_pen import WHITE, Pen, Point
from avatar_world.fitness.screen import Choice, Screen
from pose_core.humanoid import SIDES

TINY, SMALL, MEDIUM, LARGE = 5.5, 6.5, 8.5, 10.0
"""Sizes of text, where the image is 90 high."""
PLATE: Colour = (0.05, 0.07, 0.13, 0.84)
INK: Colour = (0.05, 0.07, 0.13, 1.0)
FAINT: Colour = (1.0, 1.0, 1.0, 0.2)
PALE: Colour = (0.76, 0.83, 0.93, 1.0)
GREEN: Colour = (0.33, 0.9, 0.55, 1.0)
AMBER: Colour = (1.0, 0.78, 0.22, 1.0)
RED: Colour = (1.0, 0.36, 0.33, 1.0)

# The left half of a figure 50 high, seen from behind: each bone's ends, and whether it belongs to a leg.
_LIMBS = {
    "UpperArm": ((-5.5, -13), (-9.5, -5.5), False),
    "LowerArm": ((-9.5, -5.5), (-12, 2), False),
    "UpperLeg": ((-2.6, 2), (-3.6, 12.5), True),
    "LowerLeg": ((-3.6, 12.5), (-4, 23), True),
    "Foot": ((-4, 23), (-6.5, 23.5), True),
}


class Hud:
    def __init__(self, overlay: Overlay) -> None:
        self._pen = Pen(overlay)
        self._shown: tuple[Screen, tuple[int, int]] | None = None

    def show(self, screen: Screen, size: tuple[int, int]) -> None:
        """`size` is the overlay's, in pixels."""
        if (screen, size) == self._shown:
            return
        self._shown, pen = (screen, size), self._pen
        pen.begin(size)
        match screen.phase:
            case "closed":
                _invitation(pen, screen)
                return
            case "framing":
                _figure(pen, screen)
            case "ready" | "exercise":
                _dial(pen, screen)
            case "summary":
                _results(pen, screen)
        _heading(pen, screen)
        for choice in screen.choices:
            _card(pen, choice, screen)
        _message(pen, screen)


def _invitation(pen: Pen, screen: Screen) -> None:
    if screen.message:
        width, y = pen.measure(screen.message, TINY) + 14, 0.88 * pen.height
        left = pen.width - 3 - width
        pen.box((left + width / 2, y), (width, 8.5), PLATE, corner=5)
        _gesture(pen, (left + 4.5, y), 3.4, SIDES, screen.both_hands)
        pen.text(screen.message, (left + 10, y), TINY, anchor=0)


def _gesture(pen: Pen, middle: Point, radius: float, sides: tuple[str, ...], progress: float) -> None:
    """A little figure that holds these hands up, in a ring that fills while the player does so."""

    def at(x: float, y: float) -> Point:
        return middle[0] + x * radius, middle[1] + y * radius

    pen.arc(middle, radius, radius / 6, 1, FAINT)
    pen.arc(middle, radius, radius / 6, progress, GREEN)
    pen.line(at(0, -0.22), at(0, -0.22), 0.34 * radius, WHITE)
    pen.line(at(0, 0.2), at(0, 0.5), 0.34 * radius, WHITE)
    for side, sign in (("left", -1), ("right", 1)):
        hand = at(0.44 * sign, -0.46 if side in sides else 0.48)
        pen.line(at(0.2 * sign, 0.1), hand, 0.15 * radius, AMBER if side in sides else WHITE)


def _heading(pen: Pen, screen: Screen) -> None:
    """The title, with the way through the course above it; to its right, the score or the way out."""
    index, count = screen.place
    width = min(max(pen.measure(screen.title, LARGE), 40), 76)
    pen.box((8 + width / 2, 10.5), (width + 10, 15), PLATE)
    pen.text(screen.title, (8, 11.2 if count else 10.5), LARGE, anchor=0, room=width)
    for step in range(count):
        colour = GREEN if step < index else WHITE if step == index else FAINT
        pen.box((8 + (step + 0.5) * width / count, 5.4), (width / count - 1.5, 1.2), colour)

    scored = screen.phase in ("exercise", "summary") and screen.both_hands < 0.3
    text, right = str(screen.score) if scored else "Leave", pen.width - 8
    width = max(pen.measure(text, LARGE if scored else SMALL), 14) + 13
    pen.box((right - width / 2, 10.5), (width + 10, 15), PLATE)
    pen.text(text, (right, 10.5), LARGE if scored else SMALL, AMBER if scored else WHITE, anchor=1)
    if scored:
        pen.star((right - width + 4.5, 10.9), 5, AMBER)
    else:
        _gesture(pen, (right - width + 4.5, 10.5), 6, SIDES, screen.both_hands)


def _message(pen: Pen, screen: Screen) -> None:
    """At the right, clear of the player's feet."""
    if screen.message:
        width = min(pen.measure(screen.message, MEDIUM), 142)
        at = pen.width - 9 - width / 2, pen.height - 9
        plate, ink = {"plain": (PLATE, WHITE), "praise": (GREEN, INK), "hint": (AMBER, INK)}[screen.tone]
        pen.box(at, (width + 12, 12.5), plate, corner=7)
        pen.text(screen.message, at, MEDIUM, ink, room=width)


def _dial(pen: Pen, screen: Screen) -> None:
    """The countdown, or the repetitions with a gauge under them that fills as each is made."""
    x, y = middle = 23, pen.height / 2 - 2
    pen.line(middle, middle, 40, PLATE)
    pen.arc(middle, 18.5, 3, 1, FAINT)
    if screen.phase == "ready":
        pen.arc(middle, 18.5, 3, screen.gauge, AMBER)
        pen.text(str(screen.count), (x, y - 3), 20, AMBER)
        pen.text("Ready", (x, y + 8.5), SMALL, PALE)
        return
    pen.arc(middle, 18.5, 3, screen.count / screen.target, GREEN)
    pen.text(str(screen.count), (x, y - 3), 20 + 7 * screen.flash, GREEN if screen.flash else WHITE)
    pen.text(f"of {screen.target}", (x, y + 9), SMALL, PALE)
    pen.line((x - 15, y + 25), (x + 15, y + 25), 5, PLATE)
    pen.line((x - 15, y + 25), (x - 15 + 30 * screen.gauge, y + 25), 3, GREEN if screen.gauge == 1 else PALE)


def _figure(pen: Pen, screen: Screen) -> None:
    """How to stand: a figure in the camera's image, green where it is seen and red where it must be."""
    x, y = 23, pen.height / 2 + 2

    def draw(bone: str, start: Point, end: Point, thickness: float, needed: bool, sign: int = 1) -> None:
        colour = GREEN if bone in screen.seen else RED if needed else (0.3, 0.33, 0.4, 1)
        ends = [(x + 0.85 * sign * across, y + 0.85 * down) for across, down in (start, end)]
        pen.line(ends[0], ends[1], thickness, colour)

    pen.box((x, y), (40, 54), PLATE)
    top, bottom = y - 24, y + (24 if screen.needs_legs else 4.5)
    for corner_x, corner_y in ((across, down) for across in (x - 17, x + 17) for down in (top, bottom)):
        for end in (
            (corner_x + 0.3 * (x - corner_x), corner_y),
            (corner_x, corner_y + (5 if corner_y == top else -5)),
        ):
            pen.line((corner_x, corner_y), end, 1, WHITE)
    for side, sign in (("left", 1), ("right", -1)):
        for part, (start, end, is_leg) in _LIMBS.items():
            needed = screen.needs_legs if is_leg else part == "UpperArm"
            draw(side + part, start, end, 3.8 if is_leg else 3, needed, sign)
    draw("hips", (0, -10.5), (0, -0.5), 8.6, True)
    draw("head", (0, -21), (0, -21), 7, True)


def _results(pen: Pen, screen: Screen) -> None:
    """Stars, and a bar for each exercise: green for clean repetitions, and amber for those with a hint."""
    top = pen.height / 2 - 25
    pen.box((37, top + 27), (68, 54), PLATE)
    for star in range(3):
        pen.star((37 + 14 * (star - 1), top + 8), 6.5, AMBER if star < screen.stars else FAINT)
    pitch = 38 / max(len(screen.results), 4)
    size = SMALL * pitch / 9.5
    for row, result in enumerate(screen.results):
        y = top + 13.5 + (row + 0.4) * pitch
        pen.text(result.title, (8, y), size, anchor=0, room=41)
        pen.text(f"{result.count}/{result.target}", (66, y), size, PALE, anchor=1, room=15)
        for count, colour in ((result.target, FAINT), (result.count, AMBER), (result.clean, GREEN)):
            width = 58 * count / result.target
            pen.box((8 + width / 2, y + 0.47 * pitch), (width, 0.14 * pitch), colour)


def _card(pen: Pen, choice: Choice, screen: Screen) -> None:
    """At the side of its hand; beside the results, one above the other."""
    lines = choice.lines if len(choice.lines) <= 5 else (*choice.lines[:4], "and more")
    width, height = (58, 19 + 7 * len(lines)) if lines else (42, 17)
    left, top = 3 if choice.side == "left" else pen.width - 3 - width, pen.height / 2 - 25
    if screen.phase == "summary":
        left, top = pen.width - 3 - width, top + 19 * (choice.side == "right")
    pen.box((left + width / 2, top + height / 2), (width, height), PLATE)
    _gesture(pen, (left + 8.5, top + 8.5), 6.5, (choice.side,), choice.progress)
    pen.text(choice.title, (left + 17, top + 8.5), 7.5, AMBER, anchor=0, room=width - 21)
    for row, line in enumerate(lines):
        pen.text(line, (left + 5, top + 20.5 + 7 * row), SMALL, anchor=0, room=width - 9)

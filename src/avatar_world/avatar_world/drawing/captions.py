"""The world's text: name tags, the goals, the microphone, the chat log and the line being typed."""

import textwrap
from collections import deque
from collections.abc import Sequence

import numpy as np

from avatar_viz.display.overlay import Label, Overlay
from avatar_world.room.text import MAX_LINE
from avatar_world.room.visit import Guest, Voices
from avatar_world.voice.settings import Talk
from pose_core.cameras.camera import Camera

GREEN, BLUE, RED = (0.05, 0.42, 0.2, 0.88), (0.08, 0.25, 0.55, 0.92), (0.78, 0.06, 0.06, 1.0)
CHEERING, READING = 2.5, 20.0
"""Seconds for which a goal is cheered, and a line of chat stays."""
ROWS, COLUMNS = 7, 52


class NameTags:
    def __init__(self, overlay: Overlay) -> None:
        self._overlay = overlay
        self._labels: list[Label] = []

    def show(self, guests: Sequence[Guest], camera: Camera, mirrored: bool) -> None:
        """All `guests` are in front of the camera."""
        self._labels += [Label(self._overlay) for _ in range(len(self._labels), len(guests))]
        for label in self._labels[len(guests) :]:
            label.node.hide()
        heads = np.array([guest.pose.position("head") for guest in guests]).reshape(-1, 3)
        heads[:, 2] += 0.27
        seen = (heads - camera.position) @ camera.rotation @ camera.matrix.T
        width, height = camera.size
        for label, guest, (x, y, depth) in zip(self._labels, guests, seen.tolist(), strict=False):
            size = height * min(max(0.14 / depth, 0.018), 0.03)
            label.show(guest.name, width - x / depth if mirrored else x / depth, y / depth, size, anchor=0.5)


class Scoreboard:
    def __init__(self, overlay: Overlay) -> None:
        self._count, self._cheer = Label(overlay, GREEN), Label(overlay, GREEN)
        self._goals, self._scored = 0, -np.inf

    def show(self, goals: int, now: float, size: tuple[int, int]) -> None:
        if goals == self._goals + 1:  # a room's count so far is nothing to cheer
            self._scored = now
        self._goals = goals or self._goals  # the game hides the count
        (width, height), since = size, now - self._scored
        self._count.show(f"Goals: {goals}" if goals else "", width / 2, height / 17, height / 36, anchor=0.5)
        letters = height / 12 * min(0.4 + 4 * since, 1)
        self._cheer.show(
            "GOAL!" if 0 <= since < CHEERING else "", width / 2, 0.22 * height, letters, anchor=0.5
        )


class VoicePanel:
    """Says whether the microphone is live, and who speaks. Nothing hides it, not even the game."""

    def __init__(self, overlay: Overlay, keys: bool) -> None:
        """It names the `keys` only in a window."""
        self._live, self._off, self._keys = Label(overlay, RED), Label(overlay), keys
        self._live.node.reparent_to(overlay.root, sort=1)  # over everything else
        self._speaking, self._muted = Label(overlay, GREEN), Label(overlay)

    def show(self, voices: Voices | None, talk: Talk, size: tuple[int, int]) -> None:
        letters, right, bottom = size[1] / 40, size[0] - size[1] // 60, 0.81 * size[1]
        live = "MICROPHONE ON" + "   T: turn off" * (talk is Talk.HANDS_FREE)
        off = "Microphone off" + "   Hold Space: talk   T: hands-free" * self._keys
        is_live = bool(voices and voices.microphone)
        self._live.show(live * is_live, right, bottom, 1.3 * letters, anchor=1)
        self._off.show(off if voices and not is_live else "", right, bottom, 0.85 * letters, anchor=1)
        voices = voices or Voices()
        rows = (self._speaking, "Speaking", voices.speaking), (self._muted, "Muted", voices.muted)
        for row, (label, heading, names) in enumerate(rows, 1):
            text = textwrap.shorten(f"{heading}: {', '.join(names)}", COLUMNS, placeholder=" ...")
            label.show(text if names else "", right, bottom - (0.4 + 1.6 * row) * letters, letters, anchor=1)


class ChatBox:
    def __init__(self, overlay: Overlay) -> None:
        self._labels, self._prompt = [Label(overlay) for _ in range(ROWS)], Label(overlay, BLUE)
        self._rows: deque[tuple[float, str]] = deque(maxlen=ROWS)
        self.draft: str | None = None
        """What has been typed; None while the keys work the view."""

    def add(self, line: str, now: float) -> None:
        self._rows.extend((now, row) for row in textwrap.wrap(line, COLUMNS, subsequent_indent="    "))

    def type(self, character: str) -> str:
        """Enter opens the line, and ends it. Returns the line that it ends, or else nothing."""
        if character in "\r\n":
            line, self.draft = self.draft, "" if self.draft is None else None
            return (line or "").strip()
        if self.draft is not None and character in "\b\x7f":
            self.draft = self.draft[:-1]
        elif self.draft is not None and character.isprintable():
            self.draft = (self.draft + character)[:MAX_LINE]
        return ""

    def show(self, now: float, size: tuple[int, int], visible: bool) -> None:
        """While somebody types, the older lines come back."""
        typing, letters, left, bottom = self.draft is not None, size[1] / 40, size[1] // 60, 0.84 * size[1]
        rows = [row for since, row in reversed(self._rows) if typing or (visible and now - since < READING)]
        for index, label in enumerate(self._labels):
            text = rows[index] if index < len(rows) else ""
            label.show(text, left, bottom - 1.6 * letters * (index + 1), letters)
        self._prompt.show(
            "" if self.draft is None else f"Say: {self.draft[-COLUMNS:]}_", left, bottom, letters
        )

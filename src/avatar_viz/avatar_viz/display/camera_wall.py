"""Each camera's image and landmarks, down the right side of the viewer."""

import math
from dataclasses import dataclass

import cv2

from avatar_viz.display.overlay import Inset, Label, Overlay
from avatar_viz.display.thumbnail import thumbnail
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.live.newest import Newest

BORDER = (235, 238, 242)
TIMEOUT = 1.5
"""Seconds after which an image is marked as stalled, and landmarks are taken off it."""


@dataclass
class _Tile:
    inset: Inset
    label: Label
    frame: Frame | None = None
    landmarks: Landmarks | None = None
    received: float = 0.0
    found: float = 0.0
    """When its landmarks came."""
    drawn: object = None
    """All that its pixels depended on when they were last made."""


class CameraWall:
    def __init__(self, overlay: Overlay) -> None:
        self._overlay = overlay
        self._inbox: Newest[Frame | Landmarks] = Newest()
        self._tiles: dict[str, _Tile] = {}

    def add(self, update: Frame | Landmarks) -> None:
        """From any thread."""
        self._inbox.put(update, (update.camera, isinstance(update, Frame)))

    def update(self, now: float, size: tuple[int, int], visible: bool, mirrored: bool) -> None:
        self._receive(now)
        columns = math.ceil(math.sqrt(len(self._tiles) / 4)) or 1
        rows = math.ceil(len(self._tiles) / columns) or 1
        margin = size[1] // 60
        width = max(int(size[0] * (0.21 + 0.04 * columns) / columns) - margin, 1)
        height = max(min((size[1] - margin) // rows - margin, width * 4 // 3), 1)
        tops = [margin] * columns
        for index, (name, tile) in enumerate(sorted(self._tiles.items())):
            if not visible:
                tile.inset.node.hide()
                tile.label.node.hide()
                continue
            column = index % columns
            state = tile.frame, tile.landmarks, width, height, mirrored
            if state != tile.drawn:
                pixels = thumbnail(tile.frame, tile.landmarks, (width, height))
                cv2.rectangle(pixels, (0, 0, *pixels.shape[1::-1]), BORDER)
                tile.inset.set_pixels(pixels[:, ::-1] if mirrored else pixels)
                tile.drawn = state
            left = size[0] - (columns - column - 1) * (width + margin) - margin - tile.inset.size[0]
            tile.inset.show(left, tops[column])
            tops[column] += tile.inset.size[1] + margin
            text = name[:24] + (": stalled" if now - tile.received > TIMEOUT else "")
            tile.label.show(text, left, tops[column] - margin, size[1] / (42 + 6 * columns))

    def _receive(self, now: float) -> None:
        for update in self._inbox.take_all(timeout=0):
            if update.camera not in self._tiles:
                self._tiles[update.camera] = _Tile(Inset(self._overlay), Label(self._overlay))
            tile = self._tiles[update.camera]
            tile.received = now
            if isinstance(update, Frame):
                tile.frame = update
            else:
                tile.landmarks, tile.found = update, now
        for tile in self._tiles.values():
            if now - tile.found > TIMEOUT and tile.frame:
                tile.landmarks = None

"""Immediate-mode 2D drawing of smooth shapes and large, bold text on an overlay."""

import math
from functools import cache
from pathlib import Path

from panda3d import core as p3d

from avatar_viz.display.overlay import Colour, Overlay
from avatar_viz.rendering import graphics

WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
_BOX, _ARC, _STAR = range(3)
_SHADER = str(Path(__file__).parents[1] / "shaders" / "hud")

Point = tuple[float, float]


@cache
def _font() -> p3d.TextFont:
    """Panda3D's own, thickened by an outline of its own colour."""
    font = p3d.TextNode.get_default_font().make_copy()
    font.clear()
    font.pixels_per_unit, font.page_size, font.texture_margin = 128, (1024, 1024), 6
    font.minfilter, font.magfilter = p3d.SamplerState.FT_linear_mipmap_nearest, p3d.SamplerState.FT_linear
    font.bg = (1, 1, 1, 0)
    font.set_outline(WHITE, 0.2, 0)
    return font


class Pen:
    """Lengths are in units of which a 16:9 image has 160 by 90, from its top left corner."""

    def __init__(self, overlay: Overlay) -> None:
        self._root = overlay.root.attach_new_node("hud", sort=1)  # over the cameras' images
        self._root.set_transparency(p3d.TransparencyAttrib.M_alpha)
        self._square = graphics.square()
        self._ruler = p3d.TextNode("")
        self._ruler.font = _font()
        self._pixels, self.width, self.height = 1.0, 160.0, 90.0

    def begin(self, size: tuple[int, int]) -> None:
        """Wipe the image, which has this size in pixels. One of another shape gets more units one way."""
        self._root.node().remove_all_children()
        self._pixels = min(size[0] / 160, size[1] / 90)
        self.width, self.height = size[0] / self._pixels, size[1] / self._pixels

    def box(self, middle: Point, size: Point, colour: Colour, corner: float = 3.0) -> None:
        half = size[0] / 2, size[1] / 2
        self._shape(_BOX, middle, (*half, min(corner, *half)), colour)

    def line(self, start: Point, end: Point, thickness: float, colour: Colour) -> None:
        """With round ends, so that one of no length is a disc."""
        middle, radius = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2), thickness / 2
        node = self._shape(_BOX, middle, (math.dist(start, end) / 2 + radius, radius, radius), colour)
        node.set_r(math.degrees(math.atan2(end[1] - start[1], end[0] - start[0])))

    def arc(self, middle: Point, radius: float, thickness: float, share: float, colour: Colour) -> None:
        """The share of a ring, clockwise from its top."""
        if share > 0:
            self._shape(_ARC, middle, (radius, radius, thickness / 2), colour, share)

    def star(self, middle: Point, radius: float, colour: Colour) -> None:
        self._shape(_STAR, middle, (radius, radius, 0), colour)

    def measure(self, text: str, size: float) -> float:
        return self._ruler.calc_width(text) * size

    def text(
        self,
        text: str,
        at: Point,
        size: float,
        colour: Colour = WHITE,
        anchor: float = 0.5,
        room: float = 150,
    ) -> None:
        """One line, whose capitals are centred on `at`'s height. It shrinks if it is wider than `room`."""
        size *= min(room / max(self.measure(text, size), 1), 1)
        self._ruler.text = text
        node = self._root.attach_new_node(self._ruler.generate())
        x, y = at[0] - anchor * self.measure(text, size), at[1] + 0.3 * size
        node.set_pos(x * self._pixels, 0, -y * self._pixels)
        node.set_scale(size * self._pixels)
        node.set_color_scale(colour)

    def _shape(
        self, kind: int, middle: Point, lengths: tuple[float, float, float], colour: Colour, share: float = 1
    ) -> p3d.NodePath:
        node = self._square.copy_to(self._root)
        node.set_shader(graphics.shader(_SHADER, KIND=kind))
        node.set_shader_input("shape", (*(length * self._pixels for length in lengths), share))
        node.set_pos(middle[0] * self._pixels, 0, -middle[1] * self._pixels)
        node.set_color_scale(colour)
        node.node().set_bounds(p3d.OmniBoundingVolume())  # the shader gives it its size
        return node

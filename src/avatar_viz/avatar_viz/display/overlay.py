"""Labels and images drawn over the stage, placed in pixels from the top left corner."""

from functools import cache

import numpy as np
from panda3d import core as p3d

from avatar_viz.display.fonts import printable, wide_font
from avatar_viz.rendering import graphics
from pose_core.arrays import Bytes

Colour = tuple[float, float, float, float]
SLATE: Colour = (0.06, 0.08, 0.12, 0.62)


@cache
def _wide_font() -> p3d.TextFont:
    if path := wide_font():
        return p3d.DynamicTextFont(p3d.Filename.from_os_specific(str(path)))
    return p3d.TextNode.get_default_font()


class Overlay:
    def __init__(self) -> None:
        self.root = p3d.NodePath("overlay")
        self.root.set_shader(graphics.shader("flat"))
        self.root.set_depth_test(False)
        self.root.set_depth_write(False)
        self.root.set_two_sided(True)
        self.root.set_bin("unsorted", 0)
        self._lens = p3d.OrthographicLens()
        self._lens.set_near_far(-1, 1)
        self.camera = self.root.attach_new_node(p3d.Camera("overlay", self._lens))

    def resize(self, width: int, height: int) -> None:
        self._lens.film_size, self._lens.film_offset = (width, height), (width / 2, -height / 2)


class Label:
    """A line of white text on a plate."""

    def __init__(self, overlay: Overlay, plate: Colour = SLATE) -> None:
        self._text, self._shown = p3d.TextNode("label"), ""
        self._text.set_card_as_margin(0.5, 0.5, 0.25, 0.15)
        self._text.card_color = plate
        self.node = overlay.root.attach_new_node(self._text)

    def show(self, text: str, x: float, y: float, size: float, anchor: float = 0.0) -> None:
        """The plate's bottom is at `y`, and `x` lies the share `anchor` along it. No text hides it."""
        if not text:
            self.node.hide()
            return
        if text != self._shown:
            self._shown, self._text.text = text, printable(text)
            self._text.font = _wide_font() if max(text) > "\xff" else p3d.TextNode.get_default_font()
        self.node.show()
        left = x + size * (0.5 - anchor * (self._text.get_width() + 1))
        self.node.set_pos_hpr_scale((round(left), 0, round(0.45 * size - y)), (0, 0, 0), (size, size, size))


class Box:
    """A rectangle of one colour."""

    def __init__(self, overlay: Overlay, colour: Colour) -> None:
        self.node = graphics.textured_quad(graphics.texture(np.full((1, 1, 3), 255, np.uint8)))
        self.node.reparent_to(overlay.root)
        self.node.set_color(*colour)
        self.node.set_transparency(p3d.TransparencyAttrib.M_alpha)

    def show(self, left: float, top: float, width: float, height: float) -> None:
        _place(self.node, left, top, width, height)


class Inset:
    def __init__(self, overlay: Overlay) -> None:
        self._texture = p3d.Texture()
        self._texture.minfilter = self._texture.magfilter = p3d.SamplerState.FT_nearest
        self.node = graphics.textured_quad(self._texture)
        self.node.reparent_to(overlay.root)

    @property
    def size(self) -> tuple[int, int]:
        return self._texture.x_size, self._texture.y_size

    def set_pixels(self, pixels: Bytes) -> None:
        """RGB (height, width, 3), which is shown pixel for pixel."""
        graphics.texture(pixels, into=self._texture)

    def show(self, left: int, top: int) -> None:
        _place(self.node, left, top, *self.size)


def _place(square: p3d.NodePath, left: float, top: float, width: float, height: float) -> None:
    x, y = width / 2, height / 2
    square.set_pos_hpr_scale((left + x, 0, -top - y), (0, 90, 0), (x, y, 1))
    square.show()

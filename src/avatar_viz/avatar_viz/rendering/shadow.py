"""Soft capsule shadows on the floor, computed in a shader.

Its shader works it out from capsules. A shadow map would draw every triangle a second time, which costs more
than the figure itself where there is no GPU, and would not soften with height.
"""

import numpy as np
from panda3d import core as p3d

from avatar_viz.rendering import graphics
from pose_core.arrays import Floats

_CORNERS = ((-1, -1), (1, -1), (1, 1), (-1, 1))


class Shadow:
    def __init__(self, parent: p3d.NodePath, radii: Floats) -> None:
        """`radii` (n,) are those of up to 16 capsules, in metres."""
        # The shader's array lives in this memory, so that a new pose changes no render state.
        shared = p3d.PTA_LVecBase4f.empty_array(2 * len(radii))
        self._ends = np.asarray(memoryview(shared)).reshape(-1, 2, 4)
        self._ends[..., 3] = radii[:, None]
        corners = np.array([(*corner, index) for index in range(len(radii)) for corner in _CORNERS])
        triangles = 4 * np.arange(len(radii))[:, None, None] + np.array([(0, 1, 2), (0, 2, 3)])
        # Shadows that overlap are no darker. One pass leaves the darkest in the depth buffer; one draws it.
        choosing = graphics.geometry(triangles.reshape(-1, 3), vertex=corners)
        choosing.set_shader(graphics.shader("shadow", CAPSULES=len(radii)))
        choosing.set_shader_input("ends", shared)
        choosing.set_two_sided(True)
        choosing.reparent_to(parent)
        drawing = choosing.copy_to(parent)
        choosing.set_attrib(p3d.ColorWriteAttrib.make(p3d.ColorWriteAttrib.C_off))
        choosing.set_bin("background", 1)
        drawing.set_attrib(p3d.DepthTestAttrib.make(p3d.RenderAttrib.M_less_equal))
        drawing.set_transparency(p3d.TransparencyAttrib.M_premultiplied_alpha)
        drawing.set_bin("background", 2)

    def cast(self, ends: Floats) -> None:
        """`ends` (n, 2, 3) are the capsules', in the world."""
        self._ends[..., :3] = ends

"""Dynamic resolution for a window with no GPU: the scene is drawn smaller and enlarged, and text stays sharp.

Mesa's llvmpipe takes 15 ms to fill 720p from a texture, which is most of what drawing smaller saves. So
OpenCV enlarges the scene, and OpenGL only copies it, in 3 ms together. Panda3D has no call for such a copy.
"""

import ctypes
import sys
from statistics import median

import cv2
import numpy as np
from panda3d import core as p3d

BUDGET = 0.025
"""Seconds to draw in. At 30 frames a second, that leaves the host a quarter of its time."""
LOWEST = 360
"""Pixels high. Any lower saves little, since the vertices then cost more than the pixels."""
_STEP, _FRAMES = 0.8, 10

_TEXTURE, _BOUND_TEXTURE, _RGBA, _BGRA, _BYTES = 0x0DE1, 0x8069, 0x1908, 0x80E1, 0x1401
_READ_FRAMEBUFFER, _ATTACHMENT, _COLOUR, _NEAREST = 0x8CA8, 0x8CE0, 0x4000, 0x2600
"""OpenGL's constants."""


class ResolutionController:
    """Chooses the largest scale at which frames keep within `BUDGET`."""

    def __init__(self) -> None:
        self._steps = 0
        self._times: list[float] = []
        self._has_grown = False
        self._patience = self._waited = 0
        """How many rounds of `_FRAMES` must have time to spare before it grows, and how many have had."""

    def __call__(self, seconds: float, height: int) -> float:
        """Takes the time of the last frame and the window's height. Gives the next frame's scale."""
        self._times.append(seconds)
        if len(self._times) == _FRAMES:
            self._adjust(median(self._times), height)
            self._times = []
        return min(max(_STEP**self._steps, LOWEST / height), 1.0)

    def _adjust(self, usual: float, height: int) -> None:
        has_grown, self._has_grown = self._has_grown, False
        self._waited = self._waited + 1 if usual < BUDGET * _STEP**2 else 0  # it would fit if all of it grew
        if usual > BUDGET:
            while usual > BUDGET and _STEP**self._steps * height > LOWEST:
                self._steps, usual = self._steps + 1, usual * _STEP**2  # a step saves at most so much
            if has_grown:  # figures gain detail as they grow, so back off or the scale would flicker
                self._patience = 2 * self._patience + _FRAMES
        elif self._steps and self._waited > self._patience:
            self._steps, self._waited, self._has_grown = self._steps - 1, 0, True


class Upscaler:
    """Draws a window's scene into its lower left corner, and enlarges that before the overlay is drawn."""

    @staticmethod
    def suits(window: p3d.GraphicsOutput) -> bool:
        return sys.platform == "linux" and "llvmpipe" in window.gsg.driver_renderer

    def __init__(self, window: p3d.GraphicsOutput) -> None:
        self._scene, overlay = sorted(window.active_display_regions, key=lambda region: region.sort)
        self._enlarging = window.make_display_region()
        self._enlarging.sort, overlay.sort = self._scene.sort + 1, self._scene.sort + 2
        self._enlarging.active = self._enlarging.scissor_enabled = False
        self._enlarging.set_draw_callback(p3d.PythonCallbackObject(self._enlarge))
        self._gl, self._texture, self._framebuffer = (
            ctypes.CDLL("libGL.so.1"),
            ctypes.c_uint(),
            ctypes.c_uint(),
        )

    def set_scale(self, scale: float) -> None:
        self._scene.set_dimensions(0, scale, 0, scale)
        self._enlarging.active = scale < 1

    def _enlarge(self, _: p3d.CallbackData) -> None:
        gl, (across, up), (width, height) = self._gl, self._scene.pixel_size, self._enlarging.pixel_size
        if not self._texture:
            gl.glGenTextures(1, ctypes.byref(self._texture))
            gl.glGenFramebuffers(1, ctypes.byref(self._framebuffer))
        small, bound = np.empty((up, across, 4), np.uint8), ctypes.c_int()
        gl.glReadPixels(0, 0, across, up, _BGRA, _BYTES, small.ctypes)
        large = cv2.resize(small[::-1], (width, height))  # in the window's own format and order of rows
        gl.glGetIntegerv(_BOUND_TEXTURE, ctypes.byref(bound))
        gl.glBindTexture(_TEXTURE, self._texture)
        gl.glTexImage2D(_TEXTURE, 0, _RGBA, width, height, 0, _BGRA, _BYTES, large.ctypes)
        gl.glBindTexture(_TEXTURE, bound)
        gl.glBindFramebuffer(_READ_FRAMEBUFFER, self._framebuffer)
        gl.glFramebufferTexture2D(_READ_FRAMEBUFFER, _ATTACHMENT, _TEXTURE, self._texture, 0)
        gl.glBlitFramebuffer(0, 0, width, height, 0, height, width, 0, _COLOUR, _NEAREST)
        gl.glBindFramebuffer(_READ_FRAMEBUFFER, 0)

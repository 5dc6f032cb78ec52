"""Finds OpenGL, quietly: through the desktop where there is one, and otherwise through EGL."""

import ctypes
import os
import sys
import threading
from contextlib import suppress
from functools import cache

from panda3d import core as p3d

from pose_core.errors import PoseError

MISSING = (
    "Cannot draw: OpenGL 3.2 is not available. On Debian or Ubuntu run `sudo apt install libegl1 libgl1 "
    "libgl1-mesa-dri` (no GPU is needed); elsewhere, update the graphics driver."
)
LOCK = threading.RLock()
"""Held while drawing, since Panda3D takes all of Python's threads for one."""

_EGL_OPENGL_API = 0x30A2
_IGNORE = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: 0)

p3d.load_prc_file_data(
    "pose", "notify-level fatal\nprint-pipe-types false\ntextures-power-2 none\nsync-video false"
)
if sys.platform == "darwin":  # it has GLSL 1.50 only in a core profile, which must be asked for
    p3d.load_prc_file_data("pose", "gl-version 3 2")


def pipe() -> p3d.GraphicsPipe:
    """The way to OpenGL, ready for the calling thread."""
    with LOCK:
        found = _find_pipe()
    if found.get_type().name.startswith("egl"):  # each new thread starts out with OpenGL ES
        ctypes.CDLL("libEGL.so.1").eglBindAPI(_EGL_OPENGL_API)
    return found


@cache
def _find_pipe() -> p3d.GraphicsPipe:
    """One for the whole process, since a thread cannot switch between GLX and EGL."""
    modules = ["pandagl"]
    if sys.platform == "linux":
        modules = ["pandagl", "p3headlessgl"] if os.environ.get("DISPLAY") else ["p3headlessgl"]
        os.environ.setdefault("EGL_LOG_LEVEL", "fatal")  # Mesa reports each driver that it tries in vain
        with suppress(OSError):  # and Xlib each optional extension that Panda3D asks after
            ctypes.CDLL("libXext.so.6").XSetExtensionErrorHandler(_IGNORE)
    for module in modules:
        found = p3d.GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)
        if found and found.is_valid():
            return found
    raise PoseError(MISSING)

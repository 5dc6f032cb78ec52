"""A window that shows the stage, and reads the user's keys and pointer."""

from collections.abc import Iterator

from panda3d import core as p3d

from avatar_viz.rendering.canvas import Canvas

TYPED = "typed "
"""Comes before each character that the keys give."""

_BUTTON = "button "  # tells the user's events from the engine's own
_SOFTWARE = ("llvmpipe", "softpipe", "software", "basic render")


class Window:
    def __init__(self, scene: p3d.NodePath, size: tuple[int, int]) -> None:
        self.canvas = Canvas(scene, size, "POSE", samples=4 if _has_gpu() else 0)
        scene.set_antialias(p3d.AntialiasAttrib.M_multisample)
        self._window = self.canvas.output
        self._window.window_event = ""
        self._inputs = p3d.NodePath("inputs")
        devices = self._inputs.attach_new_node(p3d.MouseAndKeyboard(self._window, 0, "devices"))
        buttons = p3d.ButtonThrower("buttons")
        buttons.keystroke_event, buttons.prefix = TYPED, _BUTTON
        devices.attach_new_node(buttons)
        self._pointer: tuple[float, float] | None = None
        self._dragging = False

    @property
    def is_open(self) -> bool:
        return not self._window.is_closed()

    def presses(self) -> Iterator[str]:
        """Keys and wheel clicks since the last call, by Panda3D's names, and typed characters."""
        p3d.DataGraphTraverser().traverse(self._inputs.node())
        queue = p3d.EventQueue.get_global_event_queue()
        while not queue.is_queue_empty():
            event = queue.dequeue_event()
            name = event.name.removeprefix(_BUTTON)
            if name in ("mouse1", "mouse1-up"):
                self._dragging = name == "mouse1"
            if name == TYPED:
                yield name + event.get_parameter(0).get_wstring_value()
            elif name != event.name:
                yield name

    @property
    def pointer(self) -> tuple[float, float]:
        """Where it is, in pixels from the top left corner."""
        pointer = self._window.get_pointer(0)
        return pointer.x, pointer.y

    def drag(self) -> tuple[float, float]:
        """How far right and down the pointer was dragged since the last call, in window heights."""
        x, y = (pixels / self.canvas.size[1] for pixels in self.pointer)
        last, self._pointer = self._pointer, (x, y) if self._dragging else None
        return (x - last[0], y - last[1]) if last else (0.0, 0.0)


def _has_gpu() -> bool:
    """Whether a GPU draws. In software, multisampling would more than double the cost of a frame."""
    probe = Canvas(p3d.NodePath("probe"), (16, 16))
    renderer = probe.output.gsg.driver_renderer.lower()
    probe.close()
    return not any(name in renderer for name in _SOFTWARE)

"""Lists webcams and finds their devices. Only Linux gives them paths and stable ids."""

import re
import sys
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from pose_capture.sources.permission import wait_for_permission
from pose_core.errors import PoseError

V4L = sys.platform == "linux"
DEV = Path("/dev")
SYSFS = Path("/sys/class/video4linux")
_MAX_PROBED = 8


@dataclass(frozen=True)
class WebcamInfo:
    index: int
    """Its place in the list, from zero. This is the number that users give."""
    device: str
    """A path on Linux, and OpenCV's index elsewhere."""
    product: str = ""
    stable_id: str = ""
    """Unlike the index and the device, it survives replugging and restarts."""

    @property
    def spec(self) -> str:
        return str(self.index)

    def __str__(self) -> str:
        stable_id = f", stable id {self.stable_id}" if self.stable_id else ""
        return f"webcam {self.index}" + (f": {self.product} ({self.device}{stable_id})" if V4L else "")


def list_webcams() -> list[WebcamInfo]:
    if not V4L:
        ask_permission()
        return [WebcamInfo(index, str(index)) for index in takewhile(_opens, range(_MAX_PROBED))]
    products = {
        node.name: (node / "name").read_text("utf-8", "replace").strip()
        for node in sorted(SYSFS.glob("video*"), key=lambda node: int(node.name.removeprefix("video")))
        if (node / "index").read_text().strip() == "0"  # a camera's further nodes carry only metadata
    }
    by_id, by_port = _links("by-id"), _links("by-path")
    webcams = []
    for index, (node, product) in enumerate(products.items()):
        # Two of one model often share a serial number, and then only the USB port tells them apart.
        twin = list(products.values()).count(product) > 1
        stable_id = (not twin and by_id.get(node)) or by_port.get(node, "")
        webcams.append(WebcamInfo(index, str(DEV / node), product, stable_id))
    return webcams


def webcam_device(spec: str) -> str | None:
    """The device that a source names, or None if it names no webcam.

    On Linux that is a path. Elsewhere, and for an index past the end of the list, it is the index.
    """
    if re.fullmatch(r"[0-9]{1,3}", spec):
        index, webcams = int(spec), list_webcams() if V4L else []
        return webcams[index].device if index < len(webcams) else str(index)
    if V4L and re.fullmatch(r"[^/]+-video-index\d+", spec):
        return str(DEV / "v4l" / ("by-id" if spec.startswith("usb-") else "by-path") / spec)
    path = Path(spec)
    # Besides the kernel's own names, a udev rule may link any name to one of them.
    if V4L and DEV in path.parents and re.match(r"v4l/|video", path.relative_to(DEV).as_posix()):
        return spec
    return spec if V4L and path.is_symlink() and path.resolve().match(str(DEV / "video*")) else None


def stable_device(device: str) -> str:
    """A path that leads to the same camera after it is plugged in again, when its device may differ."""
    for webcam in list_webcams() if V4L else []:
        if Path(device) == Path(webcam.device) and webcam.stable_id:
            return webcam_device(webcam.stable_id) or device
    return device


def no_such_webcam(device: str) -> PoseError:
    others = "; ".join(map(str, list_webcams()))
    return PoseError(
        f"There is no webcam {device}. Plug it in" + (f", or choose: {others}." if others else ".")
    )


def ask_permission() -> None:
    """On macOS, wait until the user allows cameras. The system asks only if this is the main thread."""
    if sys.platform == "darwin":
        wait_for_permission(lambda: _opens(0))


def opencv_backend() -> int:
    import cv2

    # Windows's default, Media Foundation, can take many seconds to open a camera.
    return cv2.CAP_V4L2 if V4L else cv2.CAP_DSHOW if sys.platform == "win32" else cv2.CAP_ANY


def _opens(index: int) -> bool:
    import cv2

    capture = cv2.VideoCapture(index, opencv_backend())
    opened = capture.isOpened()
    capture.release()
    return opened


def _links(folder: str) -> dict[str, str]:
    """The names of udev's links, by the name of the device that each leads to."""
    return {link.resolve().name: link.name for link in sorted((DEV / "v4l" / folder).glob("*"), reverse=True)}

"""Camera permission on macOS. OpenCV's first open makes the system ask, but fails without waiting."""

import ctypes
import logging
import time
from collections.abc import Callable

from pose_core.errors import PoseError

log = logging.getLogger(__name__)

TIMEOUT, POLL = 30, 1.0
"""Seconds that the user gets for an answer, and between two attempts."""
NOT_DETERMINED, RESTRICTED, DENIED, AUTHORIZED = range(4)  # Apple's AVAuthorizationStatus


def wait_for_permission(open_camera: Callable[[], bool]) -> None:
    """Returns once cameras may be used. Raises PoseError if the user refuses or does not answer."""
    for attempt in range(round(TIMEOUT / POLL)):
        status = authorization_status()
        if status in (RESTRICTED, DENIED):
            break
        if status == AUTHORIZED or open_camera():
            return
        if not attempt:
            log.warning("macOS is asking for permission to use the camera. Allow it, and POSE goes on.")
        time.sleep(POLL)
    raise PoseError(
        "macOS has not given permission to use the camera. Allow it for your terminal in "
        "System Settings > Privacy & Security > Camera, and start again."
    )


def authorization_status() -> int:
    """`[AVCaptureDevice authorizationStatusForMediaType:AVMediaTypeVideo]`, through Objective-C's runtime."""
    try:
        library = ctypes.CDLL("/System/Library/Frameworks/AVFoundation.framework/AVFoundation")
    except OSError:
        return NOT_DETERMINED
    pointer = ctypes.c_void_p
    library.objc_getClass.restype = library.sel_registerName.restype = pointer
    library.objc_msgSend.argtypes, library.objc_msgSend.restype = [pointer] * 3, ctypes.c_long
    return library.objc_msgSend(
        library.objc_getClass(b"AVCaptureDevice"),
        library.sel_registerName(b"authorizationStatusForMediaType:"),
        pointer.in_dll(library, "AVMediaTypeVideo"),
    )

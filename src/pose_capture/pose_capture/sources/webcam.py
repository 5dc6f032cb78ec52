"""A webcam, read through OpenCV."""

import logging
import os
import time
from collections.abc import Generator
from pathlib import Path

import cv2

from pose_capture.settings import SourceSettings
from pose_capture.sources import devices
from pose_capture.sources.live import STALL, StampedPicture
from pose_core import clock
from pose_core.errors import PoseError
from pose_core.frame import JpegPicture, RgbPicture

log = logging.getLogger(__name__)

RATE_WINDOW = 2.0
"""Seconds over which the frame rate is measured."""
_SLOW = 0.8  # of the expected rate; a camera that gives 25 in place of 30 is not worth a warning
_MJPG = cv2.VideoWriter.fourcc(*"MJPG")
_MAX_AGE = 1.0  # seconds; a driver's stamp that is older is on some other clock


class Webcam:
    def __init__(self, device: str, settings: SourceSettings) -> None:
        """`device` is as `devices.webcam_device` gives it."""
        devices.ask_permission()
        self._label = f"webcam {device}"
        self._device = devices.stable_device(device)
        self._settings = settings
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(STALL))

    def pictures(self) -> Generator[StampedPicture, None, None]:
        """Images until the camera fails. The caller never pauses, so none waits in the driver's queue."""
        capture = self._open()
        try:
            as_jpeg = self._negotiate(capture)
            delivered, pixels = capture.read()
            if not delivered:  # OpenCV does not pass on the driver's reason
                raise PoseError(
                    f"The {self._label} opens but sends no pictures. Beside another webcam, the cause is "
                    "mostly USB bandwidth: plug it into another USB controller, without a hub, or ask for "
                    "a smaller size such as 640x480. Otherwise, close any program that uses it."
                )
            rate = RateMonitor(self._label, self._report_mode(capture))
            while delivered:
                stamp = _stamp(capture)
                rate.count(stamp)
                if as_jpeg:
                    yield stamp, JpegPicture(pixels.tobytes())
                else:
                    yield stamp, RgbPicture(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))
                delivered, pixels = capture.read()
            raise PoseError(f"The {self._label} stopped sending pictures. Check its cable.")
        except cv2.error:
            raise PoseError(
                f"The {self._label} sent a picture that cannot be read. Try another size."
            ) from None
        finally:
            capture.release()

    def _open(self) -> cv2.VideoCapture:
        if not devices.V4L:
            capture = cv2.VideoCapture(int(self._device), devices.opencv_backend())
        elif self._device.isdecimal() or not Path(self._device).exists():
            raise devices.no_such_webcam(self._device)
        elif not os.access(self._device, os.R_OK | os.W_OK):
            raise PoseError(f"You may not use the {self._label}. Join the group video, and log in again.")
        else:
            capture = cv2.VideoCapture(str(Path(self._device).resolve()), devices.opencv_backend())
        if not capture.isOpened():
            raise PoseError(
                f"Cannot open the {self._label}. Close any program that uses it, allow cameras "
                "in the system's privacy settings, and check its number with `pose doctor`."
            )
        return capture

    def _negotiate(self, capture: cv2.VideoCapture) -> bool:
        """Ask for the mode. Returns whether reads give JPEG bytes, which only Linux's back end can."""
        width, height = self._settings.width_height
        # V4L2 needs the format before the size and rate; DirectShow forgets it unless it comes after them.
        if devices.V4L:
            capture.set(cv2.CAP_PROP_FOURCC, _MJPG)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        capture.set(cv2.CAP_PROP_FPS, self._settings.fps)
        if not devices.V4L:
            capture.set(cv2.CAP_PROP_FOURCC, _MJPG)
            return False
        return capture.get(cv2.CAP_PROP_FOURCC) == _MJPG and capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)

    def _report_mode(self, capture: cv2.VideoCapture) -> float:
        """Log the mode that the driver states, and return its frame rate."""
        size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        stated = capture.get(cv2.CAP_PROP_FPS)
        fps = stated if stated > 0 else self._settings.fps
        form = "MJPEG" if capture.get(cv2.CAP_PROP_FOURCC) == _MJPG else "uncompressed"
        mode = f"The {self._label} is set to {size[0]}x{size[1]} at {fps:g} fps, {form}"
        if size == self._settings.width_height and abs(fps - self._settings.fps) < 0.5:
            log.info("%s.", mode)
        else:
            log.warning("%s; it was asked for %s at %g fps.", mode, self._settings.size, self._settings.fps)
        return fps


class RateMonitor:
    """Measures the frame rate, and warns each time that it falls to a new low.

    The driver's figure is not enough: DirectShow repeats the request, and dim light slows any camera.
    """

    def __init__(self, label: str, expected: float) -> None:
        self._label, self._expected, self._lowest = label, expected, expected
        self._stamps: list[float] = []

    def count(self, stamp: float) -> None:
        self._stamps.append(stamp)
        if (seconds := stamp - self._stamps[0]) < RATE_WINDOW:
            return
        rate, self._stamps = (len(self._stamps) - 1) / seconds, [stamp]
        if rate < _SLOW * self._lowest:
            self._lowest = rate
            log.warning(
                "The %s delivers only %.0f fps, not %g. Add light, or ask for a smaller size.",
                self._label,
                rate,
                self._expected,
            )


def _stamp(capture: cv2.VideoCapture) -> float:
    """Linux's drivers stamp the start of each frame on the monotonic clock. Elsewhere the stamp is now."""
    age = time.monotonic() - capture.get(cv2.CAP_PROP_POS_MSEC) / 1e3 if devices.V4L else 0.0
    return clock.now() - (age if 0 <= age < _MAX_AGE else 0.0)

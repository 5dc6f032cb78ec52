"""Films people whose true pose is known through any camera, for the demo, tests and benchmarks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from avatar_retarget.avatar import Avatar
from avatar_viz.rendering.offscreen import LayeredRenderer
from avatar_viz.rendering.stage import Stage
from avatar_viz.simulation.lens_distortion import LensDistortion
from avatar_viz.simulation.placard import Placard
from pose_core.arrays import Bytes, Floats
from pose_core.cameras.camera import Camera
from pose_core.frame import Frame, JpegPicture, RgbPicture
from pose_core.io.image_files import jpeg
from pose_core.pose import Poses


@dataclass(frozen=True)
class Flaws:
    """A real camera's blur, noise and compression. Zero leaves one out."""

    blur: float = 0.0
    """Standard deviation in pixels."""
    noise: float = 0.0
    """Standard deviation in levels of 255."""
    jpeg: int = 0
    """Quality, up to 100."""
    seed: int = 0


FLAWLESS = Flaws()
WEBCAM = Flaws(blur=0.8, noise=3.0, jpeg=80)


class Optics:
    """Turns a perfect image, drawn through `pinhole`, into what a real camera would give."""

    def __init__(self, camera: Camera, flaws: Flaws) -> None:
        self.camera, self._flaws = camera, flaws
        self._lens = LensDistortion(camera) if camera.distortions.any() else None
        self._random = np.random.default_rng(flaws.seed)
        self.pinhole = self._lens.pinhole if self._lens else camera

    def frame(self, pixels: Bytes, stamp: float) -> Frame:
        flaws = self._flaws
        if self._lens:
            pixels = self._lens.warp(pixels)
        if flaws.blur:
            pixels = cv2.GaussianBlur(pixels, (0, 0), flaws.blur)
        if flaws.noise:
            pixels = self._add_noise(pixels)
        if flaws.jpeg:
            return Frame(self.camera.name, stamp, JpegPicture(jpeg(pixels, flaws.jpeg)))
        return Frame(self.camera.name, stamp, RgbPicture(pixels))

    @cached_property
    def _grain(self) -> Floats:
        """Two images' worth. Taking a random stretch of it costs a tenth of drawing fresh numbers."""
        count = 2 * 3 * self.camera.size[0] * self.camera.size[1]
        return np.rint(self._flaws.noise * self._random.standard_normal(count, np.float32)).astype(np.int16)

    def _add_noise(self, pixels: Bytes) -> Bytes:
        start = self._random.integers(pixels.size)
        return cv2.add(
            pixels, self._grain[start : start + pixels.size].reshape(pixels.shape), dtype=cv2.CV_8U
        )


class VirtualCamera:
    """It belongs to the thread that first films with it, until that thread closes it."""

    def __init__(
        self, avatar: Avatar, camera: Camera, placards: Sequence[Placard] = (), flaws: Flaws = FLAWLESS
    ) -> None:
        self.camera = camera
        self._avatar, self._placards, self._optics = avatar, placards, Optics(camera, flaws)
        self._offscreen: LayeredRenderer | None = None

    def film(self, poses: Poses) -> Frame:
        """The image of these people, stamped as they are."""
        if self._offscreen is None:
            self._offscreen = LayeredRenderer(Stage(self._avatar), self._optics.pinhole.size, self._placards)
            self._offscreen.look_through(self._optics.pinhole)
        self._offscreen.stage.show(poses.people, poses.stamp)
        return self._optics.frame(self._offscreen.render(), poses.stamp)

    def close(self) -> None:
        if self._offscreen:
            self._offscreen.canvas.close()
            self._offscreen = None

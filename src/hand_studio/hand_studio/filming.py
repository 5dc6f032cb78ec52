"""A virtual camera that renders a hand in a known pose, for tests and benchmarks of hand trackers."""

from avatar_viz.virtual_camera import FLAWLESS, Flaws, Optics
from hand_studio.drawing.look import PLAIN, Look
from hand_studio.drawing.renderer import Renderer
from pose_core.cameras.camera import Camera
from pose_core.frame import Frame
from pose_core.hand_pose import HandPose


class HandCamera:
    """Use it from one thread only, which must also close it."""

    def __init__(self, camera: Camera, look: Look = PLAIN, flaws: Flaws = FLAWLESS) -> None:
        self.camera, self._look = camera, look
        self._optics, self._renderer = Optics(camera, flaws), Renderer()

    def film(self, pose: HandPose, stamp: float) -> Frame:
        self._renderer.show(pose)
        return self._optics.frame(self._renderer.image(self._optics.pinhole, self._look), stamp)

    def close(self) -> None:
        self._renderer.close()

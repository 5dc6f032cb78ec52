"""An OpenGL render target: a window, or an offscreen buffer whose pixels are read back."""

import threading

import numpy as np
from panda3d import core as p3d

from avatar_viz.rendering import opengl
from avatar_viz.rendering.graphics import matrix
from pose_core.arrays import Bytes
from pose_core.cameras.camera import Camera
from pose_core.errors import PoseError

NEAR, FAR = 0.05, 100.0


def has_display() -> bool:
    """Whether a window can be opened."""
    return opengl.pipe().supports_type(p3d.GraphicsPipe.OT_window)


class Canvas:
    """Shows `scene` through a camera. It belongs to the thread that made it; with a title, it is a window."""

    def __init__(self, scene: p3d.NodePath, size: tuple[int, int], title: str = "", samples: int = 0) -> None:
        wanted = p3d.FrameBufferProperties()
        wanted.set_rgba_bits(8, 8, 8, 0 if title else 8)
        wanted.rgb_color, wanted.depth_bits, wanted.multisamples = True, 24, samples
        wanted.back_buffers = 1 if title else 0
        window = p3d.WindowProperties(size=size, title=title)
        kind = p3d.GraphicsPipe.BF_refuse_window
        if title:  # a window with fewer samples than were asked for will do
            kind = p3d.GraphicsPipe.BF_require_window | p3d.GraphicsPipe.BF_fb_props_optional
        self._thread = threading.get_ident()
        pipe = opengl.pipe()
        with opengl.LOCK:
            self._engine = p3d.GraphicsEngine(pipe)
            self.output = self._engine.make_output(pipe, title, 0, wanted, window, kind)
            self._engine.open_windows()
        if not (self.output and self.output.is_valid() and _has_glsl_150(self.output.gsg)):
            raise PoseError(opengl.MISSING)
        self.output.set_clear_color((0, 0, 0, 0))
        self.output.set_clear_color_active(True)
        self.output.set_clear_depth_active(True)
        self._pixels = p3d.Texture()
        if not title:
            self.output.add_render_texture(self._pixels, p3d.GraphicsOutput.RTM_copy_ram)
        self._camera = scene.attach_new_node(p3d.Camera("", p3d.MatrixLens()))
        self._camera.node().cull_bounds = p3d.OmniBoundingVolume()  # shaders move vertices out of bounds
        self.output.make_display_region().camera = self._camera
        self._overlay = self.output.make_display_region()
        self._overlay.sort = 1

    @property
    def size(self) -> tuple[int, int]:
        return max(self.output.get_x_size(), 1), max(self.output.get_y_size(), 1)

    def set_overlay(self, camera: p3d.NodePath) -> None:
        """Draw what this camera sees on top of the scene."""
        self._overlay.camera = camera

    def look_through(self, camera: Camera, mirrored: bool = False) -> None:
        """Sets the view and projection matrices from a camera's extrinsics and pinhole intrinsics."""
        width, height = camera.size
        # Pixel centres are whole numbers, so the image's edges lie at -0.5 and size - 0.5.
        clip_from_pixel = np.array(
            [[2 / width, 0, 1 / width - 1], [0, -2 / height, 1 - 1 / height], [0, 0, 1]]
        )
        clip_from_pixel[0] *= -1 if mirrored else 1
        pinhole = clip_from_pixel @ camera.matrix
        clip_from_camera, ray_from_clip = np.zeros((4, 4)), np.eye(4)
        clip_from_camera[[0, 1, 3], :3] = pinhole
        clip_from_camera[2, 2:] = (FAR + NEAR) / (FAR - NEAR), -2 * FAR * NEAR / (FAR - NEAR)
        ray_from_clip[:3, :3] = camera.rotation @ np.linalg.inv(pinhole)

        self._camera.node().get_lens().user_mat = matrix(clip_from_camera)
        self._camera.set_mat(matrix(camera.world_from_camera))
        self._camera.parent.set_shader_inputs(
            eye=p3d.LVector3f(*camera.position), ray_from_clip=matrix(ray_from_clip)
        )
        culling = p3d.CullFaceAttrib.make_reverse() if mirrored else p3d.CullFaceAttrib.make_default()
        self._camera.node().initial_state = p3d.RenderState.make(culling)

    def draw(self, overlay: bool = True) -> None:
        if threading.get_ident() != self._thread:
            raise RuntimeError("A viewer or a virtual camera must always draw from the same thread.")
        self._overlay.active = overlay
        with opengl.LOCK:
            self._engine.render_frame()
            self._engine.flip_frame()
            # Panda3D keeps every transform and state that it has seen until it is told to let go.
            p3d.TransformState.garbage_collect()
            p3d.RenderState.garbage_collect()

    def pixels(self) -> Bytes:
        """A buffer's last drawing as BGRA (height, width, 4), bottom row first; valid until the next."""
        width, height = self.size
        return np.frombuffer(self._pixels.get_ram_image(), np.uint8).reshape(height, width, 4)

    def close(self) -> None:
        with opengl.LOCK:
            self._engine.remove_all_windows()


def _has_glsl_150(driver: p3d.GraphicsStateGuardian) -> bool:
    return (driver.driver_shader_version_major, driver.driver_shader_version_minor) >= (1, 50)

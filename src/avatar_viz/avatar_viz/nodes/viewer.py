"""The viewer node: the avatars and each camera's image, in a window or a video."""

from collections.abc import Callable
from copy import copy
from functools import partial

from sensor_msgs.msg import MultiDOFJointState, PointCloud2

from avatar_retarget.avatar import load_avatar
from avatar_retarget.loading.bone_map import REQUIRED_BONES
from avatar_viz.node_settings import ScreenSettings
from avatar_viz.settings import ViewerSettings
from avatar_viz.viewer import Viewer
from pose_core.frame import Frame
from pose_core.io.files import as_path
from pose_core.io.output_files import OutputFile
from pose_ros.codecs.landmarks import decode_landmarks
from pose_ros.codecs.messages import Message
from pose_ros.codecs.poses import decode_poses
from pose_ros.names import namespace
from pose_ros.nodes.camera_topics import ImageSubscriber
from pose_ros.nodes.diagnostics import Diagnostics
from pose_ros.nodes.parameters import LiveSettings, declare
from pose_ros.nodes.stage_node import NEWEST, STEADY_CLOCK, StageNode
from pose_ros.settings import AvatarSettings, CameraListSettings, TransportSettings


class ViewerNode(StageNode):
    def __init__(self) -> None:
        super().__init__("viewer")
        self.lower_priority()
        screen = LiveSettings(self, ScreenSettings, copy, self._pace, only=("draw_rate",)).value
        avatar = load_avatar(declare(self, AvatarSettings).avatar)
        self._viewer = open_viewer(self, screen, partial(Viewer, avatar))
        self._diagnostics = Diagnostics(self)
        self.create_subscription(MultiDOFJointState, "avatar/pose", self._on_poses, NEWEST, count_drops=True)
        self._timer = self.create_timer(1 / screen.draw_rate, self._draw, clock=STEADY_CLOCK)

    def _pace(self, screen: ScreenSettings) -> None:
        self._timer.timer_period_ns = round(1e9 / screen.draw_rate)

    def _on_poses(self, message: Message) -> None:
        poses = decode_poses(message, REQUIRED_BONES)
        self._viewer.show_poses(poses)
        self._diagnostics.count(poses.stamp)

    def _draw(self) -> None:
        self.finished = not self._viewer.draw(self.now())


def open_viewer(
    node: StageNode, screen: ScreenSettings, make: Callable[[ViewerSettings, OutputFile | None], Viewer]
) -> Viewer:
    """A viewer that takes its settings from the node, shows the cameras' topics, and closes with it."""

    def mirror(settings: ViewerSettings) -> None:
        viewer.mirrored = settings.mirror_view

    def show_landmarks(camera: str, message: Message) -> None:
        viewer.show_view(None, decode_landmarks(message, camera))

    def show_frame(frame: Frame, _: Message) -> None:
        viewer.show_view(frame, None)

    settings = LiveSettings(node, ViewerSettings, copy, mirror, only=("mirror_view",)).value
    cameras, transport = declare(node, CameraListSettings).cameras, declare(node, TransportSettings).transport
    viewer = make(settings, OutputFile(as_path(screen.video), live=True) if screen.video else None)
    node.resources.callback(viewer.close)  # even after a fault, what was recorded live is kept
    node.resources.callback(lambda: viewer.draw(node.now()))  # so a video ended at once still has a frame
    for camera in cameras if viewer.shows_cameras else ():
        node.create_subscription(
            PointCloud2, f"{namespace(camera)}/landmarks", partial(show_landmarks, camera), NEWEST
        )
        ImageSubscriber(node, f"{namespace(camera)}/image_raw", camera, transport, show_frame, needed=False)
    return viewer

"""The viewer node: the avatars and each camera's picture, in a window or a video."""

from copy import copy
from functools import partial
from pathlib import Path

from avatar_retarget.avatar import REQUIRED_BONES, Avatar, load_avatar
from avatar_viz.node_settings import ScreenSettings
from avatar_viz.settings import ViewerSettings
from avatar_viz.viewer import Viewer
from pose_core.frame import Frame
from pose_ros.codecs.landmarks import decode_landmarks
from pose_ros.codecs.messages import Message
from pose_ros.codecs.poses import decode_poses
from pose_ros.names import namespace
from pose_ros.nodes.camera_topics import PictureListener
from pose_ros.nodes.diagnostics import Diagnostics
from pose_ros.nodes.parameters import Live, declare
from pose_ros.nodes.stage_node import StageNode
from pose_ros.nodes.types import CLOUD, POSES
from pose_ros.settings import AvatarSettings, CameraListSettings, TransportSettings


class ViewerNode(StageNode):
    def __init__(self, name: str = "viewer") -> None:
        super().__init__(name)
        self.give_way()
        settings = Live(self, ViewerSettings, copy, self._mirror, only=("mirror_view",)).value
        screen = Live(self, ScreenSettings, copy, self._pace, only=("draw_rate",)).value
        cameras, transport = (
            declare(self, CameraListSettings).cameras,
            declare(self, TransportSettings).transport,
        )
        avatar = load_avatar(declare(self, AvatarSettings).avatar)
        self._viewer = self._open_viewer(avatar, settings, Path(screen.video) if screen.video else None)
        self.resources.callback(self._viewer.close)  # even after a fault, what was recorded live is kept
        self.resources.callback(self._draw)  # so a video ended at once still has a frame

        self._diagnostics = Diagnostics(self)
        for camera in cameras if settings.show_cameras else ():
            self.listen(CLOUD, f"{namespace(camera)}/landmarks", partial(self._on_landmarks, camera))
            topic = f"{namespace(camera)}/image_raw"
            PictureListener(self, topic, camera, transport, self._on_frame, needed=False)
        self._period = 1 / screen.draw_rate
        self._timer = self.every(self._period, self._tick)

    def _open_viewer(self, avatar: Avatar, settings: ViewerSettings, video: Path | None) -> Viewer:
        """And subscribe to what it shows."""
        self.follow(POSES, "avatar/pose", self._on_poses)
        return Viewer(avatar, settings, video)

    def _mirror(self, settings: ViewerSettings) -> None:
        self._viewer.mirrored = settings.mirror_view

    def _pace(self, screen: ScreenSettings) -> None:
        self._period = 1 / screen.draw_rate
        self._timer.timer_period_ns = round(1e9 * self._period)

    def _on_poses(self, message: Message) -> None:
        poses = decode_poses(message, REQUIRED_BONES)
        self._viewer.show_poses(poses)
        self._diagnostics.count(poses.stamp)

    def _on_frame(self, frame: Frame, _: Message) -> None:
        self._viewer.show_view(frame, None)

    def _on_landmarks(self, camera: str, message: Message) -> None:
        self._viewer.show_view(None, decode_landmarks(message, camera))

    def _tick(self) -> None:
        self._draw()

    def _draw(self) -> None:
        self.finished = not self._viewer.draw(self.now())

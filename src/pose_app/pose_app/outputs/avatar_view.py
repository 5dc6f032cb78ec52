"""The avatar, driven by the tracked people, in a window or a video."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Self

from avatar_retarget.avatar import Avatar
from avatar_retarget.retargeter import Retargeter
from avatar_viz.settings import ViewerSettings
from avatar_viz.viewer import Viewer
from pose_app.outputs.output import Output
from pose_core.frame import Frame
from pose_core.io.output_files import OutputFile
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses


class AvatarView(Output):
    def __init__(self, retarget: Retargeter, viewer: Viewer) -> None:
        self._retarget, self._viewer = retarget, viewer
        self.shows_views = viewer.wants_cameras

    def write(self, bodies: Poses) -> None:
        self._viewer.show_poses(self._retarget(bodies))

    def show_view(self, frame: Frame, landmarks: Landmarks) -> None:
        self._viewer.show_view(frame, landmarks)

    def draw(self, now: float) -> bool:
        return self._viewer.draw(now)

    @contextmanager
    def opened(self) -> Iterator[Self]:
        with self._viewer:
            yield self


def avatar_view(
    avatar: Avatar, video: OutputFile | None, settings: ViewerSettings
) -> AbstractContextManager[Output]:
    return AvatarView(Retargeter(avatar.rest, avatar.geometry), Viewer(avatar, settings, video)).opened()

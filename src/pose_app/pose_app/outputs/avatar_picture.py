"""The avatar, driven by the tracked people, in a window or a video."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Self

from avatar_retarget.avatar import Avatar
from avatar_retarget.retargeter import Retargeter
from avatar_viz.settings import ViewerSettings
from avatar_viz.viewer import Viewer
from pose_app.outputs.output import Output
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses


class AvatarPicture(Output):
    shows_views = True

    def __init__(self, retarget: Retargeter, viewer: Viewer) -> None:
        self._retarget, self._viewer = retarget, viewer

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
            if self.is_live:
                self._viewer.close()


def avatar_picture(
    avatar: Avatar, video: Path | None, settings: ViewerSettings
) -> AbstractContextManager[Output]:
    return AvatarPicture(Retargeter(avatar.rest, avatar.bulk), Viewer(avatar, settings, video)).opened()

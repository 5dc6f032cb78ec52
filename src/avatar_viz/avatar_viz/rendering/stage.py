"""The lit stage, and a figure for each person on it."""

from collections.abc import Callable, Sequence

import numpy as np
from panda3d import core as p3d

from avatar_retarget.avatar import Avatar
from avatar_viz.rendering import graphics
from avatar_viz.rendering.figure import Figure
from pose_core.arrays import Floats
from pose_core.geometry.vectors import spherical
from pose_core.pose import Pose

LIGHT_AZIMUTH, LIGHT_ELEVATION = np.radians(42), np.radians(48)


class Stage:
    def __init__(self, avatar: Avatar, backdrop: p3d.NodePath | None = None) -> None:
        """The `backdrop` lies behind everything, and is the studio's unless another is given."""
        self._avatar = avatar
        self._figures: list[Figure] = []
        self.root = p3d.NodePath("stage")
        self.cast = self.root.attach_new_node("cast")
        """The figures and their shadows."""
        self.backdrop = backdrop or _studio()
        self.backdrop.reparent_to(self.root)
        self.backdrop.set_bin("background", 0)
        self.backdrop.set_depth_test(False)
        self.backdrop.set_depth_write(False)
        self.light(np.zeros(3), 0.0)

    def light(self, centre: Floats, front: float) -> None:
        """Light the floor around `centre` (3,), for an audience at the azimuth `front`."""
        self.root.set_shader_inputs(
            to_light=p3d.LVector3f(*to_light(front)), spotlight=p3d.LVector2f(*centre[:2])
        )

    def show(
        self,
        people: Sequence[Pose],
        now: float | None = None,
        is_coarse: Callable[[Pose], bool] = lambda _: False,
    ) -> None:
        """Spring bones swing only if they are told the time, in seconds. See `Figure` for coarse ones."""
        while len(self._figures) < len(people):
            self._figures.append(Figure(self._avatar, self.cast))
        while len(self._figures) > len(people):
            self._figures.pop().node.remove_node()
        for figure, pose in zip(self._figures, people, strict=True):
            figure.set_pose(pose, is_coarse(pose), now)


def to_light(front: float) -> Floats:
    """(3,) for an audience at the azimuth `front`."""
    return spherical(front + LIGHT_AZIMUTH, LIGHT_ELEVATION)


def _studio() -> p3d.NodePath:
    backdrop = graphics.square()
    backdrop.set_shader(graphics.shader("backdrop"))
    return backdrop

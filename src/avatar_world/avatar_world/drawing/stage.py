"""The yard as a stage for the viewer."""

import math

import numpy as np

from avatar_retarget.avatar import Avatar
from avatar_viz.figure import Figure
from avatar_viz.stage import Stage, to_light
from avatar_world.companion.looks import companion_avatar
from avatar_world.drawing import scenery
from avatar_world.drawing.backdrop import backdrop
from avatar_world.drawing.prop_models import PropModels
from avatar_world.drawing.shapes import joined, node
from avatar_world.room.visit import Guest
from avatar_world.scene import Scene
from pose_core.arrays import Floats
from pose_core.camera import Camera
from pose_core.pose import Pose

SUNNY_SIDE = math.radians(100)
"""The light is that of a studio whose audience is at this azimuth."""
TOO_CLOSE = 2.0
"""Metres ahead of the camera within which a guest would only block the view."""
DISTANT = 140
"""Pixels a metre, below which a figure is drawn coarsely."""


class Yard(Stage):
    def __init__(self, avatar: Avatar) -> None:
        furniture = scenery.furniture()
        super().__init__(avatar, backdrop(furniture, to_light(SUNNY_SIDE)))
        node(joined([furniture, scenery.hills()])).reparent_to(self.root)
        scenery.net().reparent_to(self.root)
        self._props = PropModels(self.root)
        self._companion: Figure | None = None

    def light(self, centre: Floats, front: float) -> None:
        """The sun stays where it is."""
        super().light(np.zeros(3), SUNNY_SIDE)

    def show_scene(self, scene: Scene, camera: Camera) -> list[Guest]:
        """Gives the guests that are shown."""
        self._ahead, self._focal_length = camera.rotation[:, 2], camera.matrix[1, 1]
        self._lens = camera.position @ self._ahead
        guests = [guest for guest in scene.guests if self._depth(guest.pose) > TOO_CLOSE]
        self.show([*scene.people, *(guest.pose for guest in guests)])
        self._props.show(scene.props)
        if scene.companion:
            self._companion = self._companion or Figure(companion_avatar(), self.cast)
            self._companion.set_pose(scene.companion, self._is_distant(scene.companion))
        return guests

    def _depth(self, pose: Pose) -> float:
        return pose.translations[0] @ self._ahead - self._lens

    def _is_distant(self, pose: Pose) -> bool:
        return bool(self._depth(pose) * DISTANT > self._focal_length)

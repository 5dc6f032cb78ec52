"""The yard as a stage for the viewer."""

import math
import zlib
from dataclasses import replace
from functools import lru_cache

import numpy as np

from avatar_retarget.avatar import DEFAULT_AVATAR, Avatar
from avatar_viz.rendering.figure import Figure
from avatar_viz.rendering.stage import Stage, to_light
from avatar_world.companion.looks import companion_avatar, dyed
from avatar_world.drawing import scenery
from avatar_world.drawing.backdrop import backdrop
from avatar_world.drawing.prop_models import PropModels
from avatar_world.drawing.shapes import joined, node
from avatar_world.room.visit import Guest
from avatar_world.scene import Scene
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.pose import Pose

SUNNY_SIDE = math.radians(100)
"""The light is that of a studio whose audience is at this azimuth."""
TOO_CLOSE = 2.0
"""Metres ahead of the camera within which a guest or the companion would only block the view."""
DISTANT = 155
"""Pixels a metre, below which a figure is drawn coarsely. A player is, only in a scene drawn smaller."""
SHIRTS = (
    (0.6, 0.02, 0.03),
    (0.03, 0.12, 0.7),
    (0.85, 0.62, 0.03),
    (0.25, 0.04, 0.5),
    (0.85, 0.2, 0.4),
    (0.7, 0.7, 0.72),
    (0.03, 0.03, 0.04),
)
"""Linear RGB."""


class Yard(Stage):
    def __init__(self, avatar: Avatar) -> None:
        furniture = scenery.furniture()
        super().__init__(avatar, backdrop(furniture, to_light(SUNNY_SIDE)))
        node(joined([furniture, scenery.hills()])).reparent_to(self.root)
        scenery.net().reparent_to(self.root)
        self._props = PropModels(self.root)
        self._others: dict[tuple[int, Avatar], Figure] = {}

    def light(self, centre: Floats, front: float) -> None:
        """The sun stays where it is."""
        super().light(np.zeros(3), SUNNY_SIDE)

    def show_scene(self, scene: Scene, camera: Camera, now: float, scale: float) -> list[Guest]:
        """Gives the guests that are shown, the furthest first. `scale` shrinks the camera's image."""
        ahead = camera.rotation[:, 2]

        def depth(pose: Pose) -> float:
            return float((pose.translations[0] - camera.position) @ ahead)

        def is_small(pose: Pose) -> bool:
            return bool(depth(pose) * DISTANT > scale * camera.matrix[1, 1])

        self.show(scene.people, now, lambda pose: scale < 1 and is_small(pose))
        self._props.show(scene.props)
        guests = sorted((g for g in scene.guests if depth(g.pose) > TOO_CLOSE), key=lambda g: -depth(g.pose))
        # By the name, so that somebody looks the same to all the others.
        others = [
            (g.pose, _in_shirt(self._avatar, zlib.crc32(g.name.encode()) % len(SHIRTS))) for g in guests
        ]
        if scene.companion and depth(scene.companion) > TOO_CLOSE:
            others.append((scene.companion, companion_avatar()))
        spare, self._others = self._others, {}
        for pose, avatar in others:
            key = pose.person, avatar
            figure = self._others[key] = spare.pop(key) if key in spare else Figure(avatar, self.cast)
            figure.set_pose(pose, is_small(pose), now)
        for figure in spare.values():
            figure.node.remove_node()
        return guests


@lru_cache(maxsize=len(SHIRTS))
def _in_shirt(avatar: Avatar, shirt: int) -> Avatar:
    """Only of POSE's own avatar is it known which part that is."""
    if avatar.gltf.path != DEFAULT_AVATAR:
        return avatar
    *above, own, trousers, shoes = avatar.meshes
    return replace(avatar, meshes=(*above, dyed(own, SHIRTS[shirt]), trousers, shoes))

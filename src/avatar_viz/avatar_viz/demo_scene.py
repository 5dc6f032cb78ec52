"""Where the demo's cameras stand and its tags lie. The performer is at the origin, facing +X."""

from dataclasses import replace
from typing import Protocol

from avatar_retarget.avatar import Avatar
from avatar_viz import moves, performer
from avatar_viz.reenactment import Reenactment
from avatar_viz.settings import PerformerSettings
from avatar_viz.simulation.placard import Placard, tag_placard
from avatar_viz.virtual_camera import VirtualCamera
from pose_core.cameras.camera import Camera, look_at
from pose_core.io.files import as_path
from pose_core.pose import Pose
from pose_core.rig import Rig

SIZE = (1280, 720)
TAG_SIZE = 0.16
"""Metres along the edge of a tag's black square."""
_TAGS = ((0.72, -0.04, 0.3), (0.0, 0.95, -0.5), (-0.72, 0.0, 0.9), (0.0, -0.91, 2.2))  # x, y, yaw


class Performer(Protocol):
    duration: float
    """Seconds of one performance."""

    def pose_at(self, time: float) -> Pose: ...


def demo_rig(size: tuple[int, int] = SIZE) -> Rig:
    """Two webcams at head height, about 60 degrees apart, on the performer's own left and right."""
    places = {"left": (3.3, 1.85, 1.85), "right": (3.3, -1.85, 1.8)}
    return Rig(
        tuple(
            replace(Camera.ideal(name, size), world_from_camera=look_at(place, (0, 0, 0.99)))
            for name, place in places.items()
        )
    )


def demo_tags() -> list[Placard]:
    """Tags 0 to 3, around the performer."""
    return [tag_placard(tag, TAG_SIZE, *place) for tag, place in enumerate(_TAGS)]


def demo_cameras(avatar: Avatar, size: tuple[int, int] = SIZE) -> list[VirtualCamera]:
    """The rig's cameras, with the tags in view."""
    return [VirtualCamera(avatar, camera, demo_tags()) for camera in demo_rig(size).cameras]


def demo_performer(avatar: Avatar, settings: PerformerSettings) -> Performer:
    if settings.performer == "world":
        return moves.kick(avatar.rest, loops=True)
    if settings.performer:
        return Reenactment(avatar, as_path(settings.performer))
    return performer.demo(avatar.rest)

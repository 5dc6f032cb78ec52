"""The world, played by the tracked people, in a window or a video."""

from contextlib import AbstractContextManager

from avatar_retarget.retargeter import Retargeter
from avatar_viz.settings import ViewerSettings
from avatar_world.controls.settings import ControllerSettings
from avatar_world.drawing.viewer import WorldViewer
from avatar_world.fitness.settings import FitnessSettings
from avatar_world.settings import WorldSettings
from avatar_world.world import World
from pose_app.options import Options
from pose_app.outputs.avatar_view import AvatarView
from pose_app.outputs.chosen_avatar import chosen_avatar
from pose_core.io.output_files import OutputFile
from pose_core.pose import Poses


class WorldView(AvatarView):
    def __init__(self, retarget: Retargeter, viewer: WorldViewer, world: World) -> None:
        super().__init__(retarget, viewer)
        self.viewer, self.world = viewer, world

    def write(self, bodies: Poses) -> None:
        self.world.track(bodies, self._retarget(bodies))


def world_view(video: OutputFile | None, options: Options) -> AbstractContextManager[WorldView]:
    avatar = chosen_avatar(options)
    world = World(
        avatar.rest, options.of(WorldSettings), options.of(ControllerSettings), options.of(FitnessSettings)
    )
    viewer = WorldViewer(world, avatar, options.of(ViewerSettings), video)
    return WorldView(Retargeter(avatar.rest, avatar.geometry), viewer, world).opened()

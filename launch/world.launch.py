"""Play in the world with your body, alone or in a room that other machines share."""

from pose_bringup import world
from pose_bringup.launching import describe


def generate_launch_description():
    return describe(world.WORLD)

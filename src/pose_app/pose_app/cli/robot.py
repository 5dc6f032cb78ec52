"""`pose robot`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import pose_app
from pose_app.cli.stage_options import with_settings
from robot_teleop.settings import OWN_ARM, RobotSettings


@with_settings([RobotSettings])
def robot(
    take: Annotated[Path, typer.Argument(metavar="TAKE", help="A BVH file, or a bag of poses.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The CSV of joints.")],
    robot: Annotated[
        str, typer.Option(metavar="NAME_OR_MAP", help="demo_arm, g1, xarm7, shadow, allegro or a YAML map.")
    ] = OWN_ARM,
    urdf: Annotated[Path | None, typer.Option(metavar="FILE", help="The robot's URDF.")] = None,
    **settings: Any,
) -> None:
    """Write the joint positions with which a robot follows a take, within its limits.

    This is kinematic: it knows no forces, and does not balance a legged robot.
    """
    frames = pose_app.robot(take, output, robot=robot, urdf=urdf, **settings)
    print(f"Wrote {frames} frames to {output}.")

"""`pose robot`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import pose_app
from pose_app.cli.stage_options import with_settings
from pose_core.errors import PoseError
from robot_teleop.settings import OWN_ARM, RobotSettings

PICTURE = Path("robot-check.png")


@with_settings([RobotSettings])
def robot(
    take: Annotated[
        Path | None, typer.Argument(metavar="TAKE", help="A BVH file, or a bag of poses.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The CSV of joints, or --check's PNG."),
    ] = None,
    robot: Annotated[
        str, typer.Option(metavar="NAME_OR_MAP", help="demo_arm, g1, xarm7, shadow, allegro or a YAML map.")
    ] = OWN_ARM,
    urdf: Annotated[Path | None, typer.Option(metavar="FILE", help="The robot's URDF.")] = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="Draw the map on the URDF, and say what would keep it from moving."),
    ] = False,
    **settings: Any,
) -> None:
    """Write the joint positions with which a robot follows a take, within its limits.

    This is kinematic: it knows no forces, and does not balance a legged robot.
    """
    if check:
        is_table = bool(take and output and output.suffix.lower() == ".csv")
        _check(PICTURE if is_table or not output else output, robot=robot, urdf=urdf, **settings)
        if not is_table:
            return
    if not (take and output):
        raise PoseError("Give a TAKE and -o joints.csv, or else --check to try the map by itself.")
    frames = pose_app.robot(take, output, robot=robot, urdf=urdf, **settings)
    print(f"Wrote {frames} frames to {output}.")


def _check(picture: Path, **arguments: Any) -> None:
    """Ends the command if anything needs mending."""
    from pose_app.cli.terminal import print_findings
    from pose_app.runs.robot import check_robot

    trials = check_robot(picture, **arguments)
    findings: dict[str, list[tuple[bool | None, str]]] = {}
    for trial in trials:
        findings.setdefault(trial.title, []).append((trial.is_fine, trial.words))
    print_findings(findings)
    print(f"Drew the map in {picture}.")
    if any(trial.is_fine is False for trial in trials):
        raise typer.Exit(1)

"""`pose episodes`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import pose_app
from pose_app.cli.stage_options import with_settings
from pose_core.errors import PoseError
from robot_teleop.settings import TableSettings


@with_settings([TableSettings])
def episodes(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder of episodes, or one episode.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Where the tables go; by default beside the bags."
        ),
    ] = None,
    **settings: Any,
) -> None:
    """List recorded demonstrations, and write a CSV for each with action and state on one clock."""
    found = pose_app.episodes(folder, output, **settings)
    written = [each for each in found if each.table]
    width = max(len(each.name) for each in found)
    for each in written:
        print(f"{each.name:{width}}  {each.outcome:11}  {each.seconds:6.1f} s  {each.task}".rstrip())
    if written and (table := written[0].table):
        successes = sum(each.outcome == "success" for each in written)
        print(f"Wrote the tables to {table.parent}: {len(written)} in all, {successes} marked as a success.")
    if problems := [f"{each.name} has no table. {each.problem}" for each in found if each.problem]:
        raise PoseError("\n".join(problems))

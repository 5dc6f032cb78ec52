"""The table with which `pose track --each` ends."""

from collections.abc import Mapping

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from pose_app.summary import Summary
from pose_app.verdict.stretches import covered
from pose_app.verdict.wording import by_cause
from pose_core.errors import PoseError


def print_verdicts(results: Mapping[str, Summary | PoseError]) -> None:
    """If a take has failed, the command then ends with a status of 1."""
    numbers = (Column(title, justify="right", no_wrap=True) for title in ("tracked", "doubtful"))
    take, verdict = (Column(title, overflow="fold") for title in ("take", "verdict"))
    table = Table(take, *numbers, verdict, box=None, pad_edge=False)
    for name, result in results.items():
        if isinstance(result, PoseError):
            table.add_row(Text(name), "", "", Text(f"failed: {result}", "red"))
            continue
        stretches = result.stretches
        main = max(by_cause(stretches), key=covered, default=None)
        words = Text(main[0].cause, "yellow") if main else Text("clean", "green")
        table.add_row(Text(name), f"{result.tracked_seconds:.1f} s", f"{covered(stretches):.1f} s", words)
    Console().print(table)
    if any(isinstance(result, PoseError) for result in results.values()):
        raise typer.Exit(1)

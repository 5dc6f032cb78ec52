"""What the command shows while it works. All of it goes to stderr; results go to stdout."""

import logging
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, NoReturn

from pose_app.summary import OnProgress
from pose_app.threads import on_stop_signal

if TYPE_CHECKING:  # Rich is loaded only once there is something to show
    from rich.console import Console

PACKAGES = (
    "pose_app",
    "pose_core",
    "pose_ros",
    "pose_capture",
    "pose_estimation",
    "avatar_retarget",
    "robot_teleop",
    "avatar_viz",
    "avatar_world",
    "hand_studio",
)


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else None
        _console().print(record.getMessage(), style=style, soft_wrap=True)


@contextmanager
def session() -> Iterator[None]:
    """Shows the stages' notices. A signal unwinds the command, so that no draft of a file is left."""
    for package in PACKAGES:
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [_Notices()], False
        logger.setLevel(logging.INFO)
    with on_stop_signal(_abort):
        yield


def _abort(signal: int) -> NoReturn:
    print("\nStopped.", file=sys.stderr)
    raise SystemExit(128 + signal)


@contextmanager
def progress_bar(title: str) -> Iterator[OnProgress]:
    """It appears at the first report, and only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return

    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = title, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=_console(), transient=True, refresh_per_second=4)
    task = bar.add_task(title, total=1, visible=False)
    with bar:
        yield lambda done: bar.update(task, completed=done, visible=True)


@contextmanager
def status_lines() -> Iterator[Callable[[Sequence[object]], None]]:
    """A few lines that are rewritten in place, on a terminal."""
    from rich.live import Live
    from rich.text import Text

    with Live(console=_console(), transient=True, refresh_per_second=4) as lines:
        yield lambda items: lines.update(Text("\n".join(map(str, items))))


def print_findings(findings: Mapping[str, Sequence[tuple[bool | None, str]]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    marks = {True: Text("ok", "green"), None: Text("note", "yellow"), False: Text("mend", "bold red")}
    table = Table(box=None, show_header=False, pad_edge=False)
    for _ in range(3):
        table.add_column(overflow="fold")
    for topic, found in findings.items():
        for index, (fine, words) in enumerate(found):
            table.add_row(Text("" if index else topic, "bold"), marks[fine], Text(words))
    Console().print(table)

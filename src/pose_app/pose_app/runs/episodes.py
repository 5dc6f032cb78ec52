"""Recorded demonstrations, each as a table of action and state."""

import csv
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pose_app.names import Name
from pose_app.options import Options
from pose_core.errors import PoseError
from pose_core.io.files import as_path, cannot_write, spreadsheet_text
from pose_core.io.output_files import OutputFile
from pose_ros.bags.reader import Bag
from robot_teleop.episodes.folder import SUCCESS, Episode, episode_paths
from robot_teleop.episodes.table import episode_table
from robot_teleop.settings import TableSettings


@dataclass(frozen=True)
class EpisodeSummary:
    name: str
    task: str = ""
    outcome: str = ""
    seconds: float = 0.0
    table: Path | None = None
    problem: str = ""
    """Why it has no table."""


def episodes(folder: Name, output: Name | None = None, **settings: Any) -> list[EpisodeSummary]:
    """Write a CSV for each episode, beside it or in the folder `output`. A bad one does not stop the rest."""
    rate = Options([TableSettings], settings).of(TableSettings).rate
    if not (paths := episode_paths(as_path(folder))):
        raise PoseError(f"{folder} holds no episode. Record some with robot.launch.py's episodes:={folder}.")
    tables = as_path(output) if output else paths[0].resolve().parent
    try:
        tables.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(tables, error.strerror) from None
    return list(_convert(paths, tables, rate))


def _convert(paths: list[Path], tables: Path, rate: float) -> Iterator[EpisodeSummary]:
    for path in paths:
        name = path.resolve().name
        try:
            episode, file = Episode.read(path), OutputFile(tables / f"{name}.csv")
            seconds = _write(episode, file, rate)
        except PoseError as error:
            yield EpisodeSummary(name, problem=str(error))
        else:
            yield EpisodeSummary(name, episode.task, episode.outcome, seconds, file.path)


def _write(episode: Episode, output: OutputFile, rate: float) -> float:
    """Returns the time of the last row."""
    table = episode_table(Bag(episode.path), rate)
    labels = spreadsheet_text(episode.task), int(episode.outcome == SUCCESS)
    with output.writing() as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*map(spreadsheet_text, table), "task", "success"])
        for row in zip(*(column.tolist() for column in table.values()), strict=True):
            writer.writerow([*(f"{value:.10g}" if math.isfinite(value) else "" for value in row), *labels])
    return float(table["time"][-1])

"""Whole processes on a small input and on ten times as much, each beside its peer's on the same job."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bench.harness import Command, Cost, Rows, beside, measure, print_table

QUICK = "POSE_BENCH_QUICK"
SCALES = (1,) if QUICK in os.environ else (1, 10)

Run = Callable[[int], Command]
"""The command that does a job on so many frames."""


@dataclass(frozen=True)
class Job:
    name: str
    frames: int
    """Of the small input."""
    ours: Run
    peer: Run | None = None
    least: int = 2
    """A run on so many frames stands for start-up."""
    scales: tuple[int, ...] = SCALES


class _Figures(NamedTuple):
    cpu: float
    wall: float
    each: float
    startup: float
    memory: float


def python(function: str, *arguments: object, **keywords: object) -> Command:
    """A program that makes one call of the Python API. Paths are passed as text."""

    def plain(value: object) -> object:
        if isinstance(value, list):
            return list(map(plain, value))
        return str(value) if isinstance(value, Path) else value

    words = [*(repr(plain(a)) for a in arguments), *(f"{k}={plain(v)!r}" for k, v in keywords.items())]
    return [sys.executable, "-c", f"import pose_app; pose_app.{function}({', '.join(words)})"]


def race(title: str, jobs: Iterable[Job]) -> None:
    """Ratios are POSE's CPU time over the peer's. The time a frame is what the frames add to start-up."""
    header = ["job", "frames", "CPU, s", "ratio", "ms a frame", "ratio", "start-up, s", "clock, s", "peak MB"]
    print_table(title, header, (row for job in jobs for row in _rows(job)))


def _rows(job: Job) -> Rows:
    for frames in (job.frames * scale for scale in job.scales):
        ours = _figures(job.ours, frames, job.least)
        if job.peer is None:
            yield job.name, frames, ours.cpu, None, ours.each, None, ours.startup, ours.wall, ours.memory
            continue
        peer = _figures(job.peer, frames, job.least)
        cpu, wall, each, startup, memory = map(beside, ours, peer)
        yield job.name, frames, cpu, ours.cpu / peer.cpu, each, ours.each / peer.each, startup, wall, memory


def _figures(run: Run, frames: int, least: int) -> _Figures:
    start, whole = once(*run(least)), once(*run(frames))
    each = 1000 * (whole.cpu - start.cpu) / (frames - least)
    return _Figures(whole.cpu, whole.wall, each, start.cpu, whole.memory)


@cache
def once(*command: str | Path) -> Cost:
    """Several jobs may share a peer's run."""
    return measure(command)

"""Two 720p cameras as separate nodes, composed, and as `pose live`: memory, CPU time and early pauses."""

import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench.feed import Feed, cpu_seconds, delays
from bench.graph import Graph, cameras, isolate, launch
from bench.harness import DATA, POSE, STUDIO, Rows, need, print_table, scratch, studio_videos
from bench.inputs.webcams import webcams
from bench.live import VmcProgram
from bench.race import SCALES
from pose_capture.sources import source_names
from pose_core.rig import Rig, read_rig, write_rig

START, SECONDS = 8, 6 * SCALES[-1]


def proportional_megabytes(pid: int) -> float:
    """PSS: each shared page counts in part to each process that has it."""
    return int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[0]) / 2**10


def figures(feed: Feed, pids: list[int]) -> list[float]:
    pause = np.diff([feed.heard[0].time, *(each.time for each in feed.watch(START)), time.time()]).max()
    before, heard = sum(map(cpu_seconds, pids)), feed.watch(SECONDS)
    cpu = 1000 * (sum(map(cpu_seconds, pids)) - before) / len(heard)
    memory = sum(map(proportional_megabytes, pids))
    return [len(heard) / SECONDS, *np.percentile(delays(heard), (50, 95)), 1000 * pause, memory, cpu]


def rows(urls: list[str], folder: Path) -> Rows:
    """The command drives an avatar over VMC, and the graphs on avatar/pose. Launch's own process counts."""
    pair = read_rig(STUDIO / "rig.toml").paired([url.rpartition("/")[2] for url in urls]).cameras
    named = (replace(camera, name=name) for camera, name in zip(pair, source_names(urls), strict=True))
    write_rig(Rig(tuple(named)), folder / "named.toml")
    with closing(VmcProgram([POSE, "live", *urls, "--rig", folder / "named.toml", "--no-window"])) as program:
        program.start_up()
        command = figures(program, list(program.processes()))
    yield "pose live", 1, *command, 1.0
    for composed in ("true", "false"):
        arguments = *cameras(urls, STUDIO / "rig.toml"), "viewer:=false", f"composed:={composed}"
        with closing(Graph(launch("dual_camera", *arguments), folder)) as graph:
            graph.start_up()
            ours = figures(graph, pids := [graph.launcher, *graph.processes()])
        yield f"composed:={composed}", len(pids), *ours, ours[-1] / command[-1]


def main() -> None:
    need(DATA)
    isolate()
    header = ["host", "processes", "poses a second", "median delay, ms", "95th percentile"]
    header += [f"longest pause in the first {START} s, ms", "MB (PSS)", "CPU ms a pose", "CPU ratio"]
    with scratch() as folder, webcams(studio_videos("14")) as urls:
        print_table(f"Two real clips as webcams, for {SECONDS} s", header, rows(urls, folder))


if __name__ == "__main__":
    main()

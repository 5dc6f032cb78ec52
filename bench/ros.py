"""The ROS graph's rate, delay, memory and recovery: two 720p cameras at 30 Hz, and no viewer.

It runs `ros2 launch`, so build and source the workspace first (docs/ros.md), and leave the machine idle.
Everything stays in a network namespace of its own.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from bench._ros_graph import Graph, Heard, cpu_seconds, megabytes
from bench._runs import STUDIO, print_table, studio_videos
from bench.inputs.webcams import webcams

_INSIDE = "POSE_BENCH_ISOLATED"
_ISOLATE = 'ip link set lo up && mount -t tmpfs tmpfs /dev/shm && exec "$@"'
_SPIN = "import os; parent = os.getppid()\nwhile os.getppid() == parent: pass"
WARM_UP = 10.0
RIVALS = 6
"""Busy processes that overload the two cores."""


def row(name: str, heard: list[Heard], seconds: float) -> list[object]:
    delays = [1000 * each.delay for each in heard] or [np.nan]
    tracked = np.mean([each.somebody for each in heard] or [False])
    figures = len(heard) / seconds, *np.percentile(delays, [50, 95, 100])
    return [name, *(f"{figure:.1f}" for figure in figures), f"{tracked:.0%}"]


def steady(graph: Graph, seconds: float) -> None:
    pids = graph.pids()
    before = {name: (cpu_seconds(pid), megabytes(pid)) for name, pid in pids.items()}
    first = graph.watch(seconds / 2)
    halfway = {name: megabytes(pid) for name, pid in pids.items()}
    heard = first + graph.watch(seconds / 2)
    costs = [
        [
            name,
            f"{1000 * (cpu_seconds(pid) - before[name][0]) / max(len(heard), 1):.2f}",
            *(f"{size:.1f}" for size in (before[name][1], halfway[name], megabytes(pid))),
        ]
        for name, pid in pids.items()
    ]
    print_table("Each node", ["node", "CPU ms a pose", "MB at the start", "halfway", "at the end"], costs)

    def rows() -> Iterator[list[object]]:
        yield row(f"{seconds:g} s", heard, seconds)
        part = min(seconds, 60) / 3
        with ExitStack() as rivals:
            for _ in range(RIVALS):
                # Linux shares the cores among sessions first, so each rival has its own.
                rivals.callback(subprocess.Popen([sys.executable, "-c", _SPIN], start_new_session=True).kill)
            for third in ("first", "second", "last"):
                yield row(f"overloaded, {third} {part:.0f} s", graph.watch(part), part)

    header = ["", "poses a second", "median delay, ms", "95th percentile", "longest", "with a person"]
    print_table("From capture stamp to avatar/pose", header, rows())


def kills(graph: Graph) -> Iterator[list[object]]:
    graph.hear_diagnostics()
    for name in graph.pids():
        graph.watch(2)
        before, killed = graph.pids(), time.time()
        os.kill(before[name], signal.SIGKILL)
        heard = graph.watch(8)
        times = [killed, *(each.time for each in heard if each.somebody), time.time()]
        changed = {other for other, pid in graph.pids().items() if pid != before[other]}
        back = graph.first_report(name.replace(".", "/"), after=killed + 0.2) - killed
        yield [name, f"{np.diff(times).max():.2f}", f"{back:.1f}", "yes" if changed == {name} else "NO"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--duration", type=float, default=600, help="seconds of steady running")
    parser.add_argument("--no-kills", action="store_true", help="do not kill each node in turn")
    parser.add_argument("arguments", nargs="*", help="for the launch, such as transport:=raw")
    options = parser.parse_args()
    if not shutil.which("ros2"):
        print("\nThe ROS benchmark is left out: it needs ROS 2 and the built workspace (docs/ros.md).")
        return
    if _INSIDE not in os.environ:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        unshare = ["unshare", "--net", "--mount", *["--map-root-user"] * bool(os.geteuid())]
        command = [*unshare, "sh", "-c", _ISOLATE, "sh", *sys.orig_argv]
        os.execvpe(command[0], command, os.environ | {_INSIDE: "1"})

    videos = studio_videos("14")
    with tempfile.TemporaryDirectory() as folder, webcams(videos) as (one, other):
        arguments = [f"source1:={one}", f"source2:={other}", f"cameras:={videos[0].stem},{videos[1].stem}"]
        arguments += [f"rig:={STUDIO / 'rig.toml'}", "viewer:=false", *options.arguments]
        with Graph("dual_camera", arguments, Path(folder)) as graph:
            graph.wait_for_somebody()
            graph.watch(WARM_UP)
            steady(graph, options.duration)
            if not options.no_kills:
                header = ["killed", "longest gap in poses, s", "reports again after, s", "the others live"]
                print_table("Each node killed in turn", header, kills(graph))


if __name__ == "__main__":
    main()

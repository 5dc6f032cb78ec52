"""The ROS graph of two cameras over ten minutes, under overload, and with each node killed in turn."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from math import inf
from typing import Any

import numpy as np

from bench.feed import Heard, cpu_seconds, delays, own_megabytes
from bench.graph import Graph, cameras, isolate, launch
from bench.harness import DATA, STUDIO, Rows, need, print_table, scratch, studio_videos
from bench.inputs.webcams import webcams
from bench.race import SCALES

WARM_UP, SECONDS = 10, 6 * SCALES[-1] ** 2
RIVALS = 6
"""Busy processes that overload the two cores."""
_SPIN = "import os; parent = os.getppid()\nwhile os.getppid() == parent: pass"


def node_rows(graph: Graph) -> Rows:
    nodes, sizes = graph.nodes(), []
    before, poses = list(map(cpu_seconds, nodes.values())), 0
    for seconds in (0, SECONDS / 2, SECONDS / 2):
        poses += len(graph.watch(seconds))
        sizes.append(list(map(own_megabytes, nodes.values())))
    for (name, pid), start, *memory in zip(nodes.items(), before, *sizes, strict=True):
        yield name, 1000 * (cpu_seconds(pid) - start) / poses, *memory


def delay_rows(graph: Graph, steady: list[Heard]) -> Rows:
    def row(name: str, heard: list[Heard], seconds: float) -> list[object]:
        return [name, len(heard) / seconds, *np.percentile(delays(heard), (50, 95, 100))]

    yield row(f"{SECONDS} s", steady, SECONDS)
    part = min(SECONDS, 60) / 3
    with ExitStack() as rivals:
        for _ in range(RIVALS):
            # Linux shares the cores among sessions first, so each rival has its own.
            rivals.callback(subprocess.Popen([sys.executable, "-c", _SPIN], start_new_session=True).kill)
        for third in ("first", "second", "last"):
            yield row(f"overloaded, {third} {part:.0f} s", graph.watch(part), part)


def kill_rows(graph: Graph) -> Rows:
    from diagnostic_msgs.msg import DiagnosticArray

    well: list[tuple[float, str]] = []

    def hear(message: Any) -> None:
        well.extend((time.time(), status.name) for status in message.status if status.level == status.OK)

    graph.node.create_subscription(DiagnosticArray, "/diagnostics", hear, 100)
    for name in graph.nodes():
        graph.watch(2)
        before, killed = graph.nodes(), time.time()
        os.kill(before[name], signal.SIGKILL)
        times = [killed, *(each.time for each in graph.watch(8)), time.time()]
        changed = {other for other, pid in graph.nodes().items() if pid != before[other]}
        reports = (when - killed for when, node in well if node == f"/{name.replace('.', '/')}")
        back = min((after for after in reports if after > 0.2), default=inf)
        yield name, np.diff(times).max(), back, "yes" if changed == {name} else "NO"


def main() -> None:
    need(DATA)
    isolate()
    with scratch() as folder, webcams(studio_videos("14")) as urls:
        command = launch("dual_camera", *cameras(urls, STUDIO / "rig.toml"), "viewer:=false")
        with closing(Graph(command, folder)) as graph:
            graph.start_up()
            graph.watch(WARM_UP)
            first, header = len(graph.heard), ["node", "CPU ms a pose", "MB at first", "halfway", "at last"]
            print_table("Each node", header, node_rows(graph))
            header = ["run", "poses a second", "median delay, ms", "95th percentile", "longest"]
            print_table("From capture stamp to avatar/pose", header, delay_rows(graph, graph.heard[first:]))
            header = ["killed", "longest gap in poses, s", "reports again after, s", "the others live"]
            print_table("Each node killed in turn", header, kill_rows(graph))


if __name__ == "__main__":
    main()

"""Each feature as a ROS graph, on simulated webcams and with no viewer: rate, delay, start-up and memory."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from bench.feed import HEADER, PATIENCE, peak_megabytes
from bench.graph import POSES, Graph, cameras, isolate, launch
from bench.harness import DATA, Rows, need, print_table, scratch
from bench.inputs import footage, tag_rooms
from bench.inputs.webcams import webcams

JOINTS = "sensor_msgs/msg/JointState"


class Case(NamedTuple):
    name: str
    command: list[str]
    topic: tuple[str, str] = POSES


def cases(urls: list[str], pair: list[str]) -> Iterator[Case]:
    """`urls` show the rendered take, and `pair` two people."""
    unseen, two = "viewer:=false", cameras(urls[:2], footage.rig())
    one = f"source:={urls[0]}", unseen
    yield Case("1 view", launch("single_camera", *one))
    yield Case("2 views", launch("dual_camera", *two, unseen))
    yield Case("4 views", launch("dual_camera", *cameras(urls, footage.rig()), unseen))
    yield Case("1 view, hands", launch("single_camera", *one, "hands:=true"))
    multi = cameras(pair, DATA / "pose2sim-multi" / "rig.toml")
    yield Case("2 views, 2 people", launch("dual_camera", *multi, unseen, "people:=2"))
    yield Case("1 view, recorded to a bag", launch("single_camera", *one, "record:=take"))
    yield Case("1 view, a robot", launch("robot", *one, "hands:=false"), (JOINTS, "robot/target_states"))
    yield Case("1 view, the world", launch("world", *one), ("sensor_msgs/msg/Joy", "gestures/joy"))
    studio = [sys.executable, "-c", "from hand_studio.nodes import run_studio; run_studio()"]
    yield Case("the hand studio", ["QT_QPA_PLATFORM=offscreen", *studio], (JOINTS, "hand/right/joint_states"))


def enable_robot(graph: Graph) -> None:
    """Asks whenever it is silent: it refuses until it sees somebody, and stops if poses come late."""
    from std_srvs.srv import SetBool

    client = graph.node.create_client(SetBool, "robot/enable")

    def ask() -> None:
        if not graph.heard or graph.heard[-1].time < time.time() - 0.2:
            client.call_async(SetBool.Request(data=True))

    graph.node.create_timer(0.2, ask)


def rows(case: Case) -> Rows:
    with scratch() as folder, closing(Graph(case.command, folder, case.topic)) as graph:
        if case.topic[1].startswith("robot/"):
            enable_robot(graph)
        for seconds, spell in graph.spells():
            yield case.name, case.topic[1], seconds, *spell


def calibration_rows() -> Rows:
    with scratch() as folder, webcams(tag_rooms.videos()) as urls:
        began = time.time()
        with closing(Graph(launch("calibrate", *cameras(urls, None)), folder)) as graph:
            while not (written := (folder / "rig.toml").exists()) and time.time() < began + PATIENCE:
                time.sleep(0.05)
            seconds = time.time() - began if written else "never"
            yield len(urls), seconds, sum(map(peak_megabytes, graph.processes()))


def main() -> None:
    need(DATA)
    isolate()
    multi = [DATA / "pose2sim-multi" / "videos" / f"cam0{number}.mp4" for number in (1, 4)]
    with webcams(footage.videos(4)) as urls, webcams(multi) as pair:
        every = (row for case in cases(urls, pair) for row in rows(case))
        print_table("From capture stamp to topic, over all nodes", ["graph", "topic", *HEADER], every)
    header = ["cameras", "seconds to the rig file", "peak MB"]
    print_table("Calibration from tags", header, calibration_rows())


if __name__ == "__main__":
    main()

"""What one host sends in a room, as the room grows: by the protocol alone, and on the wire under ROS."""

import os
import sys
import time
from importlib.util import find_spec

from avatar_world.props import NAMES
from avatar_world.room.wire import HEADER, PEOPLE
from bench.harness import Rows, print_table, scratch, skip
from tests.support.ros.graph import Ros
from tests.support.ros.hosts import Host, until
from tests.support.ros.rooms import Seat, start_room
from tests.support.ros.switch import Switch, address
from tests.support.world.rooms import Net

RMWS = ("rmw_fastrtps_cpp", "rmw_cyclonedds_cpp")
SECONDS = 9
"""Three rounds of Fast DDS's announcements, and one of Cyclone's."""


def simulated(hosts: int, moving: int) -> list[float]:
    """Poses a second and kB/s of a host with one person, who keeps so many objects moving."""
    net = Net(rate=30)
    first = net.join("First")
    for _ in range(hosts - 1):
        net.join("Other").frozen = True  # what they send does not change what this one does
    net.run(3)
    first.sent, net.tape = 0, []
    net.run(SECONDS, lambda: [first.world.kick(number, (0, 0, 1)) for number in range(moving)])
    poses = [HEADER.unpack_from(data)[:2] for data in net.tape].count((PEOPLE, first.host))
    return [poses / SECONDS, first.sent / SECONDS / 1000]


def on_the_wire(rmw: str, hosts: int) -> Rows:
    """Every frame that the first host sends counts, with discovery. Each host names all others as peers."""
    with (
        scratch() as folder,
        Host(folder, os.environ | {"RMW_IMPLEMENTATION": rmw}) as hub,
        Switch(hub, hosts) as switch,
    ):
        peers = [",".join(address(n) for n in range(hosts) if n != own) for own in range(hosts)]
        for host, others in zip(switch.hosts[1:], peers[1:], strict=True):
            start_room(Ros(host, sys.executable), peers=others)
        seat = Seat(Ros(switch.hosts[0], sys.executable), "First", peers=peers[0])
        seat.connect()
        until(lambda: len(seat.names) == hosts, lambda: seat.process.output)
        time.sleep(5)  # for DDS to finish its introductions
        for moving in (0, len(NAMES)):
            before, start, frames = switch.sent()[0], time.monotonic(), 0
            while (elapsed := time.monotonic() - start) < SECONDS:
                time.sleep(max(0.0, frames / 30 - elapsed))
                for number in range(moving):
                    seat.world.kick(number, (0, 0, 1))
                seat.frame()
                frames += 1
            yield rmw, hosts, moving, frames / elapsed, (switch.sent()[0] - before) / elapsed / 1000


def main() -> None:
    print_table(
        "One host with one person, by the protocol",
        ["hosts", "poses/s", "kB/s", "poses/s, every object moving", "kB/s"],
        ([hosts, *simulated(hosts, 0), *simulated(hosts, len(NAMES))] for hosts in (2, 3, 5, 8, 16)),
    )
    if not find_spec("rclpy"):
        skip("the wire needs ROS 2 sourced (docs/ros.md)")
    print_table(
        "The same on the wire, with 50 ms of delay and 5% loss",
        ["RMW", "hosts", "objects moving", "world frames/s", "kB/s"],
        (row for rmw in RMWS for hosts in (3, 16) for row in on_the_wire(rmw, hosts)),
    )


if __name__ == "__main__":
    main()

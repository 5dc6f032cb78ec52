"""Speech in a room with 50 ms of delay and 5% loss: its delay, its gaps, lip sync, and what a host sends.

The speech is synthetic. Times run from the microphone's samples to those that the speakers are handed, and to
the guests that the world is handed. A sound card adds its buffers to the one, and drawing to the other.
"""

import os
import sys
import time
from importlib.util import find_spec

import numpy as np

from avatar_world.voice.opus import PERIOD, RATE
from bench.harness import Rows, print_table, scratch, skip
from bench.race import QUICK
from bench.room import RMWS
from pose_core.arrays import Floats
from tests.support.ros.graph import Ros
from tests.support.ros.hosts import Host, until
from tests.support.ros.rooms import Seat, start_room
from tests.support.ros.switch import Switch
from tests.support.world.voices import envelope, lags, longest_gap, meeting, read_wav, speech, write_wav

NAMES = ("Ada", "Bo", "Cy", "Di")
TRACKING = 0.05
"""Seconds from a camera's exposure to the pose, which is the most that the ROS graph aims at."""
COLUMNS = ["delay ms, median", "most", "longest gap ms", "mouth after sound ms, least", "most", "kB/s"]
_WAV_HEADER, _WAV_RATE = 44, 4 * RATE


def figures(spoken: Floats, heard: Floats, mouth: Floats) -> list[int]:
    """From three envelopes on one clock. Each second of speech gives one delay."""
    delays, skews = lags(spoken, heard), lags(heard, mouth)
    return [int(np.median(delays)), delays.max(), longest_gap(spoken, heard), skews.min(), skews.max()]


def simulated(hosts: int, tracked: bool, seconds: int) -> list[object]:
    net, (ada, bo, *_) = meeting(NAMES[:hosts], seed=1)
    spoken = envelope(sound := speech(seconds, seed=1))
    if tracked:
        ada.jaw = lambda at: np.interp(1000 * (at - TRACKING), np.arange(len(spoken)), spoken / spoken.max())
    ada.record(sound)
    bo.record()
    ada.sent = 0
    net.run(seconds)
    results = figures(spoken, envelope(bo.sound()), bo.mouth("Ada"))
    return [hosts, "a camera" if tracked else "the voice", *results, ada.sent / seconds / 1000]


def on_the_wire(rmw: str, hosts: int, seconds: int) -> Rows:
    """Delays run from when the first host is asked to talk. Every Ethernet frame that it sends counts."""
    with (
        scratch() as folder,
        Host(folder, os.environ | {"RMW_IMPLEMENTATION": rmw}) as hub,
        Switch(hub, hosts) as switch,
    ):
        first, second, *others = (Ros(host, sys.executable) for host in switch.hosts)
        sound, recording = speech(seconds, seed=1), folder / "heard.wav"
        ada = Seat(first, "Ada", microphone=write_wav(folder / "spoken.wav", sound))
        bo = Seat(second, "Bo", speakers=recording)
        for other in others:
            start_room(other)
        ada.connect()
        bo.connect()
        until(lambda: len(ada.names) == len(bo.names) == hosts, lambda: ada.process.output)
        time.sleep(5)  # for DDS to finish its introductions
        before, start, jaws, origins = switch.sent()[0], time.monotonic(), [], []
        for frame in range(30 * seconds):
            ada.talk()
            ada.frame()
            bo.frame()
            time.sleep(max(0.0, start + (frame + 1) / 30 - time.monotonic()))
            jaws.append((time.monotonic() - start, bo.mouths.get("Ada", 0)))
            written = (recording.stat().st_size - _WAV_HEADER) / _WAV_RATE
            origins.append(time.monotonic() - written)
        sent = (switch.sent()[0] - before) / (time.monotonic() - start) / 1000
        origin = min(origins) + PERIOD  # a block is written as it starts to play
        heard = envelope(read_wav(recording)[round((start - origin) * RATE) :])
        mouth = np.interp(np.arange(len(heard)) / 1000, *np.transpose(jaws))
        yield rmw, hosts, *figures(envelope(sound), heard, mouth), sent


def main() -> None:
    seconds = 6 if os.environ.get(QUICK) else 60
    print_table(
        "By the protocol, with the delay varying by 10 ms",
        ["hosts", "mouth from", *COLUMNS],
        (simulated(hosts, tracked, seconds) for hosts, tracked in ((3, False), (3, True), (4, True))),
    )
    if not find_spec("rclpy"):
        skip("the wire needs ROS 2 sourced (docs/ros.md)")
    print_table(
        "Room nodes on the wire, with WAV files for devices",
        ["RMW", "hosts", *COLUMNS],
        (row for rmw in RMWS for hosts in (3, 4) for row in on_the_wire(rmw, hosts, seconds)),
    )


if __name__ == "__main__":
    main()

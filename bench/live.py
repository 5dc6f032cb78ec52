"""`pose live` on simulated webcams at 30 Hz, beside stock MediaPipe: rate, delay and start-up."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from math import nan
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread

from bench.feed import HEADER, Feed, Heard
from bench.harness import CHECKOUT, DATA, POSE, REFERENCE, Command, Rows, beside, need, print_table, scratch
from bench.inputs import footage
from bench.inputs.webcams import webcams
from pose_capture.sources import source_names
from pose_core.rig import Rig, read_rig, write_rig

FROM_PYTHON = """
import sys, time, pose_app
rig, *urls = sys.argv[1:]
report = lambda poses: poses.people and print(time.time(), poses.stamp, flush=True)
pose_app.live(urls, rig=rig if urls[1:] else None, window=False, on_poses=report)
"""


class Program(Feed):
    """One that prints a `Heard` for each pose."""

    def __init__(self, command: Command) -> None:
        super().__init__()
        self._errors = TemporaryFile("w+")  # noqa: SIM115
        self._process = subprocess.Popen(command, cwd=CHECKOUT, stdout=subprocess.PIPE, stderr=self._errors)
        Thread(target=self._listen, daemon=True).start()

    def processes(self) -> Iterable[int]:
        return [self._process.pid]

    def log(self) -> str:
        self._errors.seek(0)
        return self._errors.read()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._errors.close()

    def _listen(self) -> None:
        for line in self._process.stdout or ():
            if line.endswith(b"\n"):  # the last may be cut short
                self.heard.append(Heard(*map(float, line.split())))


class VmcProgram(Program):
    """The command, heard as an avatar program hears it. VMC has no capture time, so it gives no delay."""

    def __init__(self, command: Command) -> None:
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        super().__init__([*command, "--vmc", "{}:{}".format(*self._socket.getsockname())])

    def close(self) -> None:
        super().close()
        self._socket.close()

    def _listen(self) -> None:
        with suppress(OSError):
            while data := self._socket.recv(2**16):
                if b"/VMC/Ext/Root" in data:  # in the first of a pose's packets
                    self.heard.append(Heard(time.time(), nan))


def rows(urls: list[str], rig: Path) -> Rows:
    cameras = read_rig(footage.rig()).cameras
    named = (replace(camera, name=name) for camera, name in zip(cameras, source_names(urls), strict=False))
    write_rig(Rig(tuple(named)), rig)
    with closing(Program([REFERENCE, "-m", "bench.peers.stock_live", rig, *urls])) as program:
        stock = dict(program.spells())
    ours: dict[str, tuple[type[Program], Command]] = {
        "Python": (Program, [sys.executable, "-c", FROM_PYTHON, rig, *urls])
    }
    if len(urls) == 2:
        ours["command, to VMC"] = VmcProgram, [POSE, "live", *urls, "--rig", rig, "--no-window"]
    for interface, (kind, command) in ours.items():
        with closing(kind(command)) as program:
            for seconds, spell in program.spells():
                ratio = spell.cpu / stock[seconds].cpu
                yield len(urls), interface, seconds, *map(beside, spell, stock[seconds]), ratio


def main() -> None:
    need(DATA, REFERENCE, Path("/proc"))
    with scratch() as folder, webcams(footage.videos(16)) as urls:
        every = (row for views in footage.FRAMES for row in rows(urls[:views], folder / f"{views}.toml"))
        header = ["views", "interface", *HEADER, "CPU ratio"]
        print_table("From a picture's arrival to its pose: POSE (stock MediaPipe)", header, every)


if __name__ == "__main__":
    main()

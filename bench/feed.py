"""Running programs that give a pose at a time: their start-up, rate, delay, CPU time and memory, on Linux."""

import os
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.race import SCALES

PATIENCE = 60
"""Seconds to wait for the first pose."""
HEADER = ["seconds", "poses a second", "median delay, ms", "95th percentile", "CPU ms a pose", "start-up, s"]
HEADER += ["peak MB"]


class Heard(NamedTuple):
    """One message with somebody in it."""

    time: float
    """When it came, in seconds since 1970."""
    stamp: float
    """When its picture was captured."""


class Spell(NamedTuple):
    rate: float
    delay: float
    late: float
    cpu: float
    startup: float
    memory: float


class Feed(ABC):
    def __init__(self) -> None:
        self.heard: list[Heard] = []
        """Another thread adds to it."""
        self._began = time.time()

    @abstractmethod
    def processes(self) -> Iterable[int]:
        """Those that do the work."""

    @abstractmethod
    def log(self) -> str:
        """What they have said."""

    def start_up(self) -> float:
        """Waits for the first pose, and gives the seconds that it took."""
        while not self.heard:
            if time.time() > self._began + PATIENCE:
                sys.exit(f"Nothing came in {PATIENCE} s:\n{self.log()}")
            time.sleep(0.02)
        return self.heard[0].time - self._began

    def watch(self, seconds: float) -> list[Heard]:
        first = len(self.heard)
        time.sleep(seconds)
        return self.heard[first:]

    def spells(self) -> Iterator[tuple[float, Spell]]:
        """The half second after the first pose, and ten times as long."""
        startup, first, began = self.start_up(), len(self.heard), time.time()
        before = sum(map(cpu_seconds, self.processes()))
        for seconds in (scale / 2 for scale in SCALES):
            time.sleep(max(began + seconds - time.time(), 0))
            heard, spent = self.heard[first:], sum(map(cpu_seconds, self.processes())) - before
            delay, late = np.percentile(delays(heard), (50, 95))
            each, memory = 1000 * spent / (len(heard) or np.nan), sum(map(peak_megabytes, self.processes()))
            yield seconds, Spell(len(heard) / (time.time() - began), delay, late, each, startup, memory)


def delays(heard: list[Heard]) -> list[float]:
    """Milliseconds."""
    return [1000 * (each.time - each.stamp) for each in heard] or [np.nan]


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 2**10


def own_megabytes(pid: int) -> float:
    """Resident, but for shared pages: DDS touches more of its fixed segments as it goes round them."""
    _, resident, shared, *_ = map(int, Path(f"/proc/{pid}/statm").read_text().split())
    return (resident - shared) * os.sysconf("SC_PAGE_SIZE") / 2**20

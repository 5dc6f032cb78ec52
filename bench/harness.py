"""What every section shares: where things are, the cost of a process or a call, the cache, and tables."""

import fcntl
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from math import isnan
from pathlib import Path
from typing import NoReturn, TypeVar

from platformdirs import user_cache_path

T = TypeVar("T")
Command = Sequence[str | Path]
Rows = Iterator[Sequence[object]]

CHECKOUT = Path(__file__).resolve().parents[1]
DATA = CHECKOUT.parent / "shared" / "data"
TOOLS = CHECKOUT.parent / "shared" / "tools"
STUDIO = DATA / "pose2sim-single"
CACHE = user_cache_path("pose-bench")

POSE = Path(sys.executable).with_name("pose")
REFERENCE = CHECKOUT / ".venv-mediapipe" / "bin" / "python"
PEERS = CHECKOUT / ".venv-peers" / "bin" / "python"
STOCK = REFERENCE, TOOLS / "stock.py"
"""Stock MediaPipe, with the arguments of `pose track`."""

SKIPPED = "Skipped: "

PEAK_UNIT = 2**20 if sys.platform == "darwin" else 2**10
"""So much of `ru_maxrss` is a megabyte."""

# A child starts with its parent's peak memory, so a small process stands between it and us.
_METER = """
import json, os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n" + json.dumps([usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss]))
sys.exit(bool(status))
"""


@dataclass(frozen=True)
class Cost:
    """Of a whole process."""

    cpu: float
    """Seconds, user and system, over all threads and children."""
    wall: float
    """Seconds by the clock."""
    memory: float
    """Peak resident megabytes."""
    output: str
    """What it printed."""


def measure(command: Command) -> Cost:
    """Run it from the checkout. If it fails, so does the section."""
    words = list(map(str, command))
    done = subprocess.run(
        [sys.executable, "-IS", "-c", _METER, *words], cwd=CHECKOUT, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    cpu, wall, memory = json.loads(figures)
    return Cost(cpu, wall, memory / PEAK_UNIT, output)


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result, and this process's CPU seconds."""
    start = time.process_time()
    return work(), time.process_time() - start


def studio_videos(cameras: str) -> list[Path]:
    """Such as "14" for cam01 and cam04."""
    return [STUDIO / "videos" / f"cam0{number}.mp4" for number in cameras]


def skip(reason: str) -> NoReturn:
    print(f"\n{SKIPPED}{reason}.")
    sys.exit(0)


def need(*paths: Path) -> None:
    """Skip the section unless these are there, such as `DATA` and `REFERENCE`."""
    for path in paths:
        if not path.exists():
            skip(f"there is no {os.path.relpath(path, CHECKOUT)}")


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def cached_folder(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder in `CACHE`, filled once. Change its name when its contents should change."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f".{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # another section may be filling it
        if not (folder := CACHE / name).exists():
            draft = Path(tempfile.mkdtemp(dir=CACHE))
            try:
                fill(draft)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder


def cached(name: str, make: Callable[[], T]) -> T:
    """The same for anything that can be pickled. Each call gives a fresh copy."""
    folder = cached_folder(name, lambda draft: (draft / "value.pickle").write_bytes(pickle.dumps(make())))
    return pickle.loads((folder / "value.pickle").read_bytes())


def cached_landmarks(name: str, find: Callable[[], T]) -> T:
    """The same for what the trackers find. It is found again when code between a file and them changes."""
    package = "src/pose_estimation/pose_estimation"
    code = fingerprint(
        "src/pose_capture/pose_capture/sources", f"{package}/detection", f"{package}/tracking2d"
    )
    return cached(f"{name}-{code}", find)


@cache
def fingerprint(*folders: str) -> str:
    """Changes with any code or trained weight in these folders of the checkout."""
    files = (file for folder in folders for file in sorted((CHECKOUT / folder).rglob("*")))
    return f"{zlib.crc32(b''.join(f.read_bytes() for f in files if f.suffix in ('.py', '.npz'))):08x}"


def figure(value: object) -> str:
    """A float to about three digits, None as nothing, and anything else as it prints."""
    if not isinstance(value, float):
        return "" if value is None else str(value)
    return (
        "n/a"
        if isnan(value)
        else f"{value:.{0 if abs(value) >= 99.95 else 1 if abs(value) >= 9.995 else 2}f}"
    )


def beside(ours: float, theirs: float) -> str:
    """A cell with a peer's figure in brackets."""
    return f"{figure(ours)} ({figure(theirs)})"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row at a time. Each cell goes through `figure`."""
    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(figure, row))} |", flush=True)

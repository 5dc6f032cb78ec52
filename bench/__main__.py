"""Runs the benchmarks, each section in a process of its own, and writes their tables into the manual."""

import argparse
import ast
import os
import platform
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path

from bench.harness import CACHE, CHECKOUT, SKIPPED, fingerprint
from bench.page import write_pages
from bench.race import QUICK
from bench.results import CODE, keep

TIMING = (
    *("speed", "tracking", "fit", "export", "calibration", "bags", "robot", "studio", "report", "overlay"),
    *("startup", "live", "face", "world", "drawing", "voice", "room"),
    *("ros", "composed", "recovery", "controllers"),
)
"""The sections that compare times. Each has the machine to itself, and the others run side by side."""
STUDIES = "ablation_2d", "ablation_fit", "landmarks", "shortcuts", "virtual"
"""They serve tuning and give no figure to the manual, so they run only by name."""


def sections() -> dict[str, str]:
    """Every script here, with the first line of its docstring."""
    found = {}
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        if '__name__ == "__main__"' in (source := path.read_text(encoding="utf-8")):
            found[path.stem] = (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]
    return {name: found[name] for name in (*TIMING, *found)}


def hardware() -> str:
    asked = ["lscpu"] if shutil.which("lscpu") else ["sysctl", "machdep.cpu.brand_string"]
    answer = subprocess.run(asked, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}).stdout
    processor = next(iter(re.findall(r"(?:Model name|brand_string): *(.+)", answer)), "unknown")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"POSE {version('pose-mocap')} on {os.cpu_count()} {processor} cores ({platform.machine()}) with "
        f"{memory:.0f} GB, {platform.system()}, Python {platform.python_version()}. "
        f"The load was {os.getloadavg()[0]:.1f}."
    )


def run(name: str, about: str, quick: bool) -> tuple[str, str | None]:
    """The section's name, and its results with how they were measured, or None if it failed."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | ({QUICK: "1"} if quick else {})
    command, start = [sys.executable, "-m", f"bench.{name}"], time.monotonic()
    done = subprocess.run(command, cwd=CHECKOUT, env=environment, stdout=subprocess.PIPE, text=True)
    took = f"This section took {time.monotonic() - start:.0f} s{' with --quick' * quick}."
    text = f"{about}\n{done.stdout}\n{took} {hardware()} {CODE}{fingerprint('src', 'launch')}."
    print(f"\n## {name}\n\n{text}", flush=True)
    return name, None if done.returncode else text


def main() -> None:
    known = sections()
    parser = argparse.ArgumentParser(
        "make bench ARGS=",
        description="\n".join(f"{name:15}{about}" for name, about in known.items()),
        epilog=f"Rendered inputs are kept in {CACHE}.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "names",
        nargs="*",
        help=f"by default all but {', '.join(STUDIES)}; `timing` is the first {len(TIMING)}",
    )
    parser.add_argument("--quick", action="store_true", help="leave out the ten times larger inputs")
    options = parser.parse_args()
    words = options.names or [name for name in known if name not in STUDIES]
    names = [name for word in words for name in (TIMING if word == "timing" else [word])]
    if unknown := set(names) - set(known):
        parser.error(f"there is no section {min(unknown)}; choose from: timing, {', '.join(known)}")

    failed = []
    for timing, workers in ((False, os.cpu_count()), (True, 1)):
        with ThreadPoolExecutor(workers) as pool:
            batch = (name for name in names if (name in TIMING) == timing)
            for job in as_completed([pool.submit(run, name, known[name], options.quick) for name in batch]):
                name, text = job.result()
                if text is None:
                    failed.append(name)
                elif SKIPPED not in text:  # a section that is skipped, even in part, keeps its last results
                    keep(name, text)
    if failed:
        sys.exit(f"These sections failed: {', '.join(failed)}.")
    write_pages()


if __name__ == "__main__":
    main()

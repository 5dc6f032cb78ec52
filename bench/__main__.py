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
from importlib.metadata import version
from pathlib import Path

from bench.harness import CACHE, CHECKOUT
from bench.page import write_pages
from bench.race import QUICK
from bench.results import keep

TIMING = (
    "speed",
    "tracking",
    "fit",
    "live",
    "ros",
    "calibration",
    "export",
    "bags",
    "robot",
    "studio",
    "startup",
)
"""The sections that compare times, and need an idle machine for about twenty minutes in all."""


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


def run(name: str, environment: dict[str, str]) -> str | None:
    """What the section prints, which is also shown as it comes. None if it fails."""
    command, lines = [sys.executable, "-m", f"bench.{name}"], []
    with subprocess.Popen(
        command, cwd=CHECKOUT, env=environment, stdout=subprocess.PIPE, text=True
    ) as section:
        for line in section.stdout or ():
            print(line, end="", flush=True)
            lines.append(line)
    return None if section.returncode else "".join(lines)


def main() -> None:
    known = sections()
    parser = argparse.ArgumentParser(
        "make bench ARGS=",
        description="\n".join(f"{name:15}{about}" for name, about in known.items()),
        epilog=f"Rendered inputs are kept in {CACHE}.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", help=f"by default all; `timing` is the first {len(TIMING)}")
    parser.add_argument("--quick", action="store_true", help="leave out the ten times larger inputs")
    options = parser.parse_args()
    names = [name for word in options.names or known for name in (TIMING if word == "timing" else [word])]
    if unknown := set(names) - set(known):
        parser.error(f"there is no section {min(unknown)}; choose from: timing, {', '.join(known)}")

    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | ({QUICK: "1"} if options.quick else {})
    failed = []
    print(hardware())
    for name in names:
        print(f"\n## {name}\n\n{known[name]}", flush=True)
        start = time.monotonic()
        tables = run(name, environment)
        took = f"This section took {time.monotonic() - start:.0f} s{' with --quick' * options.quick}."
        print(f"\n{took}", flush=True)
        if tables is None:
            failed.append(name)
        elif "|---" in tables:  # a section that is skipped keeps its last results
            keep(name, f"{known[name]}\n{tables}\n{took} {hardware()}")
    if failed:
        sys.exit(f"These sections failed: {', '.join(failed)}.")
    write_pages()


if __name__ == "__main__":
    main()

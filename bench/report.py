"""The report and the C3D file of a ten-minute take: the time to write them, and the page's to open."""

import time
from dataclasses import replace
from functools import partial

from bench.harness import Rows, print_table, scratch, skip, timed
from bench.race import SCALES
from pose_app.options import PLAY, Options
from pose_app.outputs import writing
from pose_app.summary import Summary
from pose_core.doubt import Doubt
from tests.support.browser import CHROMIUM, chromium, opened
from tests.support.walks import doubted, walk

LOOP = 11
"""Seconds: ten strides on a treadmill, with one doubtful stretch."""


def write(summary: Summary, minutes: int, rate: int) -> None:
    loop = doubted(walk(LOOP, rate, speed=0), Doubt.DEPTH, 3, 4)
    with writing(summary, Options(PLAY, {})) as (output,):
        for frame in range(60 * minutes * rate):
            poses = loop[frame % len(loop)]
            poses = replace(poses, stamp=frame / rate, people=(replace(poses.people[0]),))
            summary.count(poses)
            output.write(poses)


def rows() -> Rows:
    with scratch() as folder, chromium() as browser:
        for minutes, rate in ((1, 30), (10, 30), (10, 60))[: 2 * len(SCALES) - 1]:
            page, points = (folder / f"{minutes}-{rate}{suffix}" for suffix in (".html", ".c3d"))
            costs = [timed(partial(write, Summary([path]), minutes, rate))[1] for path in (page, points)]
            began = time.monotonic()
            with opened(browser, page) as tab:
                wall = time.monotonic() - began
                session = tab.context.new_cdp_session(tab)
                session.send("Performance.enable")
                metrics = {m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]}
            yield (
                f"{minutes} min at {rate} Hz",
                *costs,
                page.stat().st_size / 1e6,
                wall,
                metrics["ProcessTime"],
            )


def main() -> None:
    if not CHROMIUM:
        skip("there is no chromium")
    header = ["take", "HTML, CPU s", "C3D, CPU s", "HTML, MB", "usable after, s", "the page's CPU by then, s"]
    print_table("A walk, in Chromium with no GPU", header, rows())


if __name__ == "__main__":
    main()

"""Videos that were started by hand: the error of their offsets, and what finding offsets and rig costs."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from time import process_time

import numpy as np

import pose_app
from bench.harness import (
    DATA,
    POSE,
    TOOLS,
    Rows,
    cached_landmarks,
    measure,
    need,
    print_table,
    scratch,
    timed,
)
from bench.inputs import long_take
from bench.inputs.performances import filmed, performance, random_camera
from bench.inputs.sound_tracks import cut, heard, room_sound
from pose_app.inputs import opened
from pose_app.recordings import find_landmarks
from pose_capture.settings import SourceSettings
from pose_core.errors import PoseError
from pose_core.landmarks import Landmarks
from pose_core.rig import Rig, read_rig
from pose_estimation.settings import LandmarkSettings
from pose_estimation.sync.clip_alignment import align_clips

OFFSETS = 0.8, 3.0, 10.0, 30.0
OVERLAP = 10.0
SEEDS = range(1000, 1010)
Case = tuple[dict[str, list[Landmarks]], Rig, float]
"""Two clips, their true rig, and the second's true offset."""


def _rendered_landmarks() -> list[Landmarks]:
    with opened([str(video) for video in long_take.videos()], SourceSettings()) as clips:
        return list(find_landmarks(clips, LandmarkSettings(), lambda _: None))


def rendered_cases(offset: float) -> list[Case]:
    """Each part of the minute in turn is the overlap, and each camera in turn starts late."""
    views, cases = cached_landmarks(f"long-take-landmarks-{long_take.SEED}", _rendered_landmarks), []

    def part(name: str, start: float, end: float) -> tuple[list[Landmarks], float]:
        own = [view for view in views if view.camera == name and start <= view.stamp < end]
        return [replace(view, stamp=view.stamp - own[0].stamp) for view in own], own[0].stamp

    for start in np.arange(offset, long_take.SECONDS - OVERLAP + 1, 5.0):
        for late in long_take.RATES:
            parts = {
                name: part(name, start - offset * (name != late), start + OVERLAP + 2 * (name == late))
                for name in long_take.RATES
            }
            true = parts["right"][1] - parts["left"][1]
            cases.append(({n: clip for n, (clip, _) in parts.items()}, read_rig(long_take.rig()), true))
    return cases


def corpus_case(offset: float, seed: int) -> Case:
    """Any layout and rates. Odd seeds start the first camera late, and every third has a bystander."""
    random = np.random.default_rng([seed, round(offset * 10)])
    offset += random.uniform(0, 0.04)
    cameras = tuple(random_camera(name, random) for name in "ab")
    people = [performance(int(random.integers(10**6)), 46, (0, y, 0)) for y in (0, 1.2)][
        : 1 + (seed % 3 == 0)
    ]
    spans = [(0.0, offset + OVERLAP), (offset, OVERLAP + 2)][:: -1 if seed % 2 else 1]
    clips = {
        camera.name: filmed(camera, people, *span, rate=random.choice([24, 25, 30, 60]))
        for camera, span in zip(cameras, spans, strict=True)
    }
    return clips, Rig(cameras), spans[1][0] - spans[0][0]


def errors(cases: Sequence[Case], with_rig: bool) -> list[object]:
    """How many cases there are, are refused, and are over half a frame off; median and worst milliseconds."""
    misses = []
    for clips, rig, true in cases:
        try:
            misses.append(abs([*align_clips(clips, rig if with_rig else None).values()][1].offset - true))
        except PoseError:
            continue
    late = 1e3 * np.array(misses)
    return [len(cases), len(cases) - len(late), int((late > 1e3 / 60).sum()), np.median(late), late.max()]


def offset_rows() -> Rows:
    for offset in OFFSETS:
        for name, cases in (
            ("render", rendered_cases(offset)),
            ("corpus", list(map(partial(corpus_case, offset), SEEDS))),
        ):
            for with_rig in (False, True):
                yield name, offset, "true" if with_rig else "none", *errors(cases, with_rig)


def command_rows() -> Rows:
    left, right = long_take.videos()
    with scratch() as folder:
        sound, take = room_sound(0, long_take.SECONDS), folder / "take.csv"
        phones = [
            cut(video, folder / video.name, start, 57, heard(sound, start, 57, seed))
            for seed, (video, start) in enumerate(((left, 0), (right, 3)))
        ]
        for name, sources in (
            ("in step, true rig", [left, right, "--rig", long_take.rig()]),
            ("3 s apart, with sound, no rig", phones),
        ):
            cost = measure([POSE, "track", *sources, "-o", take])
            truth = long_take.folder() / "truth.csv"
            score = measure([sys.executable, TOOLS / "score.py", take, truth, "--align", "clip"])
            yield name, json.loads(score.output)["error_mm"], cost.cpu, cost.memory


def added_share() -> float:
    """The CPU time of start-up, tags, offsets and rig, in percent of the rest of the run."""
    marks: list[float] = []
    _, whole = timed(
        lambda: pose_app.track(long_take.videos(), on_progress=lambda _: marks.append(process_time()))
    )
    # Progress is told for each frame that is read or written. The longest silence lies between the two.
    added = float(np.diff(marks).max() + whole - np.ptp(marks))
    return 100 * added / (whole - added)


def main() -> None:
    need(DATA)
    header = ["input", "offset, s", "rig", "cases", "refused", "over half a frame", "median, ms", "worst, ms"]
    print_table(f"Offsets, with {OVERLAP:g} s of overlap", header, offset_rows())
    header = ["videos", "error, mm", "whole command, CPU s", "peak memory, MB"]
    print_table("`pose track` on a minute of two views", header, command_rows())
    print(f"\nWith no rig, finding offsets and rig adds {added_share():.0f}% to the CPU time.")


if __name__ == "__main__":
    main()

"""Accuracy of `pose track` on real footage, with stock MediaPipe's in brackets, by the same scorer."""

import json
import sys
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from statistics import mean

from bench.harness import (
    DATA,
    POSE,
    REFERENCE,
    STOCK,
    STUDIO,
    TOOLS,
    Command,
    Rows,
    measure,
    need,
    print_table,
    scratch,
    studio_videos,
)

Scores = dict[str, dict[str, float]]
"""Each tracker's figures."""

TRACKERS: dict[str, Command] = {
    "POSE": [POSE, "track"],
    "--smooth": [POSE, "track", "--smooth"],
    "stock": STOCK,
}
COLUMNS = {
    "error_mm": "error, mm",
    "jitter_mm": "jitter, mm",
    "limb_length_sd_mm": "limb length SD, mm",
    "knee_rms_deg": "knee, °",
    "elbow_rms_deg": "elbow, °",
    "lag_ms": "lag, ms",
}
HEADER = ["clip", *COLUMNS.values(), "coverage, %"]
LEGEND = "POSE / with --smooth (stock)"


def score(videos: Sequence[Path], reference: Path, rig: Path | None = None) -> Scores:
    """With no rig, takes are compared after matching the hips, and one turn and scale."""
    scores = {}
    with scratch() as folder:
        take = folder / "take.csv"
        for tracker, command in TRACKERS.items():
            measure([*command, *videos, *(["--rig", str(rig)] if rig else []), "-o", take])
            scorer = measure(
                [sys.executable, TOOLS / "score.py", take, reference, "--align", "none" if rig else "root"]
            )
            scores[tracker] = json.loads(scorer.output)
    return scores


def means(cases: Sequence[Scores]) -> Scores:
    keys = [*COLUMNS, "coverage"]
    return {name: {key: mean(case[name][key] for case in cases) for key in keys} for name in TRACKERS}


def row(name: str, scores: Scores) -> list[str]:
    def cell(key: str, form: str, factor: float = 1) -> str:
        return "{} / {} ({})".format(*(format(factor * each[key], form) for each in scores.values()))

    return [
        name,
        *(cell(key, ".0f" if key == "lag_ms" else ".1f") for key in COLUMNS),
        cell("coverage", ".0f", 100),
    ]


def rows() -> Rows:
    pairs, studio = [], (STUDIO / "reference.csv", STUDIO / "rig.toml")
    for a, b in combinations("1234", 2):
        pairs.append(score(studio_videos(a + b), *studio))
        yield row(f"pose2sim {a}+{b}", pairs[-1])
    yield row("mean of the six pairs", means(pairs))
    yield row("all four views", score(studio_videos("1234"), *studio))
    for motion in ("squat", "walk"):
        folder = DATA / "opencap" / motion
        yield row(f"opencap {motion}, one view", score([folder / "video.mp4"], folder / "reference.csv"))


def main() -> None:
    need(DATA, REFERENCE)
    print_table(LEGEND, HEADER, rows())


if __name__ == "__main__":
    main()

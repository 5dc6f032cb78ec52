"""One uncalibrated camera: marker clips, floor work, planted feet, moving cameras and everyday footage."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np

from avatar_viz.display.video import recording
from bench.harness import DATA, Rows, cached_folder, need, print_table
from bench.inputs import one_camera
from bench.inputs.detections import Take, landmarks, score
from bench.inputs.shoots import JOINTS as SCORED
from pose_capture.sources import SourceSettings, open_source
from pose_core.arrays import Bytes, Floats
from pose_core.landmarks import JOINTS, Landmarks

OPENCAP = [DATA / "opencap" / motion for motion in ("squat", "walk")]
FLOOR_SEED, WALK_SEEDS = 1, (4, 5)
"""Nothing is tuned to these."""
MODES = {"live": False, "`--smooth`": True}
SUNK, RESTING, HOVERING = 0.05, 0.13, 0.12
"""Metres: under the floor; above it, for a true joint that rests; and by which the fit's may be higher."""

_ANKLES = [JOINTS.index(f"{side}_ankle") for side in ("left", "right")]
_SCORED = [JOINTS.index(name) for name in SCORED]


def marker_rows() -> Rows:
    for name, smooth in MODES.items():
        takes = [Take.of([landmarks(folder / "video.mp4")], smooth=smooth) for folder in OPENCAP]
        yield (
            name,
            *_errors(lambda index, reference, align, takes=takes: takes[index].score(reference, align)),
        )
    for name, file in (("WHAM", "wham.csv"), ("OpenCap Monocular", "opencap-monocular.csv")):
        yield (
            name,
            *_errors(
                lambda index, reference, align, file=file: score(OPENCAP[index] / file, reference, align)
            ),
        )


def _errors(scorer: Callable[..., dict[str, float]]) -> Iterator[float]:
    for align in ("root", "clip"):
        errors = [scorer(i, folder / "reference.csv", align)["error_mm"] for i, folder in enumerate(OPENCAP)]
        yield from (*errors, mean(errors))


def altered_squat(name: str, change: Callable[[Bytes, float], Bytes]) -> list[Landmarks]:
    """Of the squat at half its frame rate, with `change(image, time)` made to each image."""

    def film(folder: Path) -> None:
        with closing(open_source(str(OPENCAP[0] / "video.mp4"), SourceSettings())) as source:
            height, width = change(np.zeros((1280, 720, 3), np.uint8), 0).shape[:2]
            with recording(folder / "video.mp4", (width, height), 30) as video:
                for index, frame in enumerate(source.frames()):
                    if index % 2 == 0:
                        video.write(
                            np.ascontiguousarray(change(frame.picture.rgb(), frame.stamp)), frame.stamp
                        )

    return landmarks(cached_folder(f"squat-{name}", film) / "video.mp4")


def _swaying(image: Bytes, time: float) -> Bytes:
    return image[round(50 + 25 * np.sin(2.1 * time)) :, round(50 + 50 * np.sin(3.1 * time)) :][:1180, :620]


def wander(joints: Floats) -> float:
    """Centimetres: the diagonal of the box around the path of the ankle that moves more."""
    return 100 * float(np.linalg.norm(np.ptp(joints[:, _ANKLES], axis=0), axis=1).max())


def squat_rows() -> Rows:
    plain = landmarks(OPENCAP[0] / "video.mp4")
    clips = {
        "as it is": plain,
        "slowed four times": [replace(view, stamp=4 * view.stamp) for view in plain],
        "swaying by 50 px": altered_squat("swaying", _swaying),
        "on its side": altered_squat("side", lambda image, _: np.rot90(image)),
        "upside down": altered_squat("over", lambda image, _: np.rot90(image, 2)),
    }
    for name, clip in clips.items():
        takes = [Take.of([clip], smooth=smooth).joints for smooth in MODES.values()]
        yield name, *map(wander, takes), f"{takes[0][0, 0, 2]:.2f}"


def truth(folder: Path, name: str = "truth.csv") -> Floats:
    """(frames, 12, 3)."""
    return np.loadtxt(folder / name, delimiter=",", skiprows=1)[:, 2:].reshape(-1, len(SCORED), 3)


def floor_rows() -> Rows:
    for path in one_camera.FLOOR_WORK:
        folder = one_camera.floor_work(path, FLOOR_SEED)
        takes = [Take.of([landmarks(folder / "video.mp4")], smooth=smooth) for smooth in MODES.values()]
        true = truth(folder)[[bool(poses.people) for poses in takes[0].frames], :, 2]
        resting = true < RESTING
        yield (
            path.stem.rpartition("-")[0],
            100 * len(true) / len(takes[0].frames),
            _both(100 * (take.joints[..., 2].min(1) < -SUNK).mean() for take in takes),
            _both(100 * (take.joints[:, _SCORED, 2] - true < HOVERING)[resting].mean() for take in takes),
            _both(take.score(folder / "truth.csv", "root")["error_mm"] for take in takes),
        )


def _both(values: Iterator[float]) -> str:
    return " / ".join(f"{value:.0f}" for value in values)


def end_error(joints: Floats, true: Floats) -> float:
    """Where a walk ends, as a percentage of its length, with its start, heading and size matched."""
    ends = []
    for path in (joints, true):
        left = (path[:30, [0, 6]] - path[:30, [1, 7]]).mean((0, 1)) @ (1, 1j, 0)
        leg = np.linalg.norm(np.diff(path[:, [6, 8, 10]], axis=1), axis=2).sum(1).mean()
        ends.append((path[-1, 6:8] - path[0, 6:8]).mean(0) @ (1, 1j, 0) * abs(left) / left / leg)
    return 100 * float(abs(ends[0] / ends[1] - 1))


def walk_rows() -> Rows:
    for move in one_camera.CAMERA_MOVES:
        cells = []
        for folder in (one_camera.walk(move, seed) for seed in WALK_SEEDS):
            takes = (Take.of([landmarks(folder / "video.mp4")], smooth=smooth) for smooth in MODES.values())
            cells.append(_both(end_error(take.joints[:, _SCORED], truth(folder)) for take in takes))
        yield move, *cells


def everyday_rows() -> Rows:
    for video in sorted((DATA / "everyday").glob("*/*.mp4")):
        takes = [Take.of([landmarks(video)], smooth=smooth) for smooth in MODES.values()]
        lowest = [take.joints[..., 2].min(1) for take in takes]
        yield (
            f"{video.parent.name}/{video.stem}",
            100 * len(takes[0].tracked) / len(takes[0].frames),
            _both(100 * (heights < -SUNK).mean() for heights in lowest),
            _both(100 * (heights > HOVERING).mean() for heights in lowest),
        )


def main() -> None:
    need(DATA)
    header = [f"{motion}, {align}" for align in ("root", "clip") for motion in ("squat", "walk", "mean")]
    print_table("opencap: error in mm, by how it is aligned", ["", *header], marker_rows())
    print_table("The squat: ankles' wander in cm", ["footage", *MODES, "nose's height, m"], squat_rows())
    header = ["motion", "tracked, %", "frames sunk, %", "resting joints that rest, %", "error, mm"]
    print_table("Rendered floor work, live / with --smooth", header, floor_rows())
    header = ["camera", "scripted, 5 m", "captured, 4 m"]
    print_table(
        "Rendered walks: the end's error in % of the length, live / with --smooth", header, walk_rows()
    )
    header = ["clip", "tracked, %", "frames sunk, %", "frames aloft, %"]
    print_table("Everyday footage, live / with --smooth", header, everyday_rows())


if __name__ == "__main__":
    main()

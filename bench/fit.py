"""From the same landmarks to clean 3D motion: POSE's fit beside Pose2Sim's and aniposelib's."""

import json
import pickle
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from bench.harness import (
    DATA,
    PEERS,
    STUDIO,
    Command,
    Rows,
    measure,
    need,
    print_table,
    scratch,
    studio_videos,
)
from bench.inputs import footage
from bench.inputs.clips import to_and_fro
from bench.inputs.detections import landmarks, score
from bench.inputs.shoots import RATE
from bench.peers.fitting import LIMB_JOINTS, REAL
from bench.race import SCALES
from pose_core.arrays import Floats
from pose_core.landmarks import JOINTS, Landmarks
from pose_core.rig import read_rig, write_rig

FRAMES = {1: 30, 2: 30, 4: 15, 16: 15}
"""Of the small input, for so many views."""
SIDES: dict[str, Command] = {
    "POSE": [sys.executable, "-m", "bench.peers.our_fit"],
    "POSE --smooth": [sys.executable, "-m", "bench.peers.our_fit"],
    "Pose2Sim": [PEERS, "-m", "bench.peers.pose2sim_fit"],
    "aniposelib": [PEERS, "-m", "bench.peers.anipose_fit"],
}


@dataclass(frozen=True)
class Case:
    folder: Path
    views: int
    times: Floats
    reference: Path

    def result(self, side: str) -> dict[str, float]:
        """What it cost, and the scorer's figures."""
        write_joints(take := self.folder / "take.csv", self.times, np.load(self.folder / f"{side}.npy"))
        figures = json.loads((self.folder / f"{side}.json").read_text())
        return figures | score(take, self.reference, "none") | {"ms": 1000 * figures["cpu"] / len(self.times)}


def write_joints(path: Path, times: Floats, joints: Floats) -> None:
    header = ["time", "person", *(f"{JOINTS[joint]}_{axis}" for joint in LIMB_JOINTS for axis in "xyz")]
    rows = np.column_stack([times, 0 * times, joints.reshape(len(times), -1)])
    np.savetxt(path, rows, "%g", ",", header=",".join(header), comments="")


def _every_frame(video: Path) -> list[Landmarks]:
    """The network's answer for every frame, as the peers' users would have it."""
    return landmarks(video, every_frame=True)


def case(folder: Path, clips: Sequence[Sequence[Landmarks]], rig: Path, reference: Path) -> Case:
    folder.mkdir()
    write_rig(read_rig(rig).paired([clip[0].camera for clip in clips]), folder / "rig.toml")
    (folder / "landmarks.pickle").write_bytes(pickle.dumps(clips))
    return Case(folder, len(clips), np.array([view.stamp for view in clips[0]]), reference)


def rendered(folder: Path, views: int, frames: int) -> Case:
    order, times = to_and_fro(range(footage.FRAMES[views]), frames), np.arange(frames) / RATE
    clips = [
        [replace(clip[index], stamp=float(time)) for index, time in zip(order, times, strict=True)]
        for clip in map(_every_frame, footage.videos(views))
    ]
    write_joints(truth := folder.with_suffix(".csv"), times, footage.truth()[order])
    return case(folder, clips, footage.rig(), truth)


def real(folder: Path, cameras: str) -> Case:
    clips = list(map(_every_frame, studio_videos(cameras)))
    return case(folder / f"{REAL}-{cameras}", clips, STUDIO / "rig.toml", STUDIO / "reference.csv")


def sides(views: int) -> list[str]:
    """The peers need two views."""
    return [side for side in SIDES if views > 1 or side.startswith("POSE")]


def rendered_rows(cases: Sequence[Case]) -> Rows:
    for each in sorted(cases, key=lambda each: each.views):
        results = {side: each.result(side) for side in sides(each.views)}
        for side, result in results.items():
            ratios = [results[ours]["cpu"] / result["cpu"] for ours in list(SIDES)[:2]]
            ratio = None if side.startswith("POSE") else "{:.2f}, {:.2f}".format(*ratios)
            figures = (result[key] for key in ("startup", "memory", "error_mm", "jitter_mm", "coverage"))
            yield each.views, len(each.times), side, result["ms"], ratio, *figures


def real_rows(pairs: Sequence[Case], four: Case) -> Rows:
    for side in SIDES:
        results, all_four = [pair.result(side) for pair in pairs], four.result(side)
        error, jitter, coverage, ms = (
            np.array([result[key] for result in results])
            for key in ("error_mm", "jitter_mm", "coverage", "ms")
        )
        yield side, error.mean(), error.max(), all_four["error_mm"], jitter.mean(), coverage.min(), ms.mean()


def main() -> None:
    need(DATA, PEERS)
    with scratch() as folder:
        first = rendered(folder / "first", 2, min(FRAMES.values()))
        sizes = [(views, frames * scale) for scale in SCALES for views, frames in FRAMES.items()]
        made = [rendered(folder / f"{views}-{frames}", views, frames) for views, frames in sizes]
        pairs, four = [real(folder, a + b) for a, b in combinations("1234", 2)], real(folder, "1234")
        for side, command in SIDES.items():
            jobs = [each.folder for each in (first, *made, *pairs, four) if side in sides(each.views)]
            measure([*command, side, *jobs])
        header = ["views", "frames", "fit", "CPU ms a frame", "POSE's ratio, and `--smooth`'s", "start-up, s"]
        header += ["peak MB so far", "error, mm", "jitter, mm", "coverage"]
        print_table("The rendered take, against its true joints", header, rendered_rows(made))
        header = ["fit", "six pairs, mm", "worst pair", "all four", "pairs' jitter", "least coverage"]
        title = "pose2sim-single, to which every side was tuned"
        print_table(title, [*header, "CPU ms a frame"], real_rows(pairs, four))


if __name__ == "__main__":
    main()

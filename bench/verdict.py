"""The verdict: how many wrong frames it marks, and how many right ones, on renders and on real footage."""

import runpy
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from bench.harness import DATA, TOOLS, Rows, need, print_table
from bench.inputs import one_camera
from bench.inputs.detections import Take, landmarks
from bench.inputs.mishaps import PATHS, scene
from bench.inputs.shoots import JOINTS
from bench.one_camera import MODES, OPENCAP, WALK_SEEDS, truth
from bench.race import SCALES
from pose_app.verdict.stretches import doubtful_stretches
from pose_core.arrays import Flags, Floats
from pose_core.doubt import Doubt
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses
from pose_core.rig import Rig
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings

TUNING = range(34)
HELD_OUT = range(10 * len(PATHS), 11 * len(PATHS), 1 if len(SCALES) > 1 else 6)
WRONG, RIGHT = 0.15, 0.08
"""Metres of the worst limb joint: over the first a frame should be marked, and under the second not."""
FAIR = 0.1
"""One camera gives too few right frames to fit weights to, so the fit takes those under this."""


@dataclass(frozen=True)
class Judged:
    """A take's tracked frames."""

    errors: Floats
    marked: Flags
    measures: Floats
    """(frames, 4) those that the fit weighs. They mean nothing in a smoothed take."""
    alone: Flags


def judge(clips: Sequence[list[Landmarks]], rig: Rig | None, true: Floats, smooth: bool = False) -> Judged:
    """With no rig, the take is first aligned as by the scorer's `--align root`."""
    fusion, take, fits = Fusion(FusionSettings(), rig), [], []
    views = sorted((view for clip in clips for view in clip), key=lambda view: view.stamp)
    for poses in fuse_clips(fusion, views, smooth):
        take.append(poses)
        fit = next(iter(fusion.fits.values()), None)
        fits += [(*fit.doubts.measures, fit.residuals.alone) if fit else np.zeros(5)] * bool(poses.people)
    tracked = [poses for poses in take if poses.people]
    joints = np.reshape(
        [[p.people[0].position(bone) for bone in JOINTS.values()] for p in tracked], (-1, 12, 3)
    )
    true = true[np.searchsorted([view.stamp for view in clips[0]], [poses.stamp - 1e-6 for poses in tracked])]
    if tracked and not rig:
        joints = runpy.run_path(str(TOOLS / "score.py"))["align"](joints, true, "root")[0]
    table = np.array(fits).reshape(-1, 5)
    return Judged(np.linalg.norm(joints - true, axis=2).max(1), marked(take), table[:, :4], table[:, 4] > 0)


def marked(take: list[Poses], causes: Doubt = ~Doubt.LOST) -> Flags:
    """For each tracked frame, whether it lies in a doubtful stretch."""
    stretches = [each for each in doubtful_stretches(take) if each.doubt in causes]
    return np.array([any(s.start <= p.stamp <= s.end for s in stretches) for p in take if p.people], bool)


def renders(seeds: range, cameras: int, smooth: bool = False) -> Iterator[Judged]:
    for each in map(scene, seeds):
        if cameras == 1:
            yield from (judge([clip], None, each.joints, smooth) for clip in each.alone)
        else:
            yield judge(each.together, Rig(tuple(each.cameras)), each.joints, smooth)


def rates(takes: Sequence[Judged]) -> Iterator[object]:
    errors, marks = np.concatenate([t.errors for t in takes]), np.concatenate([t.marked for t in takes])
    for frames in (errors > WRONG, errors < RIGHT):
        yield from (int(frames.sum()), 100 * float(marks[frames].mean()) if frames.any() else None)


def rate_rows() -> Rows:
    for mode, smooth in MODES.items():
        one, two = (list(renders(HELD_OUT, cameras, smooth)) for cameras in (1, 2))
        for name, takes in {"one camera": one, "two cameras": two, "all renders": one + two}.items():
            yield f"{name}, {mode}", *rates(takes)
    for folder in OPENCAP:
        true = truth(folder, "reference.csv")
        yield f"opencap {folder.name}", *rates([judge([landmarks(folder / "video.mp4")], None, true)])


def everyday_rows() -> Rows:
    for video in sorted((DATA / "everyday").glob("*/*.mp4")):
        take, seconds = Take.of([landmarks(video)]).frames, Counter[str]()
        for each in doubtful_stretches(take):
            seconds.update({str(each.doubt.name).lower(): each.end - each.start})
        causes = ", ".join(f"{name} {time:.1f}" for name, time in seconds.most_common())
        yield f"{video.parent.name}/{video.stem}", 100 * float(marked(take).mean()), causes


def walk_rows() -> Rows:
    for move in one_camera.CAMERA_MOVES:
        takes = [Take.of([landmarks(one_camera.walk(move, seed) / "video.mp4")]) for seed in WALK_SEEDS]
        yield move, *(100 * float(marked(take.frames, Doubt.MOVING_CAMERA).mean()) for take in takes)


def fitted_weights(takes: Sequence[Judged], alone: bool) -> Floats:
    """Logistic regression on the score's logarithm, in which wrong and fair frames count equally."""
    measures = np.concatenate([take.measures[take.alone == alone] for take in takes])
    errors = np.concatenate([take.errors[take.alone == alone] for take in takes])

    def loss(x: Floats) -> float:
        odds = x[-1] * np.log(measures @ x[:-1])
        return np.logaddexp(0, -odds[errors > WRONG]).mean() + np.logaddexp(0, odds[errors < FAIR]).mean()

    return minimize(loss, np.full(5, 3.0), bounds=[(1e-6, None)] * 5).x[:-1].round(2)


def main() -> None:
    need(DATA)
    if "--fit" in sys.argv:
        for name, cameras in (("measured", 2), ("guessed", 1)):
            print(name, fitted_weights(list(renders(TUNING, cameras)), alone=cameras == 1))
        return
    header = ["", "frames over 15 cm off", "marked, %", "frames under 8 cm off", "marked, %"]
    print_table("Takes that were not used in tuning", header, rate_rows())
    print_table("Everyday footage, which has no truth", ["clip", "marked, %", "causes, s"], everyday_rows())
    if len(SCALES) > 1:
        print_table("Rendered walks: % marked for a moving camera", ["", "scripted", "captured"], walk_rows())


if __name__ == "__main__":
    main()

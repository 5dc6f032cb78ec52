"""Several people: error and identity on real footage, ids of rendered people who cross, and the cost."""

import json
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from itertools import combinations, product
from pathlib import Path

import numpy as np

from bench.harness import DATA, STUDIO, TOOLS, Rows, cached, need, print_table, scratch, timed
from bench.inputs.crossings import KINDS, RIG, film, judge
from pose_app.outputs.joint_csv import joint_csv
from pose_capture.settings import SourceSettings
from pose_capture.sources import open_source
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses
from pose_core.rig import read_rig
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings

MULTI = DATA / "pose2sim-multi"
CAMERAS = ("cam01", "cam02", "cam03", "cam04")
SEEDS = (20, 21)
LEAP = 0.3
"""Metres by which an id's hips would move between two frames, if it went over to the other person."""


def studio_score(take: Path) -> dict[str, float]:
    """Of the person in a joint CSV who is nearest to the studio's reference."""
    command = [sys.executable, TOOLS / "score.py", take, STUDIO / "reference.csv"]
    return dict(json.loads(subprocess.check_output(list(map(str, command)))))


def find(frames: Sequence[Frame], people: int) -> list[Landmarks]:
    return list(map(make_landmarker(LandmarkSettings(people=people), cameras=2), frames))


def fuse(folder: Path, clips: dict[str, list[Landmarks]], people: int) -> tuple[list[Poses], float]:
    """The take, and its error in millimetres."""
    fusion = Fusion(FusionSettings(people=people), read_rig(folder / "rig.toml").paired(list(clips)))
    views = sorted((view for clip in clips.values() for view in clip), key=lambda view: view.stamp)
    take = list(fuse_clips(fusion, views))
    with scratch() as place:
        with joint_csv(place / "take.csv") as output:
            for poses in take:
                output.write(poses)
        return take, studio_score(place / "take.csv")["error_mm"]


def footage() -> Rows:
    single: dict[str, list[Landmarks]] = {}
    multi: dict[str, list[Landmarks]] = {}
    for camera in CAMERAS:
        for folder, found, people in (STUDIO, single, 1), (MULTI, multi, 2):
            source = open_source(str(folder / "videos" / f"{camera}.mp4"), SourceSettings(), camera)
            found[camera] = find(list(source.frames()), people)
    for cameras in (CAMERAS, *combinations(CAMERAS, 2)):
        alone = fuse(STUDIO, {camera: single[camera] for camera in cameras}, 1)[1]
        take, error = fuse(MULTI, {camera: multi[camera] for camera in cameras}, 2)
        paths: dict[int, list[object]] = {}
        for pose in (pose for poses in take for pose in poses.people):
            paths.setdefault(pose.person, []).append(pose.translations[0])
        leaps = sum(
            (np.linalg.norm(np.diff(np.array(path), axis=0), axis=1) > LEAP).sum() for path in paths.values()
        )
        frames = ", ".join(str(len(path)) for path in paths.values())
        yield "+".join(name[-1] for name in cameras), frames, leaps, error, alone, f"{error / alone - 1:+.0%}"


def crossings() -> Rows:
    for kind, alike in product(KINDS, (True, False)):
        scenes = [
            cached(f"crossing-{kind}-{seed}-{alike}-v1", partial(film, kind, seed, alike)) for seed in SEEDS
        ]
        people = len(scenes[0].truth[0])
        clips = [[find(frames, people) for frames in scene.frames] for scene in scenes]
        row: list[object] = [kind, "same" if alike else "different"]
        for rig, cameras in (RIG, 2), (None, 1):
            verdicts = [judge(scene, own[:cameras], rig) for scene, own in zip(scenes, clips, strict=True)]
            row += [
                sum(verdict.exchanges for verdict in verdicts),
                sum(verdict.lasting for verdict in verdicts),
                sum(verdict.ids - people for verdict in verdicts),
                f"{np.mean([verdict.coverage for verdict in verdicts]):.0%}",
            ]
        yield row


def cost() -> Rows:
    """The first seconds, in which the search is keenest, count too."""
    frames = list(
        open_source(str(DATA / "opencap" / "squat" / "video.mp4"), SourceSettings(), "cam").frames()
    )
    for people in (1, 2):
        landmarker = make_landmarker(LandmarkSettings(people=people))
        yield people, 1000 * timed(partial(list, map(landmarker, frames)))[1] / len(frames)


def main() -> None:
    need(DATA)
    header = ["views", "frames of each id", "exchanges", "error mm", "by himself", "change"]
    print_table("Two people on pose2sim-multi, and the real one's error", header, footage())
    print_table("One person in view: CPU time of the landmarks", ["people asked for", "ms a frame"], cost())
    header = [
        f"{n}: {what}"
        for n in ("two cameras", "one")
        for what in ("exchanges", "lasting", "new ids", "tracked")
    ]
    print_table(
        f"Rendered people who cross, {len(SEEDS)} scenes a row", ["scene", "clothes", *header], crossings()
    )


if __name__ == "__main__":
    main()

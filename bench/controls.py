"""The body as controller, from pixels: the repetitions that are found, and the strays."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from heapq import merge
from pathlib import Path

import numpy as np

from avatar_retarget.avatar import Avatar, load_avatar
from avatar_world.controls.movements import MOVEMENTS
from bench._control_films import track
from bench._control_takes import Take, counted, idle, judge, recorded, scripted
from bench.harness import DATA, Rows, cached_landmarks, need, print_table
from bench.inputs.shoots import performer
from pose_capture.sources import SourceSettings, open_source
from pose_core.landmarks import Landmarks
from pose_core.rig import read_rig
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings

SEEDS = (7002, 7004, 7005, 7006)
"""One person each. Tune thresholds on other seeds."""
SET_UPS = ("two cameras", "laptop", "waist up")
FOOTAGE = {
    "opencap/squat/video.mp4": "five squats",
    "opencap/walk/video.mp4": "walking",
    "caliscope/cam_?.mp4": "seated, moving his hands",
    "temugeb-bodypose3d/cam0_test.mp4": "sitting down and standing up",
    "single-cam/intel_one_by_one.mp4": "people walking in, standing and leaving",
    "single-cam/dex_human_hand_video.mp4": "one hand's gestures",
    "single-cam/sports2d_demo.mp4": "two jumping jacks, then a somersault",
    "pose2sim-single/videos/*.mp4": "leaning far to his left, with the right leg raised",
}


def takes() -> Iterator[tuple[str, Avatar, Take, np.random.Generator]]:
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        avatar = performer(seed, random)
        for take in (scripted(avatar.rest, "whole_body", random), *idle(avatar.rest, random)):
            yield f"{take.name}-{seed}", avatar, take, random
        avatar = performer(seed % 2, random)  # the third has no face, which the network needs up close
        yield f"waist_up-{seed}", avatar, scripted(avatar.rest, "waist_up", random), random
    avatar, random = load_avatar(), np.random.default_rng(SEEDS)
    for take in recorded(avatar):
        yield f"{take.name}-{SEEDS[0]}", avatar, take, random


def virtual() -> Rows:
    made, lost = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    strays, seconds = defaultdict[str, list[str]](list), defaultdict[str, float](float)
    for name, avatar, take, random in takes():
        for set_up, tracked in track(f"controls-{name}", avatar, take, random).items():
            missed, stray = judge(counted(tracked), take.spans)
            made.update((span.name, set_up) for span in take.spans)
            lost.update((span.name, set_up) for span in missed)
            strays[set_up] += [f"{each} of {name}" for each in stray]
            seconds[set_up] += take.times[-1] - take.times[0]
    for movement in MOVEMENTS:
        keys = [(movement.name, set_up) for set_up in SET_UPS]
        yield [
            movement.name,
            *(f"{made[key] - lost[key]} of {made[key]}" if made[key] else None for key in keys),
        ]
    yield ["seconds", *(seconds[set_up] for set_up in SET_UPS)]
    yield ["strays", *("; ".join(strays[set_up]) or "none" for set_up in SET_UPS)]


def landmarks(video: Path) -> list[Landmarks]:
    with closing(open_source(str(video), SourceSettings())) as source:
        return list(map(make_landmarker(LandmarkSettings()), source.frames(0.0)))


def footage() -> Rows:
    for pattern, content in FOOTAGE.items():
        folder = pattern.partition("/")[0]
        clips = {
            name: cached_landmarks(f"controls-{name.replace('/', '-')}", partial(landmarks, DATA / name))
            for name in sorted(video.relative_to(DATA).as_posix() for video in DATA.glob(pattern))
        }
        runs = {name: fuse_clips(Fusion(FusionSettings()), clip) for name, clip in clips.items()}
        if len(clips) > 1:
            fusion = Fusion(FusionSettings(), read_rig(DATA / folder / "rig.toml"))
            runs[f"{folder}, all views"] = fuse_clips(fusion, merge(*clips.values(), key=lambda v: v.stamp))
        for name, tracked in runs.items():
            labels = Counter(label for _, label in counted(tracked))
            yield [
                name,
                content,
                ", ".join(f"{count} {label}" for label, count in labels.items()) or "nothing",
            ]


def main() -> None:
    need(DATA)
    print_table("Repetitions found through virtual cameras", ["movement", *SET_UPS], virtual())
    print_table("What is counted in real footage", ["clip", "shows", "counted"], footage())


if __name__ == "__main__":
    main()

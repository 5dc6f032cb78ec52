"""CPU time and memory of `pose track` beside stock MediaPipe's, on the same clips in the same run.

Each figure is the least of ROUNDS alternating runs of the whole command, decoding and the CSV included.
Start-up is a run on a clip's first frames; the time a frame set is what the other frames add to it.

    python -m bench.speed [ROUNDS]
"""

import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench._runs import DATA, STUDIO, TRACKERS, measure, print_table, studio_videos, track
from bench.inputs.clips import count_frames, recut

ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 3
FIRST_FRAMES = 5
CLIPS = {
    "one 720p view (opencap squat)": [DATA / "opencap" / "squat" / "video.mp4"],
    "two 1080p views (pose2sim 1+4)": studio_videos("14"),
    "four 1080p views (pose2sim)": studio_videos("1234"),
}


def compare(name: str, videos: Sequence[Path], scratch: Path) -> list[object]:
    starts = [recut(video, scratch / "start", FIRST_FRAMES) for video in videos]
    frames = count_frames(videos[0])
    added = frames - count_frames(starts[0])
    rounds = [
        [
            track(tracker, clips, scratch / "take.csv").cpu
            for clips in (starts, videos)
            for tracker in TRACKERS
        ]
        for _ in range(ROUNDS)
    ]
    our_start, stock_start, our_whole, stock_whole = map(min, zip(*rounds, strict=True))
    ours, stock = 1000 * (our_whole - our_start) / added, 1000 * (stock_whole - stock_start) / added
    figures = ours, stock, ours / stock, our_start, stock_start, our_whole / stock_whole
    return [name, frames, *(f"{figure:.2f}" for figure in figures)]


def memory(scratch: Path) -> Iterator[list[object]]:
    for repeats in (1, 10):
        videos = [recut(video, scratch / "long", repeats=repeats) for video in studio_videos("14")]
        peaks = [track("POSE", videos, scratch / output).memory for output in ("take.csv", "take.mp4")]
        yield [count_frames(videos[0]), *map(round, peaks)]


def fit_and_retarget(name: str, videos: Sequence[Path]) -> list[object]:
    # Imported last, since a child process starts with its parent's peak memory.
    from avatar_retarget.avatar import load_avatar
    from avatar_retarget.retargeter import Retargeter
    from pose_app.inputs import as_rig, make_fusion, opened
    from pose_capture.settings import SourceSettings
    from pose_estimation.landmarker import make_landmarker
    from pose_estimation.settings import FusionSettings, LandmarkSettings

    with opened([str(video) for video in videos], SourceSettings()) as clips:
        rig = as_rig(STUDIO / "rig.toml" if len(clips) > 1 else None)
        views = [list(map(make_landmarker(LandmarkSettings()), clip.frames())) for clip in clips]
    rounds = []
    for _ in range(ROUNDS):
        avatar = load_avatar()
        fusion, retarget = (
            make_fusion(clips, rig, FusionSettings(), False),
            Retargeter(avatar.rest, avatar.bulk),
        )
        start = time.process_time()
        bodies = [fusion(group) for group in zip(*views, strict=True)]
        fitted = time.process_time()
        for each in bodies:
            retarget(each)
        rounds.append((fitted - start, time.process_time() - fitted))
    fit, posing = (1000 * min(seconds) / len(bodies) for seconds in zip(*rounds, strict=True))
    return [name, *(f"{ms:.2f}" for ms in (fit, posing, fit + posing))]


def main() -> None:
    help_cpu = min(measure([TRACKERS["POSE"][0], "--help"]).cpu for _ in range(ROUNDS))
    print(f"`pose --help` takes {help_cpu:.2f} s of CPU time.")
    with tempfile.TemporaryDirectory() as folder:
        header = [
            "clip",
            "frame sets",
            "ms each",
            "stock",
            "ratio",
            "start-up, s",
            "stock",
            "whole-process ratio",
        ]
        print_table("CPU time", header, (compare(*clip, Path(folder)) for clip in CLIPS.items()))
        header = ["frame sets", "to CSV", "to MP4"]
        print_table("Peak memory in MB, two 1080p views", header, memory(Path(folder)))
    header = ["clip", "fit", "retarget", "both"]
    print_table(
        "CPU ms a frame set, from landmarks", header, (fit_and_retarget(*clip) for clip in CLIPS.items())
    )


if __name__ == "__main__":
    main()

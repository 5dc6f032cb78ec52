"""`pose track --overlay` on 1080p video beside tracking alone, and what --start saves on a long video."""

from pathlib import Path

from bench.harness import DATA, POSE, Rows, cached_folder, measure, need, print_table, scratch, studio_videos
from bench.inputs.clips import recut
from bench.race import SCALES

LAP = 100 / 60
"""Seconds of a studio video, which is 1080p at 60 frames a second."""


def repeated(video: Path, laps: int) -> Path:
    return cached_folder(f"laps-{video.stem}-{laps}", lambda to: recut(video, to, repeats=laps)) / video.name


def overlays(folder: Path) -> Rows:
    for video in studio_videos("14"):
        for laps in (2 * scale for scale in SCALES):
            track, seconds = [POSE, "track", repeated(video, laps), "-o", folder / "take.csv"], laps * LAP
            plain, drawn = measure(track), measure([*track, "--overlay", folder / "overlay.mp4"])
            rate = (folder / "overlay.mp4").stat().st_size * 8 / 1e6 / seconds
            yield video.stem, seconds, plain.cpu / seconds, drawn.cpu / seconds, drawn.wall / seconds, rate


def excerpts(folder: Path) -> Rows:
    track = [POSE, "track", repeated(*studio_videos("1"), 360), "-o", folder / "take.csv"]
    for start in (0, 590):
        yield start, measure([*track, "--start", str(start), "--end", str(start + 1.5)]).cpu


def main() -> None:
    need(DATA)
    with scratch() as folder:
        header = ["video", "seconds", "CPU, tracking alone", "CPU, with overlay", "clock", "Mbit/s"]
        print_table("One view at 60 fps: seconds for each second of video", header, overlays(folder))
        print_table("1.5 s of a ten-minute video", ["--start", "CPU, s"], excerpts(folder))


if __name__ == "__main__":
    main()

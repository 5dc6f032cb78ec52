"""`pose track --overlay` on 1080p video beside tracking alone, and what --start saves on a long video."""

from itertools import product
from pathlib import Path

from avatar_viz.display.video import recording
from bench.harness import (
    DATA,
    POSE,
    Command,
    Rows,
    cached_folder,
    measure,
    need,
    print_table,
    scratch,
    studio_videos,
)
from bench.inputs.clips import recut, to_and_fro
from bench.race import SCALES
from pose_capture.sources import SourceSettings, open_source

LAP = 3.3
"""Seconds of a studio video, forwards and then backwards."""


def video(rate: int, laps: int) -> Path:
    """1080p, at 30 or 60 frames a second."""

    def film(folder: Path) -> None:
        frames = list(open_source(str(*studio_videos("1")), SourceSettings()).frames())
        with recording(folder / "video.mp4", frames[0].picture.size, rate) as lap:
            for index, frame in enumerate(to_and_fro(frames)[:: 60 // rate]):
                lap.write(frame.picture.rgb(), index / rate)

    lap = cached_folder(f"lap-{rate}", film) / "video.mp4"
    return cached_folder(f"laps-{rate}-{laps}", lambda folder: recut(lap, folder, repeats=laps)) / lap.name


def overlays(folder: Path) -> Rows:
    for rate, laps in product((30, 60), (2 * scale for scale in SCALES)):
        track: Command = [POSE, "track", video(rate, laps), "-o", folder / "take.csv"]
        seconds = laps * LAP
        plain, drawn = measure(track), measure([*track, "--overlay", folder / "overlay.mp4"])
        megabits = (folder / "overlay.mp4").stat().st_size * 8 / 1e6
        yield rate, seconds, *(total / seconds for total in (plain.cpu, drawn.cpu, drawn.wall, megabits))


def excerpts(folder: Path) -> Rows:
    laps = 18 * max(SCALES)
    track: Command = [POSE, "track", video(30, laps), "-o", folder / "take.csv"]
    for start in (0, (laps - 1) * LAP):
        yield round(start), measure([*track, "--start", str(start), "--end", str(start + LAP)]).cpu


def main() -> None:
    need(DATA)
    with scratch() as folder:
        header = ["fps", "seconds", "CPU, tracking alone", "CPU, with overlay", "clock", "Mbit/s"]
        print_table("One 1080p view: seconds for each second of video", header, overlays(folder))
        print_table(f"{LAP} s at each end of a long video", ["--start", "CPU, s"], excerpts(folder))


if __name__ == "__main__":
    main()

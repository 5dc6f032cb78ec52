"""`pose track` beside stock MediaPipe: 1 to 16 views, `--smooth`, hands and several people."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from bench.harness import DATA, POSE, REFERENCE, STOCK, STUDIO, Command, measure, need, scratch, studio_videos
from bench.inputs import footage
from bench.inputs.clips import recut
from bench.race import Job, python, race


class Clips:
    """Commands on the first so many frames of some videos."""

    def __init__(self, videos: Sequence[Path], rig: Path, folder: Path) -> None:
        self._rig = {"rig": rig} if len(videos) > 1 else {}
        self._output, self._stocks = folder / "take.csv", folder / "stock.csv"
        self._cut = cache(lambda frames: [recut(video, folder / str(frames), frames) for video in videos])

    def job(self, name: str, frames: int, ours: Sequence[str] = (), stock: Sequence[str] = ()) -> Job:
        return Job(
            name,
            frames,
            lambda count: [POSE, "track", *self._arguments(count), *ours, "-o", self._output],
            lambda count: [*STOCK, *self._arguments(count), *stock, "-o", self._stocks],
        )

    def from_python(self, name: str, frames: int, stock: Sequence[str] = (), **settings: object) -> Job:
        return Job(
            f"{name}, Python",
            frames,
            lambda count: python("track", self._cut(count), self._output, **self._rig, **settings),
            lambda count: [*STOCK, *self._arguments(count), *stock, "-o", self._stocks],
        )

    def _arguments(self, frames: int) -> Command:
        return [*self._cut(frames), *(f"--rig={rig}" for rig in self._rig.values())]


def body_jobs(rendered: dict[int, Clips], folder: Path) -> Iterator[Job]:
    for views, frames in footage.FRAMES.items():
        yield rendered[views].job(f"{views} view{'s' * (views > 1)}", frames // 10)
    frames = footage.FRAMES[2] // 10
    yield rendered[2].from_python("2 views", frames)
    yield rendered[2].job("2 views, `--smooth`", frames, ["--smooth"])
    real = Clips(studio_videos("14"), STUDIO / "rig.toml", folder / "single")
    yield real.job("2 real 1080p views at 60 fps, which POSE was tuned to", 10)
    multi = DATA / "pose2sim-multi"
    two = Clips([multi / "videos" / video.name for video in studio_videos("14")], multi / "rig.toml", folder)
    yield two.job("the same with `--people 2`; stock follows only one", 10, ["--people", "2"])


def hand_jobs(rendered: dict[int, Clips]) -> Iterator[Job]:
    yield rendered[1].job("1 view", 12, ["--hands"], ["--hands"])
    yield rendered[2].job("2 views", 6, ["--hands"], ["--hands"])
    yield rendered[1].from_python("1 view", 12, ["--hands"], hands=True)


def main() -> None:
    need(DATA, REFERENCE)
    print(f"\n`pose --help` takes {min(measure([POSE, '--help']).wall for _ in range(3)):.2f} s.")
    with scratch() as folder:
        rendered = {n: Clips(footage.videos(n), footage.rig(), folder / f"{n} views") for n in footage.FRAMES}
        measure(rendered[1].job("", 2, ["--hands"]).ours(2))  # fetches the models, if this is the first run
        race("Videos to a joint CSV: POSE (stock MediaPipe Pose)", body_jobs(rendered, folder))
        race("With `--hands`: POSE (stock MediaPipe Holistic)", hand_jobs(rendered))


if __name__ == "__main__":
    main()

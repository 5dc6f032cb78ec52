"""`pose calibrate` beside aniposelib, from videos of a waved board to a rig file; and from tags."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bench.harness import PEERS, POSE, Command, Rows, beside, need, print_table, scratch
from bench.inputs import boards, tag_rooms
from bench.race import SCALES, Job, Run, python, race
from pose_core.rig import read_rig

FRAMES = 12
RACED = {2: SCALES, 4: (1,)}
"""For so many cameras, the multiples of `FRAMES`. aniposelib would take minutes on more of either."""
ANIPOSE = PEERS, "-m", "bench.peers.anipose_calibration"


def job(name: str, ours: Run, peer: Run | None = None, scales: tuple[int, ...] = SCALES) -> Job:
    """Nothing calibrates from a frame or two, so each side's start-up is its imports."""
    imports = sys.executable, "-c", "import pose_app; pose_app.calibrate"
    theirs = (lambda frames: peer(frames) if frames else ANIPOSE) if peer else None
    return Job(name, FRAMES, lambda frames: ours(frames) if frames else imports, theirs, 0, scales)


def jobs(folder: Path) -> Iterator[Job]:
    def ours(cameras: int, frames: int) -> Command:
        rig = folder / f"POSE-{cameras}-{frames}.toml"
        return [POSE, "calibrate", *boards.videos(cameras, frames), "--board", "printed", "-o", rig]

    def peer(cameras: int, frames: int) -> Command:
        return [*ANIPOSE, folder / f"peer-{cameras}-{frames}.toml", *boards.videos(cameras, frames)]

    def from_python(frames: int) -> Command:
        return python("calibrate", boards.videos(2, frames), folder / "rig.toml", board="printed")

    def from_tags(frames: int) -> Command:
        return [POSE, "calibrate", *tag_rooms.videos(frames), "-o", folder / "rig.toml"]

    for cameras, scales in RACED.items():
        yield job(f"{cameras} cameras", partial(ours, cameras), partial(peer, cameras), scales)
    yield job("16 cameras", partial(ours, 16), scales=(1,))
    yield job("2 cameras, Python", from_python, partial(peer, 2))
    yield job("2 cameras, tags on the floor", from_tags)


def errors(path: Path, cameras: int) -> tuple[float, float]:
    """The worst distance between two cameras in millimetres, and the worst focal length in percent."""
    truth = boards.cameras(cameras)
    found = read_rig(path).paired([camera.name for camera in truth]).cameras
    places = np.array([[camera.position for camera in rig] for rig in (found, truth)])
    spans = np.linalg.norm(places[:, None] - places[:, :, None], axis=-1)
    focal = [a.matrix[0, 0] / b.matrix[0, 0] - 1 for a, b in zip(found, truth, strict=True)]
    return 1000 * np.abs(spans[0] - spans[1]).max(), 100 * np.abs(focal).max()


def error_rows(folder: Path) -> Rows:
    for cameras, scales in RACED.items():
        for frames in (FRAMES * scale for scale in scales):
            both = (errors(folder / f"{side}-{cameras}-{frames}.toml", cameras) for side in ("POSE", "peer"))
            yield cameras, frames, *map(beside, *both)


def main() -> None:
    need(PEERS)
    with scratch() as folder:
        race("Videos to a rig file: POSE (aniposelib)", jobs(folder))
        header = ["cameras", "frames", "worst distance between cameras, mm", "worst focal length, %"]
        print_table("Errors of those rigs", header, error_rows(folder))


if __name__ == "__main__":
    main()

"""`pose calibrate` beside aniposelib, from videos of a waved board to a rig file; and from tags."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench.harness import PEERS, POSE, Command, Rows, beside, need, print_table, scratch
from bench.inputs import boards, tag_rooms
from bench.race import SCALES, Job, python, race
from pose_core.rig import read_rig

FRAMES = 12
SIZES = {2: SCALES, 4: (1,)}
"""For so many cameras, the multiples of `FRAMES`. aniposelib would take minutes on more of either."""
IDLE = sys.executable, "-c", "import pose_app; pose_app.calibrate"


def board_job(cameras: int, folder: Path) -> Job:
    def ours(frames: int) -> Command:
        rig = folder / f"POSE-{cameras}-{frames}.toml"
        return [POSE, "calibrate", *boards.videos(cameras, frames), "--board", "printed", "-o", rig]

    def peer(frames: int) -> Command:
        rig, videos = folder / f"peer-{cameras}-{frames}.toml", frames and boards.videos(cameras, frames)
        return [PEERS, "-m", "bench.peers.anipose_calibration", rig, *(videos or ())]

    return Job(
        f"{cameras} cameras", FRAMES, lambda n: ours(n) if n else IDLE, peer, 0, SIZES.get(cameras, (1,))
    )


def jobs(folder: Path) -> Iterator[Job]:
    yield from (board_job(cameras, folder) for cameras in SIZES)
    yield replace(board_job(16, folder), peer=None)

    def from_python(frames: int) -> Command:
        return python("calibrate", boards.videos(2, frames), folder / "rig.toml", board="printed")

    def from_tags(frames: int) -> Command:
        return [POSE, "calibrate", *tag_rooms.videos(frames), "-o", folder / "rig.toml"]

    yield replace(
        board_job(2, folder), name="2 cameras, Python", ours=lambda n: from_python(n) if n else IDLE
    )
    yield Job("2 cameras, tags on the floor", 12, lambda n: from_tags(n) if n else IDLE, least=0)


def errors(path: Path, cameras: int) -> tuple[float, float]:
    """The worst distance between two cameras in millimetres, and the worst focal length in percent."""
    truth = boards.cameras(cameras)
    found = read_rig(path).paired([camera.name for camera in truth]).cameras
    places = np.array([[camera.position for camera in rig] for rig in (found, truth)])
    spans = np.linalg.norm(places[:, None] - places[:, :, None], axis=-1)
    focal = [a.matrix[0, 0] / b.matrix[0, 0] - 1 for a, b in zip(found, truth, strict=True)]
    return 1000 * np.abs(spans[0] - spans[1]).max(), 100 * np.abs(focal).max()


def error_rows(folder: Path) -> Rows:
    for cameras, scales in SIZES.items():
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

"""Takes of any length, from a recorded dance with fingers."""

from pathlib import Path

from bench.harness import DATA, cached_folder
from bench.inputs.clips import to_and_fro

RATE = 30
CLIP = DATA / "bvh" / "cmu_05_20_dance_daz.bvh"


def dance(frames: int) -> Path:
    """A BVH file at `RATE`."""

    def write(draft: Path) -> None:
        header, _, motion = CLIP.read_text(encoding="utf-8").partition("MOTION")
        rows = to_and_fro(motion.strip().splitlines()[3 :: 120 // RATE], frames)
        lines = [header + "MOTION", f"Frames: {frames}", f"Frame Time: {1 / RATE}", *rows]
        (draft / "dance.bvh").write_text("\n".join(lines), encoding="utf-8")

    return cached_folder(f"dance-{frames}", write) / "dance.bvh"

"""`pose play` on one and ten minutes of dance with fingers, from reading its BVH to each kind of file."""

from pathlib import Path

from bench.harness import DATA, POSE, need, scratch
from bench.inputs.takes import RATE, dance
from bench.race import Job, python, race

MINUTE = 60 * RATE


def job(output: Path, frames: int = MINUTE) -> Job:
    return Job(output.suffix, frames, lambda count: [POSE, "play", dance(count), "-o", output])


def main() -> None:
    need(DATA)
    with scratch() as folder:
        jobs = [job(folder / f"take{suffix}") for suffix in (".bvh", ".trc", ".csv", ".glb", ".vrma")]
        jobs.append(
            Job(".bvh, Python", MINUTE, lambda count: python("play", dance(count), folder / "take.bvh"))
        )
        race("A take to a file", [*jobs, job(folder / "take.mp4", 12)])


if __name__ == "__main__":
    main()

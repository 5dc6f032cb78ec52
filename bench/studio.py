"""The hand studio's recorder at 320x240, with matrices, angles, keypoints and movies."""

import sys
from pathlib import Path

from bench.harness import POSE, Command, scratch
from bench.race import Job, race

FROM_PYTHON = """
import sys
from hand_studio.filming import HandCamera
from hand_studio.improvisation import Improvisation
from hand_studio.settings import HandSettings
from hand_studio.space import studio_camera
motion, camera = Improvisation(HandSettings(), seed=7), HandCamera(studio_camera(0, (320, 240)))
for frame in range(int(sys.argv[1])):
    camera.film(motion.pose_at(frame / 30), frame / 30).picture.rgb()
camera.close()
"""


def job(name: str, frames: int, folder: Path, *options: str) -> Job:
    command: Command = [POSE, "hand", "record", "--seed", "7", "--size", "320x240", *options]
    return Job(name, frames, lambda count: [*command, "--frames", str(count), "-o", folder / f"take{count}"])


def main() -> None:
    with scratch() as nine, scratch() as masked, scratch() as one:
        jobs = [
            job("nine cameras", 6, nine),
            job("one camera", 50, one, "--cameras", "0"),
            job("one camera, with masks and depth", 30, masked, "--cameras", "0", "--masks", "--depth"),
            Job("one camera to memory, Python", 30, lambda n: [sys.executable, "-c", FROM_PYTHON, str(n)]),
        ]
        race("`pose hand record`", jobs)


if __name__ == "__main__":
    main()

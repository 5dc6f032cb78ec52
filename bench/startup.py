"""Seconds from `pose live` to the first avatar pose in the viewer, on a file and on a stream."""

import sys
import time

from bench.harness import DATA, measure, need, print_table, scratch
from bench.inputs.webcams import webcams

ROUNDS = 3
VIDEO = DATA / "opencap" / "squat" / "video.mp4"
WATCHED = """
import os, sys, time
from pose_app.cli import main

def watch(event, arguments):
    # Waits until the command itself loads the viewer, so that it starts exactly as it does for users.
    picture = getattr(sys.modules.get("pose_app.outputs.avatar_view"), "AvatarView", None)
    if picture and not watched:
        watched.append(True)
        write, draw = picture.write, picture.draw

        def writing(self, bodies):
            write(self, bodies)
            if bodies.people and not posed:
                posed.extend([time.time(), time.process_time()])

        def drawing(self, now):
            shown, going = bool(posed), draw(self, now)
            if shown:
                print(*posed, time.time(), flush=True)
                os._exit(0)
            return going

        picture.write, picture.draw = writing, drawing

watched, posed = [], []
sys.addaudithook(watch)
main()
"""


def first_pose(source: str) -> tuple[float, float, float]:
    """Seconds until the avatar is posed, the CPU seconds that took, and seconds until it is drawn."""
    from avatar_viz.rendering.canvas import has_display

    with scratch() as folder:
        video = [] if has_display() else ["-o", str(folder / "live.mp4")]
        start = time.time()
        output = measure([sys.executable, "-c", WATCHED, "live", source, *video]).output
    posed, cpu, drawn = map(float, output.split())
    return posed - start, cpu, drawn - start


def main() -> None:
    need(DATA)
    with webcams([VIDEO]) as (url,):
        rows = (
            [name, *map(min, zip(*(first_pose(source) for _ in range(ROUNDS)), strict=True))]
            for name, source in {"a 720p file": str(VIDEO), "a 720p MJPEG stream": url}.items()
        )
        print_table(f"The least of {ROUNDS} runs", ["source", "posed, s", "its CPU time", "drawn, s"], rows)


if __name__ == "__main__":
    main()

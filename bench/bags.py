"""Bags without ROS: tracking two cameras' pictures, and writing and reading poses."""

from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path

from bench.harness import DATA, POSE, need, scratch
from bench.inputs import footage
from bench.inputs.takes import dance
from bench.race import Job, python, race
from pose_capture.sources import SourceSettings, open_source
from pose_core.frame import RgbPicture
from pose_ros.bags.cdr import TYPES, serialize
from pose_ros.bags.writer import BagWriter
from pose_ros.codecs.images import encode_compressed, encode_image
from pose_ros.codecs.messages import header


@cache
def pictures(folder: Path, frames: int, raw: bool) -> Path:
    path, encode = folder / f"pictures-{frames}-{raw}.mcap", encode_image if raw else encode_compressed
    clips = [open_source(str(video), SourceSettings()) for video in footage.videos(2)]
    with closing(BagWriter(path)) as writer, closing(clips[0]), closing(clips[1]):
        for views in islice(zip(*(clip.frames() for clip in clips), strict=True), frames):
            for view in views:
                message = encode(
                    TYPES, RgbPicture(view.picture.rgb()), header(TYPES, view.stamp, view.camera)
                )
                topic = f"/{view.camera}/image_raw{'' if raw else '/compressed'}"
                writer.write(topic, message.__msgtype__, round(view.stamp * 1e9), serialize(message))
    return path


def main() -> None:
    need(DATA)
    with scratch() as folder:
        rig, take = footage.rig(), folder / "take.csv"
        jobs = [
            Job(
                "track two views as JPEG",
                15,
                lambda count: [POSE, "track", pictures(folder, count, False), "--rig", rig, "-o", take],
            ),
            Job(
                "track two raw views, Python",
                15,
                lambda count: python("track", pictures(folder, count, True), take, rig=rig),
            ),
            Job(
                "a BVH to a bag",
                300,
                lambda count: [POSE, "play", dance(count), "-o", folder / f"{count}.mcap"],
            ),
            Job("that bag to a CSV", 300, lambda count: [POSE, "play", folder / f"{count}.mcap", "-o", take]),
        ]
        race("Bags", jobs)


if __name__ == "__main__":
    main()

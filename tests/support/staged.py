"""Plain videos in which a stand-in for the networks finds people whose motion is known."""

from pathlib import Path

import numpy as np

from pose_core.landmarks import Landmarks
from tests.support.clips import write_clip
from tests.support.sightings import exercising, mirror, sighting

GREY = np.full((360, 640, 3), 110, np.uint8)


def small(camera):
    return camera.scaled(0.5, (640, 360))


def stage(monkeypatch, cameras, starts, seconds, rate=10, motions=(exercising,), mirrored=()):
    """Writes a video for each camera, which began at its `start`. Returns the frames that get searched."""
    by_name = {camera.name: (camera, start) for camera, start in zip(cameras, starts, strict=True)}
    searched, count = [], round(seconds * rate)

    def find(frame):
        """Each frame has its own seed, since the cameras are searched in threads."""
        camera, start = by_name[frame.camera]
        searched.append((frame.camera, frame.stamp))
        rng = np.random.default_rng([0, round(1000 * frame.stamp), *frame.camera.encode()])
        bodies = (motion(start + frame.stamp) for motion in motions)
        people = [sighting(camera, x, rng, track) for track, x in enumerate(bodies) if x is not None]
        if frame.camera in mirrored:
            people = [mirror(person, camera.size[0]) for person in people]
        return Landmarks(frame.camera, frame.stamp, camera.size, tuple(people))

    def quickly(stream):
        stream.options = {"preset": "ultrafast"}

    monkeypatch.setattr("pose_app.recordings.make_landmarker", lambda *_: find)
    video = write_clip(Path("staged.mp4"), [GREY] * count, np.arange(count) / rate, prepare=quickly)
    for name in by_name:
        Path(f"{name}.mp4").write_bytes(video.read_bytes())
    return searched

"""`pose live` and `pose calibrate` on streams with no tags, with a network that sees a person circling."""

import threading
from pathlib import Path

import numpy as np
import pytest

import pose_app
from pose_core.landmarks import Landmarks
from pose_core.rig import read_rig
from tests.support.sightings import circling, ring, sighting, worst_angle
from tests.support.streams import Phone

RIG = ring(2)
EMPTY_ROOM = np.full((72, 128, 3), 120, np.uint8)


@pytest.fixture
def urls(monkeypatch):
    cameras = iter(RIG.cameras)
    lock = threading.Lock()  # `sighting` moves one shared skeleton.

    def make_landmarker(*_):
        camera, random = next(cameras), np.random.default_rng(0)

        def find(frame):
            with lock:
                person = sighting(camera, circling(frame.stamp % 1e4), random)
            return Landmarks(frame.camera, frame.stamp, camera.size, (person,))

        return find

    for name in ("live_tracker.make_live_landmarker", "runs.calibrate.make_landmarker"):
        monkeypatch.setattr(f"pose_app.{name}", make_landmarker)
    with (
        Phone("http", picture=lambda _: EMPTY_ROOM) as left,
        Phone("http", picture=lambda _: EMPTY_ROOM) as right,
    ):
        yield left.url, right.url


def assert_is_the_rig(path):
    rig = read_rig(Path(path))
    assert rig.method == "people" and not any(camera.delay for camera in rig.cameras)
    assert worst_angle(rig, RIG) < max(3 * rig.uncertainty, np.radians(2))


def test_live_uses_all_cameras_and_saves_their_rig(urls, caplog):
    caplog.set_level("INFO")
    stop = threading.Event()

    def until_calibrated(_):
        if "All 2 cameras are tracking" in caplog.text:
            stop.set()

    pose_app.live(urls, save_rig="rig.toml", window=False, on_poses=until_calibrated, stop=stop)
    assert_is_the_rig("rig.toml")


def test_calibrate_watches_the_person(urls):
    assert "typical height" in pose_app.calibrate(urls, "rig.toml", window=False).report()
    assert_is_the_rig("rig.toml")

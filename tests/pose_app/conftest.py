import shutil

import pytest

from bench.inputs.clips import recut
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings
from tests.support.desktop import desktop  # noqa: F401


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def models():
    """Fetched and prepared beforehand, so that no command has that to tell."""
    make_landmarker(LandmarkSettings())


@pytest.fixture
def footage(shared, models, tmp_path):
    """Puts squat.mp4, and cam01.mp4 and cam04.mp4 with their rig.toml, into the test's folder."""
    studio = shared / "data/pose2sim-single"
    recut(shared / "data/opencap/squat/video.mp4", tmp_path, frames=13).rename("squat.mp4")
    for camera in ("cam01", "cam04"):
        recut(studio / f"videos/{camera}.mp4", tmp_path, frames=9)
    shutil.copyfile(studio / "rig.toml", "rig.toml")


@pytest.fixture
def long_clip(shared, models):
    return shared / "data/opencap/squat/video.mp4"

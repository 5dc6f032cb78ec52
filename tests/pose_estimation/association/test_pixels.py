"""Several people, from pictures to files."""

from pathlib import Path

import numpy as np
import pytest

import pose_app
from bench.inputs.crossings import RIG, film, judge
from bench.people import studio_score
from pose_app.takes import read_take
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings


@pytest.mark.parametrize(("alike", "cameras"), [(True, 2), (False, 1)])
def test_people_who_cross_keep_their_ids(alike, cameras):
    """Whether one camera tells identical twins apart changes with the last bit of a few pixels."""
    crossing = film("pass", seed=0, alike=alike, rate=15)
    clips = [
        list(map(make_landmarker(LandmarkSettings(people=2), 2), frames))
        for frames in crossing.frames[:cameras]
    ]
    verdict = judge(crossing, clips, RIG if cameras > 1 else None)
    assert (verdict.exchanges if cameras > 1 else verdict.lasting, verdict.ids) == (0, 2)
    assert verdict.coverage > 0.9


def test_two_people_on_real_footage_reach_every_file(shared, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    errors = {}
    for name, people, outputs in ("single", 1, []), ("multi", 2, ["take.mcap", "take.bvh", "take.trc"]):
        folder = shared / "data" / f"pose2sim-{name}"
        videos = [folder / "videos" / f"{camera}.mp4" for camera in ("cam01", "cam04")]
        summary = pose_app.track(videos, ["take.csv", *outputs], rig=folder / "rig.toml", people=people)
        errors[name] = studio_score(Path("take.csv"))["error_mm"]
    assert errors["multi"] < 1.2 * errors["single"]
    assert "person 0 in 100, person 1 in 100" in str(summary)
    assert "disagrees" not in caplog.text
    hips = np.array(
        [[pose.translations[0] for pose in poses.people] for poses in read_take(Path("take.mcap"))]
    )
    assert np.linalg.norm(np.diff(hips, axis=0), axis=2).max() < 0.1
    assert sorted(path.name for path in Path().glob("*.person*")) == ["take.person1.bvh", "take.person1.trc"]

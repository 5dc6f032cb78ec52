"""The real networks on real footage."""

import itertools
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pose_core.errors import PoseError
from pose_core.frame import RgbPicture
from pose_estimation.detection.litert.graph import Graph
from pose_estimation.detection.mediapipe import body
from pose_estimation.detection.mediapipe.detector import Detector
from pose_estimation.detection.mediapipe.models import load_pose_model
from pose_estimation.detection.mediapipe.prepared import split
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings
from tests.support.clips import frames_of

ROOT = Path(__file__).resolve().parents[2]
LIMBS = [11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
ON_MEDIAPIPE = """
import itertools, pickle, sys
from pathlib import Path
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings
from tests.support.clips import frames_of
landmarker = make_landmarker(LandmarkSettings(backend="mediapipe"))
views = [landmarker(frame) for frame in itertools.islice(frames_of(sys.argv[1]), 40)]
Path(sys.argv[2]).write_bytes(pickle.dumps(views))
"""


def run(frames):
    return list(map(make_landmarker(LandmarkSettings()), frames))


def tracks(views):
    return [view.people[0].track if view.people else None for view in views]


def stacked(views, name):
    return np.array([getattr(view.people[0], name) for view in views])


def gap(a, b):
    return np.linalg.norm(a - b, axis=-1)[..., LIMBS].mean()


@pytest.mark.parametrize("clip", ["pose2sim-single/videos/cam04.mp4", "opencap/walk/video.mp4"])
def test_litert_agrees_with_googles_runtime(shared, tmp_path, clip):
    python = next((ROOT / ".venv-mediapipe").glob("*/python"), None)
    if python is None:
        pytest.skip("`make test` creates .venv-mediapipe")
    clip, output = shared / "data" / clip, tmp_path / "views.pickle"
    subprocess.run([python, "-c", ON_MEDIAPIPE, clip, output], check=True, cwd=ROOT)
    theirs, ours = pickle.loads(output.read_bytes()), run(itertools.islice(frames_of(clip), 40))
    assert [(v.camera, v.stamp, v.size) for v in ours] == [(v.camera, v.stamp, v.size) for v in theirs]
    assert tracks(ours) == tracks(theirs) == [0] * 40
    pixels = stacked(ours, "pixels"), stacked(theirs, "pixels")
    height = np.linalg.norm(np.ptp(pixels[1], axis=1), axis=1).mean()
    metric = stacked(ours, "metric"), stacked(theirs, "metric")
    assert gap(*pixels) < 0.01 * height
    assert np.abs((pixels[0] - pixels[1]).mean((0, 1))).max() < 0.003 * height
    assert gap(*metric) < 0.04
    assert np.abs(stacked(ours, "confidence") - stacked(theirs, "confidence")).mean() < 0.05


def test_mixed_precision_stays_near_fp32(shared, monkeypatch):
    frames = frames_of(shared / "data/pose2sim-single/videos/cam04.mp4")
    pictures = [frame.picture for frame in itertools.islice(frames, 0, 40, 4)]
    network, region = (
        body.BodyNetwork("full"),
        Detector()(pictures[0], np.array(pictures[0].size) / 2, 1920)[0],
    )
    crops = [(picture, region := network(picture, region).region) for picture in pictures]
    mixed = [network(*crop) for crop in crops]
    cut = Graph.cut
    monkeypatch.setattr(Graph, "cut", lambda graph, inputs, outputs, fp16: cut(graph, inputs, outputs, False))
    monkeypatch.setattr(body, "prepared_parts", lambda choice: split(load_pose_model(choice)))
    exact = list(itertools.starmap(body.BodyNetwork("full"), crops))
    assert np.mean([gap(a.pixels, b.pixels) for a, b in zip(mixed, exact, strict=True)]) < 2
    assert np.mean([gap(a.metric, b.metric) for a, b in zip(mixed, exact, strict=True)]) < 0.025


def test_a_rolled_camera_gives_rolled_landmarks(shared):
    upright = list(itertools.islice(frames_of(shared / "data/opencap/squat/video.mp4"), 4))
    rolled = [replace(frame, picture=replace(frame.picture, turns=1)) for frame in upright]
    a, b = run(upright)[-1].people[0], run(rolled)[-1].people[0]
    assert gap(a.pixels[:, ::-1] * (1, -1) + (0, 719), b.pixels) < 5
    assert gap(a.metric[:, [1, 0, 2]] * (1, -1, 1), b.metric) < 0.05


def test_an_empty_room_has_nobody_and_each_visitor_one_number(shared):
    seen = tracks(run(itertools.islice(frames_of(shared / "data/single-cam/intel_one_by_one.mp4"), 260)))
    assert set(seen[:58]) == set(seen[200:222]) == {None}
    assert set(seen[72:188]) == {0}
    assert set(seen[240:]) == {1}


def test_a_jumper_lost_in_the_glare_keeps_his_number_from_the_walker(shared):
    views = run(itertools.islice(frames_of(shared / "data/single-cam/sports2d_demo.mp4"), 0, 200))
    assert set(tracks(views)) <= {0, None}
    assert set(tracks(views[:150])) == set(tracks(views[197:])) == {0}
    assert all(
        view.people[0].pixels[23, 0] > 700 for view in views[160:] if view.people
    )  # she is left of that


def test_somebody_who_walks_past_in_front_does_not_take_the_crop_along(shared):
    passer = next(frames_of(shared / "data/single-cam/intel_one_by_one.mp4", start=130)).picture
    cutout = passer.crop(np.array([[0.5, 0, 360], [0, 0.5, 5]]), (280, 800))

    def filmed():
        for number, frame in enumerate(
            itertools.islice(frames_of(shared / "data/opencap/squat/video.mp4"), 0, 160, 2)
        ):
            scene = np.pad(frame.picture.rgb(), ((0, 0), (280, 280), (0, 0)), mode="edge")
            left = min(max(number - 10, 0) * 17, 1000)
            if number >= 10:
                scene[250:1050, left : left + 280] = cutout
            yield replace(frame, picture=RgbPicture(scene))

    views = run(filmed())
    hips = stacked([view for view in views if view.people], "pixels")[:, 23:25, 0].mean(1)
    assert set(tracks(views)) <= {0, None}
    assert views[-1].people
    assert np.abs(hips - hips[0]).max() < 100


def test_the_mediapipe_backend_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "mediapipe", None)
    with pytest.raises(PoseError, match="pip install mediapipe"):
        make_landmarker(LandmarkSettings(backend="mediapipe"))
    with pytest.raises(PoseError, match="lite, full or heavy"):
        make_landmarker(LandmarkSettings(backend="mediapipe", model="own.tflite"))

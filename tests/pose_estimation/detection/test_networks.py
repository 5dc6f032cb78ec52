"""What makes the pose network faster leaves its results as they were."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pose_capture.sources import SourceSettings, open_source
from pose_estimation.detection.detection import MAIN_JOINTS
from pose_estimation.detection.hand_detection import HandDetection
from pose_estimation.detection.litert import runtime
from pose_estimation.detection.litert.graph import Graph, Kind
from pose_estimation.detection.litert.runtime import Network, threads_each
from pose_estimation.detection.mediapipe import body, hand
from pose_estimation.detection.mediapipe.detector import Detector
from pose_estimation.detection.mediapipe.models import load_model, load_pose_model
from pose_estimation.detection.mediapipe.prepared import last_map, prepared_parts, split
from pose_estimation.detection.mediapipe.upside_down import turn_upside_down
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings
from pose_estimation.tracking2d.search import PersonSearch

NOISE = np.random.default_rng(0).random((256, 256, 3), np.float32)


def test_the_unpadded_graph_gives_the_same_maps_upside_down():
    graph = Graph(load_pose_model("full"))
    regressed = [tensor for tensor in graph.outputs if len(graph.shape(tensor)) == 2]
    maps = [last_map(graph, regressed, 8), last_map(graph, graph.outputs, 64, 39)]
    plain = Network(graph.cut(graph.inputs, maps, fp16=False))(NOISE)
    turn_upside_down(graph, maps)
    turned = graph.cut(graph.inputs, maps, fp16=False)
    for ours, theirs in zip(Network(turned)(NOISE[::-1, ::-1]), plain, strict=True):
        np.testing.assert_allclose(ours[::-1, ::-1], theirs, atol=0.01)
    unpadded = Graph(turned)
    assert Kind.PAD not in map(unpadded.kind, unpadded.operators)


def test_int8_stays_near_fp32_on_a_processor_without_fp16(shared, monkeypatch):
    cut = Graph.cut
    monkeypatch.setattr(Graph, "cut", lambda graph, inputs, outputs, fp16: cut(graph, inputs, outputs, False))
    monkeypatch.setattr(body, "prepared_parts", lambda tuned: split(load_pose_model("full"), tuned))
    ours, exact = body.BodyNetwork(True), body.BodyNetwork(False)
    finder, gaps = PersonSearch(Detector(), exact), []
    clip = open_source(str(shared / "data/opencap/squat/video.mp4"), SourceSettings())
    for frame in itertools.islice(clip.frames(), 0, 150, 30):
        region = finder.anywhere(frame)[0].region
        a, b = ours(frame.picture, region), exact(frame.picture, region)
        gaps.append(np.hstack([(a.pixels - b.pixels) / region.radius, a.metric - b.metric])[MAIN_JOINTS])
    assert np.linalg.norm(np.array(gaps)[..., :2], axis=-1).mean() < 0.006  # radii, of about a metre
    assert np.linalg.norm(np.array(gaps)[..., 2:], axis=-1).mean() < 0.02


@pytest.mark.parametrize("model", ["lite", "full"])
def test_the_hand_networks_in_int8_stay_near_fp32(shared, monkeypatch, model):
    ours = hand.HandNetwork(model)
    monkeypatch.setattr(hand, "in_int8", load_model)
    exact, gaps = hand.HandNetwork(model), []
    clip = open_source(str(shared / "data/everyday/desk/hello_wave.mp4"), SourceSettings())
    find = make_landmarker(LandmarkSettings(hands=True))
    for frame in itertools.islice(clip.frames(), 0, 120, 6):
        for seen in find(frame).hands:
            region = HandDetection(seen.pixels, seen.metric, 1, 1).region
            a, b = ours(frame.picture, region), exact(frame.picture, region)
            gaps.append(np.linalg.norm(a.pixels - b.pixels, axis=1).mean() / region.radius)
    assert len(gaps) > 5
    assert np.median(gaps) < 0.02  # radii, of about 15 cm


@pytest.mark.parametrize("threads", [2, 3])
def test_more_threads_give_the_very_same_numbers(threads):
    backbone = prepared_parts("full").backbone
    with threads_each(threads):
        several = Network(backbone)
    for ours, theirs in zip(several(NOISE), Network(backbone)(NOISE), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_many_cameras_share_a_few_interpreters_without_mixing_up_their_pictures(monkeypatch):
    backbone, made, make = prepared_parts("full").backbone, [], runtime.Interpreter
    monkeypatch.setattr(runtime, "Interpreter", lambda **given: made.append(given) or make(**given))
    count = runtime.CORES + 6
    networks, pictures = (
        [Network(backbone) for _ in range(count)],
        [np.roll(NOISE, n, 0) for n in range(count)],
    )
    with ThreadPoolExecutor(count) as pool:
        together = list(pool.map(lambda network, picture: network(picture)[0], networks, pictures))
    np.testing.assert_array_equal(together, [networks[0](picture)[0] for picture in pictures])
    assert len(made) <= runtime.CORES

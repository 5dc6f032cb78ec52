"""The heatmap backend, with a network that finds coloured markers."""

import sys
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from onnx import helper

import pose_app
from avatar_retarget.avatar import load_avatar
from avatar_viz import moves
from avatar_viz.demo_scene import demo_rig
from pose_core.errors import PoseError
from pose_core.landmarks import JOINTS
from pose_core.person import keypoints
from pose_core.rig import write_rig
from pose_estimation.detection.heatmap.network import HeatmapNetwork
from pose_estimation.detection.heatmap.peaks import peaks
from pose_estimation.detection.region import Region
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings
from tests.support.markers import ROWS, film_marked, marked, marker_network, save_model
from tests.support.sightings import LIMB_JOINTS, altered, error, exercising, film, ring, sighting

CAMERA = ring(1).cameras[0]
PIXELS = sighting(CAMERA, exercising(0.3), np.random.default_rng(0), name="coco").pixels[ROWS]
REGION = Region(PIXELS[11], np.array([0.0, -300.0]))
BLANK = np.full((720, 1280, 3), 90, np.uint8)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_gaussian_is_found_to_a_twentieth_of_a_pixel():
    truth = np.random.default_rng(0).uniform((30, 30), (160, 225), (17, 2))
    across, down = np.meshgrid(np.linspace(0, 191, 48), np.linspace(0, 255, 64))
    maps = np.array(
        [0.9 * np.exp(-((across - x) ** 2 + (down - y) ** 2) / 128) for x, y in truth], np.float32
    )
    found, heat = peaks(maps, (192, 256))
    assert np.abs(found - truth).max() < 0.05
    assert heat == pytest.approx(0.9, abs=0.06)


@pytest.mark.parametrize(
    ("size", "shape"), [((288, 384), None), ((256, 256), None), ((192, 256), list("nchw"))]
)
def test_joints_come_out_where_they_are_at_any_size_of_model(size, shape):
    network = HeatmapNetwork(marker_network(Path("net.onnx"), size, shape))
    reading = network(marked(BLANK, PIXELS, 6), REGION)
    assert np.abs(reading.pixels[ROWS] - PIXELS)[5:].max() < 1
    assert reading.confidence[ROWS[5:]].min() == reading.presence == 1
    assert not np.delete(reading.confidence, ROWS).any()
    assert not reading.metric.any()


def test_hidden_legs_have_no_confidence_and_are_found_when_they_show():
    network, region = HeatmapNetwork(marker_network(Path("net.onnx"))), REGION
    waist_up = marked(BLANK, np.where(np.arange(17)[:, None] < 11, PIXELS, np.nan), 6)
    for picture, legs in (waist_up, 0), (marked(BLANK, PIXELS, 6), 1):
        for _ in range(6):
            region = (reading := network(picture, region)).region
        assert reading.confidence[ROWS[11:]].tolist() == [legs] * 6
    assert network(marked(BLANK, PIXELS * np.nan, 6), region).presence == 0


def test_from_two_videos_to_joints_in_3d():
    rig, rate, walk = demo_rig((960, 540)), 15, moves.walk(load_avatar().rest, heading=0.4)
    truth = [walk.pose_at(walk.marks["start"] + frame / rate) for frame in range(18)]
    write_rig(rig, Path("rig.toml"))
    for camera in rig.cameras:
        with av.open(f"{camera.name}.mkv", "w") as video:
            stream = video.add_stream("ffv1", rate, width=960, height=540, pix_fmt="yuv444p")
            for frame in film_marked(camera, truth, rate):
                video.mux(stream.encode(av.VideoFrame.from_ndarray(frame.picture.rgb(), "rgb24")))
            video.mux(stream.encode())
    settings, take = {"backend": "heatmap", "model": marker_network(Path("net.onnx"))}, []
    pose_app.track(["left.mkv", "right.mkv"], rig="rig.toml", on_poses=take.append, **settings)
    found, true = (
        np.array([keypoints(p)[0][LIMB_JOINTS] for p in each])
        for each in ([t.people[0] for t in take], truth)
    )
    assert np.linalg.norm(found - true, axis=2).mean() < 0.03
    for run in pose_app.track, pose_app.live:
        with pytest.raises(PoseError, match="needs two cameras"):
            run("left.mkv", **settings)


def without_depth(person):
    known = np.isin(np.arange(len(JOINTS)), ROWS)
    return replace(person, metric=np.zeros((len(JOINTS), 3)), confidence=person.confidence * known)


@pytest.mark.parametrize("yaw", [0, 1.6, 3.1, -2.3])
def test_the_fit_starts_from_rays_alone_whichever_way_the_person_faces(yaw):
    def turned(time):
        return exercising(time + 0.7, hips_yaw=yaw)

    fusion = Fusion(FusionSettings(), ring(2))
    clips = [altered(film(camera, turned, 0.4), without_depth) for camera in ring(2).cameras]
    take = [fusion(views) for views in zip(*clips, strict=True)]
    assert max(error(poses.people[0], turned(poses.stamp)) for poses in take) < 0.04


def test_one_view_with_no_depth_gives_no_pose_and_says_why_once(caplog):
    fusion = Fusion(FusionSettings())
    assert not any(fusion([view]).people for view in altered(film(CAMERA, exercising, 0.2), without_depth))
    assert caplog.text.count("needs two cameras") == 1


def flat(path):
    return save_model(path, [helper.make_node("Flatten", ["x"], ["y"])], {}, [1, 3, 256, 192])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: None, "There is no model net.onnx"),
        (lambda path: path.write_text("version https://git-lfs.github.com/spec/v1"), "Cannot load the model"),
        (lambda path: path.write_bytes(b""), "Cannot load the model"),
        (lambda path: marker_network(path, joints=16), r"gives \[1, 16, 64, 48\], and no heatmaps"),
        (flat, r"gives \[1, 147456\], and no heatmaps"),
        (lambda path: marker_network(path, shape=[8, 3, 256, 192]), r"takes .*\[8, 3, 256, 192\]"),
        (lambda path: marker_network(path, (288, 384), list("nchw")), "with a fixed input size"),
    ],
)
def test_a_wrong_model_is_refused_with_one_message(make, words, capfd):
    make(Path("net.onnx"))
    with pytest.raises(PoseError, match=words):
        make_landmarker(LandmarkSettings(backend="heatmap", model="net.onnx"))
    assert not capfd.readouterr().err


def test_a_missing_runtime_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(PoseError, match="pip install onnxruntime"):
        HeatmapNetwork(flat(Path("net.onnx")))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"backend": "heatmap"}, "ends in .onnx"),
        ({"model": "net.onnx"}, "Use the backend heatmap"),
        ({"backend": "heatmap", "model": "net.onnx", "hands": True}, "do not show the hands"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(settings, words):
    with pytest.raises(PoseError, match=words):
        LandmarkSettings(**settings)

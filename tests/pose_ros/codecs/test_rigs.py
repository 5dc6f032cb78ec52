from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pose_core.cameras.camera import Camera, look_at
from pose_core.rig import Rig
from pose_ros.codecs.cameras import decode_camera_info, encode_camera_info
from pose_ros.codecs.messages import BadMessage, header
from pose_ros.codecs.rigs import RigReader, encode_rig
from pose_ros.codecs.transforms import encode_tf
from pose_ros.frame_tree import FrameTree
from pose_ros.settings import FrameSettings
from tests.support.ros.probe import TYPES, through_the_wire

HEADER = header(TYPES, 0, "f")
FRAMES = FrameSettings("map", "rig2/")
POINTS = np.array([[0.2, -0.3, 1.0], [-0.4, 0.1, 0.3]])


def random_camera(name, seed, terms=5):
    random = np.random.default_rng(seed)
    place = look_at(np.add(random.normal(size=3) / 2, (3, 0, 1.5)), (0, 0, 1))
    distortions = random.normal(size=terms) / 50
    return replace(Camera.ideal(name, (640, 480)), distortions=distortions, world_from_camera=place)


def tell(reader, rig):
    infos, tf = encode_rig(TYPES, rig, 1.0, FRAMES)
    for name, info in infos.items():
        reader.add_info(through_the_wire(info), name)
    reader.add_tf(through_the_wire(tf))
    return reader.news()


@given(st.integers(0, 999), st.sampled_from([4, 5, 8, 14]), st.booleans(), st.sampled_from([(), ("cam 2",)]))
def test_a_rig_comes_back(seed, terms, has_floor, mirrored):
    cameras = random_camera("left", seed, terms), random_camera("cam 2", seed + 1)
    got = tell(RigReader(["left", "cam 2"], FRAMES), Rig(cameras, has_floor=has_floor, mirrored=mirrored))
    assert (got.names, got.has_floor, got.mirrored) == (("left", "cam 2"), has_floor, mirrored)
    for sent, camera in zip(cameras, got.cameras, strict=True):
        assert np.allclose(camera.project(POINTS), sent.project(POINTS))


def test_frames_take_the_world_frame_and_the_prefix():
    infos, tf = encode_rig(TYPES, Rig((random_camera("cam 2", 0),)), 0, FRAMES)
    (link,) = tf.transforms
    assert (link.header.frame_id, link.child_frame_id) == ("map", "rig2/cam_2_optical_frame")
    assert infos["cam 2"].header.frame_id == link.child_frame_id


def test_only_a_whole_rig_that_differs_is_news_and_it_keeps_known_delays():
    a, b = random_camera("a", 0), replace(random_camera("b", 1), delay=0.12)
    reader = RigReader(["a", "b"], FRAMES, known=Rig((a, b)))
    assert tell(reader, Rig((a,))) is None
    assert tell(reader, Rig((a, b))) is None
    moved = random_camera("b", 2)
    news = tell(reader, Rig((a, moved)))
    assert np.allclose(news.cameras[1].position, moved.position) and news.cameras[1].delay == 0.12
    assert reader.news() is None


def test_frames_are_joined_through_any_chain_and_a_loop_does_no_harm():
    one, two, three = (random_camera("", seed).world_from_camera for seed in range(3))
    tree = FrameTree()
    for parent, child, matrix in [("/root", "world", one), ("root", "mount", two), ("mount", "lens", three)]:
        assert tree.lookup("world", "lens") is None
        tree.add(encode_tf(TYPES, {child: matrix}, header(TYPES, 0, parent)))
    assert np.allclose(tree.lookup("world", "lens"), np.linalg.inv(one) @ two @ three)
    tree.add(encode_tf(TYPES, {"root": one}, header(TYPES, 0, "lens")))
    assert tree.lookup("elsewhere", "lens") is None


def test_an_uncalibrated_camera_says_so():
    message = through_the_wire(encode_camera_info(TYPES, (640, 480), HEADER))
    assert (message.width, message.k[0]) == (640, 0)
    assert decode_camera_info(message, "c") is None


def test_cropping_and_binning_move_the_lens():
    camera = random_camera("c", 3)
    message = encode_camera_info(TYPES, camera, HEADER)
    message.binning_x = message.binning_y = 2
    message.roi = replace(message.roi, x_offset=100, y_offset=40, width=400, height=300)
    binned = replace(decode_camera_info(message, "c"), world_from_camera=camera.world_from_camera)
    assert binned.size == (200, 150)
    assert np.allclose(binned.project(POINTS), (camera.project(POINTS) - (100, 40) + 0.5) / 2 - 0.5)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"distortion_model": "equidistant"}, "plumb_bob"),
        ({"d": np.ones(3)}, "terms"),
        ({"width": 0}, "size"),
    ],
)
def test_a_lens_that_we_would_misread_is_refused(change, words):
    with pytest.raises(BadMessage, match=words):
        decode_camera_info(replace(encode_camera_info(TYPES, random_camera("c", 0), HEADER), **change), "c")

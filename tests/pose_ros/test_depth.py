"""Depth images on their way from a driver's topics to a camera's frames."""

import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pose_core.frame import DepthImage, Frame
from pose_core.live.depth_pairing import DepthPairing
from pose_ros.bags.cameras import bag_cameras
from pose_ros.bags.reader import Bag
from pose_ros.codecs.depth import decode_depth
from pose_ros.codecs.landmarks import decode_landmarks, encode_landmarks
from pose_ros.codecs.messages import BadMessage
from tests.support.bags import depth_image, grey, stamped, write_bag
from tests.support.ros.probe import TYPES, through_the_wire
from tests.support.sightings import film, ring, standing

METRES = np.array([[0, 1.5, 2.25], [3, 0, 4]])


def compressed(form, values, *header):
    data = struct.pack("<iff", 0, *header) + cv2.imencode(".png", values.astype(np.uint16))[1].tobytes()
    return TYPES["sensor_msgs/msg/CompressedImage"](stamped(0), form, np.frombuffer(data, np.uint8))


@pytest.mark.parametrize(
    "message",
    [
        depth_image((METRES * 1000).astype("<u2"), stamped(0)),
        depth_image((METRES * 1000).astype(">u2"), stamped(0)),
        depth_image(METRES.astype("<f4"), stamped(0)),
        compressed("16UC1; compressedDepth png", METRES * 1000, 0, 0),
        compressed(
            "32FC1; compressedDepth png", np.where(METRES, 9000 / METRES.clip(1) - 900, 0), 9000, -900
        ),
    ],
)
def test_each_form_gives_the_same_metres(message):
    depth = decode_depth(through_the_wire(message))
    assert depth.values * depth.unit == pytest.approx(METRES)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (grey(9, stamped(0)), "16UC1 or 32FC1"),
        (replace(depth_image(METRES.astype("<f4"), stamped(0)), height=9), "bytes"),
        (replace(compressed("16UC1; compressedDepth rvl", METRES, 0, 0), data=np.zeros(40, "u1")), "png"),
    ],
)
def test_a_bad_one_is_refused_with_its_cause(message, cause):
    with pytest.raises(BadMessage, match=cause):
        decode_depth(message)


@given(st.floats(-0.1, 0.1), st.floats(-0.015, 0.015), st.sets(st.integers(3, 29), max_size=2))
def test_each_frame_gets_its_own_depth_whichever_arrives_first(lag, skew, lost):
    pairing, paired = DepthPairing(), []
    events = [(n / 30, n, True) for n in range(4, 30)] + [
        (n / 30 + lag, n, False) for n in set(range(30)) - lost
    ]
    for _, n, is_colour in sorted(events):
        if is_colour:
            paired += pairing.add_frame(Frame("a", n / 30, None), n)
        else:
            paired += pairing.add_depth(n / 30 + skew, DepthImage(np.array(n)))
    paired += pairing.flush()
    assert [n for _, n in paired] == list(range(4, 30))
    if not lost:
        assert [int(frame.depth.values) for frame, _ in paired] == list(range(4, 30))


def test_frames_wait_neither_before_any_depth_nor_after_it_has_stopped():
    pairing = DepthPairing()
    assert pairing.add_frame(Frame("a", 0, None), 0)
    pairing.add_depth(0, DepthImage(METRES))
    assert not pairing.add_frame(Frame("a", 0.033, None), 1)
    assert [n for _, n in pairing.add_frame(Frame("a", 0.2, None), 2)] == [1, 2]
    assert pairing.add_frame(Frame("a", 0.233, None), 3)


@pytest.mark.parametrize(
    ("colour", "topics", "expected"),
    [
        (
            "/c/color/image_raw",
            {"/c/depth/image_rect_raw": "ir", "/c/aligned_depth_to_color/image_raw": "eye"},
            2,
        ),
        ("/c/color/image_raw", {"/c/depth/image_rect_raw": "ir"}, None),
        ("/c/color/image_raw", {"/other/aligned_depth_to_color/image_raw": "eye"}, None),
        ("/c/rgb/image_raw", {"/c/depth_registered/image_raw": ""}, 1),
        ("/left/image_raw", {"/a/depth": "eye", "/left/depth/image_raw": "eye"}, 2),
        ("/left/image_raw", {"/right/depth_registered/image_raw": ""}, None),
    ],
)
def test_a_bags_camera_takes_only_the_depth_that_is_aligned_with_it(tmp_path, colour, topics, expected):
    messages = []
    for time in np.arange(3) / 30:
        messages.append((time + 0.01, colour, grey(9, stamped(time, "eye"))))
        for number, (topic, frame) in enumerate(topics.items(), 1):
            messages.append((time, topic, depth_image(np.full((4, 6), number, "u2"), stamped(time, frame))))
    (camera,) = bag_cameras(Bag(write_bag(tmp_path / "bag", messages)))
    assert [frame.depth and frame.depth.values[0, 0] for frame in camera.frames()] == [expected] * 3


def test_landmarks_carry_their_depths():
    (plain,) = film(ring(2).cameras[0], lambda _: standing(), 1 / 30)
    view = replace(plain, people=(replace(plain.people[0], depths=np.arange(33) / 8),))
    back, bare = (decode_landmarks(encode_landmarks(TYPES, each, stamped(0)), "a") for each in (view, plain))
    assert back.people[0].depths == pytest.approx(np.arange(33) / 8) and bare.people[0].depths is None

"""A small heatmap network that finds coloured markers, and pictures of a performer who wears them."""

import colorsys
from contextlib import closing

import cv2
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from avatar_retarget.avatar import load_avatar
from avatar_viz.virtual_camera import VirtualCamera
from pose_core.frame import Frame, RgbPicture
from pose_core.landmarks import JOINTS
from pose_core.person import keypoints
from pose_core.pose import Poses

# Written out apart from the product's, as COCO and ImageNet define them.
NAMES = (
    "nose left_eye right_eye left_ear right_ear left_shoulder right_shoulder left_elbow right_elbow "
    "left_wrist right_wrist left_hip right_hip left_knee right_knee left_ankle right_ankle"
)
ROWS = [JOINTS.index(name) for name in NAMES.split()]
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
COLOURS = np.array([colorsys.hsv_to_rgb(7 * joint % 17 / 17, 1, 1) for joint in range(17)])
TOLERANCE = 0.25


def save_model(path, nodes, weights, shape):
    arrays = [numpy_helper.from_array(value, name) for name, value in weights.items()]
    takes, gives = (
        helper.make_tensor_value_info(*each)
        for each in (("x", TensorProto.FLOAT, shape), ("y", TensorProto.FLOAT, None))
    )
    graph = helper.make_graph(nodes, "markers", [takes], [gives], arrays)
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), path)
    return path


def marker_network(path, size=(192, 256), shape=None, joints=17):
    """Each heatmap shows where its colour is, blurred, with its corner cells on the corner pixels."""
    colours = COLOURS[:joints]
    # A pixel's squared distance from a colour is linear in its channels and their squares.
    linear = np.hstack([2 * DEVIATION * (colours - MEAN), np.tile(-(DEVIATION**2), (joints, 1))])
    bias = TOLERANCE**2 - ((colours - MEAN) ** 2).sum(1)
    weights = {"linear": linear[..., None, None] / TOLERANCE**2, "bias": bias / TOLERANCE**2}
    for name, side, turned in ("across", size[0], True), ("down", size[1], False):
        gaps = np.linspace(0, side - 1, side // 4)[:, None] - np.arange(side)
        blur = np.exp(-0.5 * (gaps / 8) ** 2)
        weights[name] = blur.T if turned else blur
    weights["least"] = np.array(2.0)
    steps = [
        ("Mul", "x x", "squares", {}),
        ("Concat", "x squares", "both", {"axis": 1}),
        ("Conv", "both linear bias", "near", {}),
        ("Relu", "near", "found", {}),
        ("MatMul", "found across", "narrow", {}),
        ("MatMul", "down narrow", "heat", {}),
        ("ReduceMax", "heat", "most", {"axes": [2, 3]}),
        ("Max", "most least", "scale", {}),
        ("Div", "heat scale", "y", {}),
    ]
    nodes = [helper.make_node(kind, inputs.split(), [output], **more) for kind, inputs, output, more in steps]
    floats = {name: value.astype(np.float32) for name, value in weights.items()}
    return save_model(path, nodes, floats, shape or [1, 3, *size[::-1]])


def marked(rgb, pixels, radius):
    """The picture in grey, with a marker at each of the pixels (17, 2). NaN leaves one out."""
    picture = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    for joint, (pixel, colour) in enumerate(zip(pixels, COLOURS, strict=True)):
        if np.isfinite(pixel).all():
            size = radius * (0.7 if joint < 5 else 1)  # small ones leave the face to the detector
            centre = np.rint(16 * pixel).astype(int).tolist()
            cv2.circle(picture, centre, round(16 * size), (255 * colour).tolist(), -1, cv2.LINE_AA, shift=4)
    return RgbPicture(picture)


def film_marked(camera, poses, rate):
    with closing(VirtualCamera(load_avatar(), camera)) as virtual:
        for index, pose in enumerate(poses):
            rgb = virtual.film(Poses(0, (pose,))).picture.rgb()
            pixels = camera.project(keypoints(pose)[0][ROWS])
            yield Frame(camera.name, index / rate, marked(rgb, pixels, camera.size[1] / 130))

"""The canvas keeps a picture's colours, and a figure's parts differ with no colour at all."""

from dataclasses import replace
from itertools import combinations

import av
import numpy as np
import pytest

from pose_app.overlay.canvas import BLACK, YuvCanvas, even
from pose_app.overlay.figure import Figure, draw_joints
from pose_app.overlay.labels import label
from pose_core.frame import RgbPicture, YuvPicture
from pose_estimation.reprojection import Projection
from tests.support.avatar.takes import dancer
from tests.support.clips import colour_card
from tests.support.sightings import ring


def decoded(pixels="yuv420p", space=6, turns=0):
    frame = av.VideoFrame.from_ndarray(colour_card(), "rgb24").reformat(format=pixels)
    frame.colorspace = space
    return YuvPicture.of(frame, turns)


PICTURES = {
    "BT.601": decoded(),
    "BT.709": decoded(space=1),
    "BT.2020": decoded(space=9),
    "full range": decoded("yuvj420p"),
    "4:2:2": decoded("yuv422p"),
    "odd": RgbPicture(colour_card((161, 95))),
    **{f"{turns} turns": decoded(turns=turns) for turns in (1, 2, 3)},
}


@pytest.mark.parametrize("first", ["BT.601", "BT.709"])
@pytest.mark.parametrize("kind", PICTURES)
def test_any_picture_keeps_its_colours_beside_any_other(first, kind):
    picture = PICTURES[kind]
    (width, height), canvas = picture.size, YuvCanvas.blank((200, 200), BLACK, like=PICTURES[first])
    canvas.part(20, 10, *even(picture.size)).paste(picture)
    assert np.abs(canvas.rgb()[10 : 10 + height, 20 : 20 + width] - picture.rgb().astype(int)).mean() < 2


def blank():
    return YuvCanvas.blank((1280, 720), (128, 128, 128), like=PICTURES["BT.601"])


def test_people_guessed_limbs_and_planted_feet_differ_in_grey():
    pose, drawings = dancer(0, fingers=False), []
    guessed, planted = (np.array(pose.bones) == bone for bone in ("leftLowerArm", "rightFoot"))
    for each in (pose, replace(pose, seen=~guessed), replace(pose, planted=planted), replace(pose, person=4)):
        figure = Figure(canvas := blank(), each, Projection(ring(1).cameras[0], np.eye(4), False))
        figure.draw_body([], tracked_face=False)
        figure.draw_number(20)
        drawings.append(canvas.y.astype(int))
    assert all(np.count_nonzero(np.abs(a - b) > 60) > 30 for a, b in combinations(drawings, 2))


def test_left_and_right_differ_in_shape():
    corners = {}
    for side in ("left", "right"):
        draw_joints(canvas := blank(), side, np.array([[50.0, 50.0]]), np.ones(1, bool), 10)
        corners[side] = canvas.y[63, 63] > 150
    assert corners == {"left": False, "right": True}


def test_a_name_in_any_script_is_one_line_of_text():
    assert label("Küche\n摄像头", 20, blank()).size[1] == 30
    assert not np.array_equal(label("камера", 20, blank()).y, label("камора", 20, blank()).y)

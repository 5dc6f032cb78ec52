"""Styles, looks and cameras."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from hand_studio.drawing.look import PART_COLOURS, PLAIN, Look
from hand_studio.filming import HandCamera
from hand_studio.gestures import GESTURES
from hand_studio.recording.visibility import project_points, unoccluded
from hand_studio.settings import ORBIT, STYLES, HandSettings
from hand_studio.space import CENTRE, OrbitAngles, rest_pose, studio_camera

REST = rest_pose(HandSettings())
FRONT = studio_camera(ORBIT, (240, 240))


def test_the_fixed_cameras_have_their_documented_corners():
    corners = [np.sign(studio_camera(n, (64, 48)).position - CENTRE).tolist() for n in (0, 1, 2, 7)]
    assert corners == [[1, -1, 1], [1, 1, 1], [1, -1, -1], [-1, 1, -1]]


def test_every_style_differs_and_covers_the_same_place(renderer):
    renderer.show(REST)
    pictures = [renderer.image(FRONT, Look(style)) for style in STYLES]
    assert all(np.any(a != b, axis=2).sum() > 2000 for a, b in combinations(pictures, 2))
    drawn = [np.argwhere(np.any(picture != PLAIN.background, axis=2)) for picture in pictures]
    assert np.ptp([[*each.min(0), *each.max(0)] for each in drawn], axis=0).max() <= 5


def test_unlit_parts_have_the_colours_of_their_mask(renderer):
    renderer.show(REST.with_values(GESTURES["spread"]))
    picture, parts = renderer.image(FRONT, Look(parts=True, lit=False)), renderer.labels(FRONT, PLAIN).parts
    for part, colour in enumerate(PART_COLOURS, 1):
        assert np.array_equal(np.median(picture[parts == part], axis=0), colour)


def test_one_canvas_never_takes_anothers_camera(renderer):
    renderer.show(REST)
    zoomed = studio_camera(ORBIT, (240, 240), zoom=2)
    expected = renderer.image(zoomed, PLAIN)
    renderer.image(FRONT, PLAIN)
    renderer.image(studio_camera(5, (64, 64)), PLAIN)
    assert np.array_equal(renderer.image(zoomed, PLAIN), expected)


@pytest.mark.parametrize(
    ("gesture", "azimuth", "hidden"),
    [("spread", 0, set()), ("spread", np.pi, set()), ("fist", np.pi, {8, 12, 16, 20})],
)
def test_a_fist_hides_its_tips_from_behind(renderer, gesture, azimuth, hidden):
    posed, camera = (
        renderer.show(REST.with_values(GESTURES[gesture])),
        studio_camera(ORBIT, (99, 99), 1, OrbitAngles(azimuth, 0)),
    )
    seen = unoccluded(posed, project_points(posed.keypoints, camera), project_points(posed.vertices, camera))
    assert {joint for joint in (0, 5, 8, 9, 12, 16, 20) if not seen[joint]} == hidden


def test_a_hand_is_filmed_through_a_distorting_lens(renderer):
    camera = replace(studio_camera(1, (320, 240)), distortions=np.array([-0.9, 0, 0, 0, 0.5]))
    pose = REST.with_values(GESTURES["spread"] | {"x": -0.08, "y": 0.08})
    film = HandCamera(camera)
    drawn = np.argwhere(np.abs(film.film(pose, 2.0).picture.rgb() - np.array(PLAIN.background)).max(2) > 50)
    film.close()
    outline = camera.project(renderer.show(pose).vertices.astype(float))
    assert drawn[:, 1].max() == pytest.approx(outline[:, 0].max(), abs=1.5)
    assert drawn[:, 0].min() == pytest.approx(outline[:, 1].min(), abs=1.5)

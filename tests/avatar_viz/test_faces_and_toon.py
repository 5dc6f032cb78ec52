"""Pictures of expressions, eyes and toon materials."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from avatar_viz.rendering.offscreen import LayeredRenderer
from avatar_viz.rendering.stage import Stage, to_light
from pose_core.cameras.camera import Camera, look_at
from pose_core.face import Face
from tests.support.avatar.vrm_files import FACE_CENTRE, HEAD, SQUARE, AvatarFile, both

CAMERA = replace(
    Camera.ideal("close", (128, 128), np.radians(25)),
    world_from_camera=look_at(FACE_CENTRE + np.array([1, 0, 0]), FACE_CENTRE),
)
RED, GREEN, BLUE = [1, 0, 0], [0, 1, 0], [0, 0, 1]


def pictures(avatar, *faces, mirrored=False):
    renderer = LayeredRenderer(Stage(avatar), CAMERA.size)
    with closing(renderer.canvas):
        renderer.look_through(CAMERA, mirrored)
        for shapes in faces:
            renderer.stage.show([replace(avatar.rest, face=None if shapes is None else Face.of(shapes))], 0.0)
            yield renderer.render().astype(int)


def colour_at(image, left=0.0, up=0.0):
    column, row = np.rint(CAMERA.project(FACE_CENTRE + np.array([[0, left, up]]))[0]).astype(int)
    return image[row, column] / 255


def toon(colour, alpha=1, **terms):
    extensions = {"VRMC_materials_mtoon": terms}
    return {
        "name": "toon",
        "pbrMetallicRoughness": {"baseColorFactor": [*colour, alpha]},
        "extensions": extensions,
    }


def test_the_default_avatar_winks_with_its_own_left_eye(avatar):
    plain, rest, wink, again = pictures(avatar, None, {}, {"eyeBlinkLeft": 1}, None)
    assert np.abs(plain - rest).max() <= 1 and (plain == again).all()
    rows, columns = np.nonzero(np.abs(wink - rest).max(2) > 40)
    assert len(rows) > 10 and columns.min() > 64 and np.ptp(rows) < 15


def test_expressions_change_a_colour_and_shift_a_texture(tmp_path):
    file = AvatarFile(tmp_path)
    texture = file.texture([[[255, 255, 0, 255], [0, 0, 255, 255]]])
    file.face(
        material={
            "pbrMetallicRoughness": {"baseColorTexture": texture},
            "extensions": {"KHR_materials_unlit": {}},
        }
    )
    file.expression("aa", materialColorBinds=[{"material": 0, "type": "color", "targetValue": [*RED, 1]}])
    file.expression("blink", textureTransformBinds=[{"material": 0, "offset": [0.5, 0]}])
    images = pictures(file.load(), {}, {"jawOpen": 1}, both(eyeBlink=1))
    assert np.array([colour_at(image) for image in images]) == pytest.approx(np.array([(1, 1, 0), RED, BLUE]))


def test_a_mesh_turns_with_its_eye_bone(tmp_path):
    file = AvatarFile(tmp_path, None)
    left, _ = file.eyes(("LeftEye", "RightEye"))
    file.mesh(left, SQUARE / 5 + (0.1, 0, 0), material=toon(RED, shadingShiftFactor=1))
    ahead, aside = pictures(file.load(), {}, {"eyeLookOutLeft": 1, "eyeLookInRight": 1})
    assert colour_at(ahead, 0.033) == pytest.approx(RED) != colour_at(aside, 0.033)
    assert colour_at(aside, 0.088) == pytest.approx(RED)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("version", [0, 1])
def test_toon_shading_has_a_lit_side_a_shaded_side_and_an_outline(tmp_path, version, mirrored):
    file = AvatarFile(tmp_path, version)
    outline = {
        "outlineWidthMode": "worldCoordinates",
        "outlineWidthFactor": 0.03,
        "outlineColorFactor": GREEN,
    }
    material = toon(RED, shadeColorFactor=BLUE, outlineLightingMixFactor=0, **outline)
    if not version:
        colours = {"_Color": [*RED, 1], "_ShadeColor": [*BLUE, 1], "_OutlineColor": [*GREEN, 1]}
        floats, material = {"_OutlineWidthMode": 1, "_OutlineWidth": 3}, {}
        file.vrm["materialProperties"] = [
            {"shader": "VRM/MToon", "vectorProperties": colours, "floatProperties": floats}
        ]
    points = np.vstack([SQUARE, SQUARE[::-1] - (0.01, 0, 0)])
    normals = np.vstack([np.outer(np.sign(SQUARE[:, 2]), to_light(0)) + 0.01, 20 * points[6:] / 2**0.5])
    file.mesh(file.node(HEAD, FACE_CENTRE), points, material=material, normals=normals)
    (image,) = pictures(file.load(), None, mirrored=mirrored)
    found = [colour_at(image, up=up) for up in (0.03, -0.03, 0.062)]
    assert np.array(found) == pytest.approx(np.array([RED, BLUE, GREEN]), abs=0.02)


def test_see_through_materials_blend_in_their_queues_order(tmp_path):
    file = AvatarFile(tmp_path)
    for colour, alpha, queue in ((RED, 0.5, 0), (GREEN, 1, -1)):
        file.face(
            material=toon(colour, alpha, shadingShiftFactor=1, renderQueueOffsetNumber=queue)
            | {"alphaMode": "BLEND"}
        )
    (image,) = pictures(file.load(), None)
    assert colour_at(image) == pytest.approx((0.5, 0.5, 0), abs=0.01)

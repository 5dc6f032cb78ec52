"""The face's fusion, on meshes made straight from a known head."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pose_core.face import MIRRORED_SHAPES, SHAPES, Face
from pose_core.face_mesh import POINTS
from pose_core.landmarks import FaceSighting, Landmarks
from pose_core.person import BONES
from pose_core.rig import Rig
from pose_estimation.clips import fuse_clips
from pose_estimation.fit.camera_rays import crop_axes
from pose_estimation.fit.faces import view as face_view
from pose_estimation.fit.faces.quantiles import RunningQuantile
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings
from tests.support.sightings import KINEMATICS, ring, sighting, standing

RATE, OPEN, SHUT = 30, 0.3, 0.06
RIG = ring(2, span=0.8)
CAMERA = ring(3).cameras[1]
HEAD = BONES.index("head")


@pytest.fixture(autouse=True)
def exact_network(monkeypatch):
    monkeypatch.setattr(face_view, "PITCH_GAIN", 1)
    monkeypatch.setattr(face_view, "PITCH_BIAS", 0)


def face(camera, x, eyes=(OPEN, OPEN), confidence=0.9, track=0, **weights):
    """Three times as large as life, so that it counts as a close-up."""
    mesh = np.zeros((len(POINTS), 3))
    mesh[face_view._RIGID] = face_view._CANONICAL / 100
    for side, opening in enumerate(eyes):
        outer, inner = mesh[[face_view._OUTER_CORNERS[side], face_view._INNER_CORNERS[side]]]
        mesh[face_view._LOWER_LIDS[side]] = (outer + inner) / 2
        mesh[face_view._UPPER_LIDS[side]] = (outer + inner) / 2 + (
            0,
            0,
            opening * np.linalg.norm(outer - inner),
        )
    KINEMATICS.move(x)
    turned, middle = mesh @ KINEMATICS.orientations(np.array([HEAD]))[0].T, KINEMATICS.positions[HEAD]
    ray = (middle - camera.position) @ camera.rotation
    metric = turned @ camera.rotation @ crop_axes(ray / ray[2]).T
    return FaceSighting(
        track, camera.project(middle + 3 * turned), confidence, metric, Face.of(weights).shapes
    )


def seen_by(camera, frame, x, **changes):
    body = sighting(camera, x, np.random.default_rng(frame))
    return Landmarks(camera.name, frame / RATE, camera.size, (body,), faces=(face(camera, x, **changes),))


def by_itself(frame, x=None, **changes):
    faces = (face(CAMERA, standing() if x is None else x, track=None, **changes),)
    return Landmarks(CAMERA.name, frame / RATE, CAMERA.size, (), faces=faces)


def expressions(frames, smooth=False, **settings):
    """Of a face with no body, which needs no fit. Each frame is the keywords of `face`."""
    views = [by_itself(frame, **changes) for frame, changes in enumerate(frames)]
    fusion = Fusion(FusionSettings(rotate=0, **settings))
    return [poses.people[0].face for poses in fuse_clips(fusion, views, smooth)]


def curve(faces, shape):
    return np.array([each[shape] for each in faces])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.floats(0.1, 0.9))
def test_a_running_quantile_is_the_true_one_to_a_bin(values, share):
    running = RunningQuantile(1, share)
    for value in values:
        running.add(np.array([value]))
    low, high = (np.quantile(values, share + miss, method="inverted_cdf") for miss in (-1e-6, 1e-6))
    assert low - 0.0101 <= running.value[0] <= high + 0.0101


def test_mirroring_exchanges_each_pair_of_shapes_and_nothing_else():
    mirrored = dict(zip(SHAPES, (SHAPES[index] for index in MIRRORED_SHAPES), strict=True))
    assert (mirrored["mouthLeft"], mirrored["eyeLookInRight"]) == ("mouthRight", "eyeLookInLeft")
    assert all((name == other) != name.endswith(("Left", "Right")) for name, other in mirrored.items())


def test_narrow_eyes_and_low_brows_are_a_resting_face_and_a_blink_still_shuts_them():
    rest = {"eyes": (0.18, 0.18), "eyeBlinkLeft": 0.35, "eyeBlinkRight": 0.35, "browDownLeft": 0.3}
    faces = expressions([rest] * 20 + [rest | {"eyes": (SHUT, SHUT + 0.02)}] * 2 + [rest] * 10)
    assert faces[19].shapes.max() < 0.03
    assert min(faces[21]["eyeBlinkLeft"], faces[21]["eyeBlinkRight"]) > 0.98
    assert faces[-1].shapes.max() < 0.05


def test_a_smile_from_the_first_frame_or_a_long_frown_is_no_resting_face():
    faces = expressions(
        [{"mouthSmileLeft": 0.8}] * 100 + [{"mouthSmileLeft": 0.8, "browDownLeft": 0.3}] * 950
    )
    assert curve(faces, "mouthSmileLeft").min() > 0.75
    assert faces[-1]["browDownLeft"] > 0.28


@pytest.mark.parametrize(
    ("mirror", "side", "other"), [((), "Left", "Right"), ((CAMERA.name,), "Right", "Left")]
)
def test_a_wink_closes_one_eye_on_the_persons_own_side(mirror, side, other):
    """The other eye narrows too, as it does in life."""
    wink = {"eyes": (0.1, 0.24), "mouthSmileLeft": 0.7}
    last = expressions([{}] * 20 + [wink] * 8, mirror=mirror)[-1]
    assert last[f"eyeBlink{side}"] > 0.95 > 0.1 > last[f"eyeBlink{other}"]
    assert last[f"mouthSmile{side}"] > 0.6 > 0.01 > last[f"mouthSmile{other}"]


def test_speech_keeps_its_depth_and_a_still_face_loses_its_noise():
    random, jaw = np.random.default_rng(0), 0.5 * np.sin(np.pi * 4 * np.arange(60) / RATE) ** 2
    brow = 0.5 + random.normal(0, 0.02, 60)
    frames = [
        {"jawOpen": a, "browInnerUp": b, "eyes": random.normal(OPEN, 0.015, 2)}
        for a, b in zip(jaw, brow, strict=True)
    ]
    live, smooth = (expressions(frames, smooth)[20:50] for smooth in (False, True))
    assert np.ptp(curve(live, "jawOpen")) > 0.7 * np.ptp(jaw)
    assert np.diff(curve(live, "browInnerUp")).std() < 0.6 * np.diff(brow).std()
    assert curve(live, "eyeBlinkLeft").max() < 0.05
    lagging, in_step = (np.corrcoef(curve(each, "jawOpen"), jaw[20:50])[0, 1] for each in (live, smooth))
    assert 0.8 < lagging < 0.99 < in_step


def test_a_hidden_face_is_guessed_and_eases_to_rest_and_back():
    smile, hidden = {"mouthSmileLeft": 0.9}, {"confidence": 0.2, "jawOpen": 1.0}
    faces = expressions([smile] * 5 + [hidden] * 45 + [smile] * 15)
    assert [each.seen for each in faces] == [True] * 5 + [False] * 45 + [True] * 15
    smiles = curve(faces, "mouthSmileLeft")
    assert smiles[49] < 0.05 < 0.85 < smiles[-1]
    assert np.abs(np.diff(smiles[:50])).max() < 0.08
    assert not curve(faces, "jawOpen").any()


def test_the_best_view_takes_over_with_no_jump():
    fusion, faces = Fusion(FusionSettings(), RIG), []
    for frame, turn in enumerate(np.linspace(-0.5, 0.5, 30)):
        x = standing(neck_twist=turn)
        smiles = zip(RIG.cameras, (0.5, 0.9), strict=True)
        faces.append(
            fusion([seen_by(camera, frame, x, mouthSmileLeft=s) for camera, s in smiles]).people[0].face
        )
    smiles = curve(faces, "mouthSmileLeft")
    assert smiles[[0, -1]] == pytest.approx([0.4 / 0.9, 0.8 / 0.9], abs=0.06)
    assert np.abs(np.diff(smiles)).max() < 0.14
    assert all(each.seen for each in faces)


@pytest.mark.parametrize("smooth", [False, True])
def test_the_mesh_turns_the_head_where_the_body_does_not(smooth):
    x = standing(neck_twist=0.4, neck_flexion=0.2, neck_bend=-0.15)
    views = [replace(seen_by(CAMERA, frame, standing()), faces=(face(CAMERA, x),)) for frame in range(10)]
    *_, last = fuse_clips(Fusion(FusionSettings(), Rig((CAMERA,))), views, smooth)
    KINEMATICS.move(x)
    miss = KINEMATICS.orientations(np.array([HEAD]))[0].T @ last.people[0].world_from_bone[HEAD, :3, :3]
    assert np.degrees(Rotation.from_matrix(miss).magnitude()) < 2


def test_two_people_keep_their_own_faces_and_get_no_strangers():
    fusion, places = Fusion(FusionSettings(people=2), RIG), [standing(y=-0.6), standing(y=0.6)]
    for frame in range(6):
        views = []
        for camera in RIG.cameras:
            bodies = [sighting(camera, x, np.random.default_rng(frame), t) for t, x in enumerate(places)]
            faces = face(camera, places[1], track=1, jawOpen=0.7), face(camera, standing(y=1.5), track=None)
            views.append(Landmarks(camera.name, frame / RATE, camera.size, tuple(bodies), faces=faces))
        right, left = sorted(fusion(views).people, key=lambda pose: pose.position("hips")[1])
    assert (left.face.seen, right.face.seen) == (True, False)
    assert left.face["jawOpen"] > 0.6 > 0 == right.face["jawOpen"]


def test_a_face_with_no_body_turns_a_stand_ins_head_until_it_is_gone():
    fusion = Fusion(FusionSettings(first_person=7))
    poses = fusion([by_itself(0, standing(neck_twist=0.4))])
    (pose,) = poses.people
    assert poses.stand_ins == {7}
    assert pose.heading("head") == pytest.approx(0.4, abs=0.03)
    assert [bone for bone, seen in zip(pose.bones, pose.seen, strict=True) if seen] == ["neck", "head"]
    later = [fusion([Landmarks(CAMERA.name, stamp, CAMERA.size, ())]).people for stamp in (0.5, 1.5)]
    assert not later[0][0].face.seen
    assert not later[1]

"""The face's networks, on a few real frames."""

import csv
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

import pose_app
from pose_core.face import SHAPES
from pose_core.face_mesh import rows
from pose_core.frame import RgbPicture
from pose_core.landmarks import Landmarks
from pose_estimation.detection.face_detection import READABLE
from pose_estimation.detection.mediapipe.face import FaceDetector, FaceNetwork, ShapeNetwork
from pose_estimation.detection.region import Region
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings
from pose_estimation.tracking2d.faces.tracker import FaceTracker
from pose_estimation.tracking2d.rigid_flow import PART_BRIDGES, RigidFlow
from tests.support.clips import frames_of, write_clip

pytestmark = pytest.mark.usefixtures("face_models")


@pytest.fixture(scope="module")
def clip(shared):
    return lambda name, *span: list(islice(frames_of(shared / "data" / "everyday" / f"{name}.mp4"), *span))


def with_no_body(frames):
    def nobody(frame):
        return Landmarks(frame.camera, frame.stamp, frame.picture.size, ())

    return list(map(FaceTracker(nobody, FaceDetector(), FaceNetwork(), ShapeNetwork()), frames))


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_a_blink_reaches_the_csv_and_comes_back_from_a_bag(clip, tmp_path):
    video = write_clip(tmp_path / "blink.mp4", [f.picture.rgb() for f in clip("face/head_turns", 152, 178)])
    live = []
    pose_app.track(video, [tmp_path / "take.csv", tmp_path / "take.mcap"], face=True, on_poses=live.append)
    pose_app.play(tmp_path / "take.mcap", tmp_path / "again.csv")
    take, again = table(tmp_path / "take.csv"), table(tmp_path / "again.csv")
    for side in ("Left", "Right"):
        blink = [float(row[f"face_eyeBlink{side}"]) for row in take]
        assert max(blink[:10] + blink[-3:]) < 0.15 < 0.98 < max(blink)
        assert blink == pytest.approx([poses.people[0].face[f"eyeBlink{side}"] for poses in live], abs=1e-3)
    columns = [*(f"face_{shape}" for shape in SHAPES), "gaze_left_deg", "gaze_up_deg", "face_seen"]
    assert [[row[c] for c in columns] for row in take] == [[row[c] for c in columns] for row in again]
    assert {row["face_seen"] for row in take} == {"1"}


def test_a_face_that_fills_the_picture_needs_no_body(clip):
    close = np.array([[0.5, 0, 335], [0, 0.5, 70]])
    frames = [
        replace(f, picture=RgbPicture(f.picture.crop(close, (560, 560))))
        for f in clip("face/head_tilt", 28, 31)
    ]
    for view in with_no_body(frames):
        (face,) = view.faces
        assert (face.track, face.confidence > READABLE) == (None, True)
        assert face.shapes[SHAPES.index("mouthSmileLeft")] > 0.6
    assert not with_no_body([replace(frames[0], picture=RgbPicture(np.full((90, 160, 3), 128, np.uint8)))])[
        0
    ].faces


@pytest.mark.parametrize(
    ("name", "first", "hidden"), [("hand_over_face", 60, True), ("hand_on_chin", 130, False)]
)
def test_a_hand_hides_the_face_only_where_it_covers_the_features(clip, name, first, hidden):
    *_, view = map(make_landmarker(LandmarkSettings(face=True)), clip(f"desk/{name}", first, first + 6))
    (face,) = view.faces
    assert (face.track, face.confidence < READABLE) == (view.people[0].track, hidden)


def test_a_face_on_its_side_has_the_same_shapes(clip):
    (face,) = with_no_body(clip("face/head_turns", 1))[0].faces
    sideways = ShapeNetwork()(face.pixels @ [(0, 1), (-1, 0)])
    assert np.abs(sideways - face.shapes).max() < 0.1


def test_dark_glasses_hide_the_face(clip):
    (frame,) = clip("face/head_turns", 1)
    (bare,), pixels = with_no_body([frame])[0].faces, frame.picture.rgb().copy()
    for pupil in bare.pixels[rows(468, 473)].astype(int).tolist():
        cv2.ellipse(pixels, pupil, (19, 14), 0, 0, 360, (20, 20, 20), -1)
    (shaded,) = with_no_body([replace(frame, picture=RgbPicture(pixels))])[0].faces
    assert shaded.confidence < READABLE < bare.confidence


def test_flow_carries_a_part_only_briefly_and_while_it_keeps_its_shape(clip):
    (frame,) = clip("face/head_tilt", 1)
    points = with_no_body([frame])[0].faces[0].pixels
    flow, pixels = (
        RigidFlow(frame, Region(points.mean(0), np.array([0, -130.0])), points),
        frame.picture.rgb(),
    )
    shifted, torn = np.roll(pixels, (3, 6), (0, 1)), pixels.copy()
    torn[200:] = np.roll(pixels[200:], 16, 1)

    def carried(image, stamp):
        return flow.carry(replace(frame, stamp=stamp, picture=RgbPicture(image)), PART_BRIDGES)

    assert np.abs(carried(shifted, 0.033) - points - (6, 3)).mean() < 0.7
    assert carried(shifted, 0.1) is None
    assert carried(torn, 0.033) is None

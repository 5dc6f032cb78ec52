"""What a recording holds, checked against its own pixels."""

import json
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from hand_studio.drawing.look import BACKGROUNDS
from hand_studio.improvisation import Improvisation
from hand_studio.recording.recorder import record
from hand_studio.recording.replay import Replay
from hand_studio.settings import HandSettings, RecordSettings
from hand_studio.skin import skin_of
from hand_studio.space import rest_pose
from pose_core.errors import PoseError
from pose_core.rig import read_rig
from tests.support.command import read_video
from tests.support.hand_recordings import project, read_ang, read_mat, whole_frames

MOTION = Improvisation(HandSettings("left", 1.1, coupling=False), 4)
PICTURES = [(camera, frame) for frame in range(3) for camera in range(9)]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    base = tmp_path_factory.mktemp("recording") / "take.1"
    record(base, MOTION, RecordSettings(fps=2, masks=True, depth=True), frames=3)
    return base


def image(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


def small(base="out/a", motion=MOTION, frames=2, **settings):
    record(base, motion, RecordSettings(**{"cameras": "1", "size": "65x49"} | settings), frames)


def wrong_pixels(stem, vertices, shift=(0, 0)):
    """Where the picture and the mask differ from the outline that OpenCV draws at eight times their size."""
    corners = (project(read_mat(f"{stem}.mat")["projection"], vertices) + shift + 0.5) * 8 - 0.5
    fine = np.zeros((240 * 8, 320 * 8), np.uint8)
    for triangle in (corners * 16).round().astype(np.int32)[skin_of("left").mesh.triangles]:
        cv2.fillConvexPoly(fine, triangle, 255, shift=4)
    cover = cv2.resize(fine, (320, 240), interpolation=cv2.INTER_AREA)
    drawn = np.any(image(f"{stem}.png")[..., ::-1] != BACKGROUNDS["dark"], axis=2)
    layers = drawn, image(f"{stem}.mask.png") > 0
    return sum(np.sum(~layer[cover == 255]) + np.sum(layer[cover == 0]) for layer in layers)


@pytest.mark.parametrize("shift", [(0.5, 0), (-0.5, 0), (0, 0.5), (0, -0.5)])
def test_the_check_against_the_pixels_would_see_half_a_pixel(base, renderer, shift):
    vertices = renderer.show(MOTION.pose_at(0)).vertices
    assert sum(wrong_pixels(f"{base}.{camera:03}.000000", vertices, shift) for camera in (0, 3, 8)) > 5


@pytest.mark.parametrize(("camera", "frame"), PICTURES)
def test_the_matrices_project_the_recorded_hand_onto_its_pixels(base, renderer, camera, frame):
    stem = f"{base}.{camera:03}.{frame:06}"
    mat, mask = read_mat(f"{stem}.mat"), image(f"{stem}.mask.png")
    posed = renderer.show(Replay(base).pose_at(frame / 2))
    assert np.allclose(mat["joints_world"], posed.keypoints, atol=1e-5)
    assert np.allclose(mat["projection"], mat["intrinsics"] @ mat["camera_from_world"][:3])
    assert wrong_pixels(stem, posed.vertices) == 0

    # Each joint's pixel shows skin, no further away than the joint.
    columns, rows = project(mat["projection"], mat["joints_world"]).round().astype(int).T
    depths = mat["joints_world"] @ mat["camera_from_world"][2, :3] + mat["camera_from_world"][2, 3]
    gaps = depths - image(f"{stem}.depth.png")[rows, columns] / 1e4
    assert mask[rows, columns].all()
    assert 0 < gaps.min() < 0.008
    hand = np.argwhere(mask > 1)[:, ::-1]
    assert np.abs(mat["box_pixels"][0, 1] - hand[:, 1].min()) < 1.5


def test_coco_agrees_with_matrices_and_masks(base):
    coco = json.loads(Path(f"{base}.coco.json").read_text())
    assert [(each["camera"], each["frame"]) for each in coco["images"]] == PICTURES
    agree = []
    for entry, annotation in zip(coco["images"], coco["annotations"], strict=True):
        path = base.with_name(entry["file_name"])
        mat, keypoints = read_mat(path.with_suffix(".mat")), np.reshape(annotation["keypoints"], (21, 3))
        assert np.allclose(
            keypoints[:, :2], project(mat["projection"], annotation["keypoints_world"]), atol=0.01
        )
        columns, rows, flags = keypoints[4::4].round().astype(int).T
        agree += list(
            (image(path.with_suffix(".mask.png"))[rows, columns] == (5, 8, 11, 14, 17)) == (flags == 2)
        )
    assert np.mean(agree) > 0.95


def test_movies_and_rig_fit_the_pictures(base):
    times, pictures = read_video(f"{base}.003.mp4")
    assert times.tolist() == [0, 0.5, 1]
    assert np.abs(pictures[2] - image(f"{base}.003.000002.png")[..., ::-1].astype(int)).mean() < 3
    rig, mat = read_rig(Path(f"{base}.rig.toml")), read_mat(f"{base}.003.000002.mat")
    joints = mat["joints_world"]
    assert len(rig.cameras) == 8
    assert np.allclose(
        rig.camera("take.1.003", (320, 240)).project(joints), project(mat["projection"], joints)
    )


def test_only_camera_8_moves(base):
    def moved(camera):
        first, last = (
            read_mat(f"{base}.{camera:03}.{frame:06}.mat")["camera_from_world"] for frame in (0, 2)
        )
        return np.degrees(np.arccos(min(first[0, :3] @ last[0, :3], 1)))

    assert [moved(0), moved(8)] == pytest.approx([0, 30], abs=0.01)


def test_the_seed_alone_decides():
    looks = {"skin": "random", "lighting": "random", "background": "random", "movies": False}
    for folder, seed in (("a", 1), ("b", 1), ("c", 2)):
        small(f"{folder}/x", Improvisation(HandSettings(), seed), seed=seed, **looks)
    a, b, c = ({path.name: path.read_bytes() for path in Path(folder).iterdir()} for folder in "abc")
    assert a == b
    assert all(a[name] != c[name] for name in a if "rig" not in name)


def test_sgi_holds_the_same_pixels_as_png():
    small("out/a")
    small("out/b", format="rgb")
    frame = av.CodecContext.create("sgi", "r").decode(av.Packet(Path("out/b.001.000001.rgb").read_bytes()))[0]
    assert np.array_equal(frame.to_ndarray(format="bgr24"), image("out/a.001.000001.png"))


def test_from_rest_joins_the_motion_after_half_a_second():
    small(fps=2, from_rest=True)
    for frame, pose in enumerate((rest_pose(MOTION.hand), MOTION.pose_at(0))):
        assert np.allclose(
            np.radians(list(read_ang(f"out/a.001.{frame:06}.ang").values())[3:]), pose.values[3:]
        )


def test_only_the_same_recording_is_replaced_and_only_when_asked():
    small(frames=3, cameras="0,1")
    with pytest.raises(PoseError, match=r"exists.*--overwrite"):
        small(cameras="5")
    others = [Path("out", name) for name in ("a.toml", "a.b.001.000000.png", "ab.001.mp4")]
    for path in others:
        path.touch()
    small(overwrite=True)
    for path in others:
        path.unlink()
    assert whole_frames("out/a", [1]) == 2

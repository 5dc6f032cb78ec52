"""The viewer's videos, read back."""

import os
import subprocess
import sys
from dataclasses import replace

import av
import numpy as np
import pytest

from avatar_viz.display.thumbnail import LEFT
from avatar_viz.settings import ViewerSettings
from avatar_viz.viewer import AMBER, Viewer
from pose_core.errors import PoseError
from pose_core.frame import Frame, RgbPicture
from pose_core.io.output_files import OutputFile
from pose_core.landmarks import JOINTS, Landmarks, Sighting
from pose_core.pose import Poses

SMALL = ViewerSettings(resolution=270)
RECORD = """
from avatar_retarget.avatar import load_avatar
from avatar_viz.settings import ViewerSettings
from avatar_viz.viewer import Viewer
with Viewer(load_avatar(), ViewerSettings(resolution=180)) as viewer:
    viewer.draw(0)
"""


def read(path):
    with av.open(path) as container:
        assert container.streams.video[0].codec.name == "h264"
        return [(frame.time, frame.to_ndarray(format="rgb24").astype(int)) for frame in container.decode()]


def record(avatar, path, takes, settings=SMALL, views=()):
    with Viewer(avatar, settings, path) as viewer:
        for view in views:
            viewer.show_view(*view)
        for poses in takes:
            viewer.show_poses(poses)
            assert viewer.draw(poses.stamp)
    return read(path)


def near(picture, colour, tolerance=30):
    return np.abs(picture - colour).max(-1) < tolerance


def skin(picture):
    return picture[..., 0] > picture[..., 2] + 30


def shirt(picture):
    return picture[..., 1] > picture[..., 0] + 60


def test_frames_keep_their_true_times_and_go_on_when_the_clock_is_set(avatar, tmp_path):
    stamps = 1.8e9 + np.array([0, 0.04, 0.05, 0.05, 1.25, 1.3, 0, 0.02, 1e6])
    frames = record(avatar, tmp_path / "a.mp4", [Poses(stamp, (avatar.rest,)) for stamp in stamps])
    assert [time for time, _ in frames] == pytest.approx(
        [0, 0.04, 0.05, 1.25, 1.3, 1.35, 1.37, 1.39], abs=1e-4
    )
    assert frames[0][1].shape == (270, 480, 3)


@pytest.mark.parametrize("mirror", [False, True])
def test_a_raised_right_hand_is_on_the_left_unless_mirrored(avatar, demo, tmp_path, mirror):
    takes = [Poses(0, (demo.pose_at(demo.marks["raised_hand"]),))]
    ((_, picture),) = record(avatar, tmp_path / "a.mp4", takes, replace(SMALL, mirror_view=mirror))
    hand = np.argwhere(skin(picture[:45]))[:, 1]
    assert len(hand) > 30 and np.all((hand > 240) == mirror)
    assert shirt(picture).sum() > 1200


def test_a_lost_person_is_held_under_a_notice(avatar, tmp_path):
    takes = [Poses(0, (avatar.rest,)), Poses(0.1, ()), Poses(0.2, (avatar.rest,))]
    pictures = [picture for _, picture in record(avatar, tmp_path / "a.mp4", takes)]
    assert [near(p[:40], 255 * np.array(AMBER[:3])).sum() > 300 for p in pictures] == [False, True, False]
    assert shirt(pictures[1]).sum() == pytest.approx(shirt(pictures[0]).sum(), rel=0.05)


def test_everybody_gets_a_figure(avatar, demo, tmp_path):
    pose = demo.pose_at(0)
    shift = np.zeros_like(pose.translations)
    shift[0, 1] = 1
    people = tuple(replace(pose, person=i, translations=pose.translations + i * shift) for i in range(3))
    ((_, picture),) = record(avatar, tmp_path / "a.mp4", [Poses(0, people)])
    assert np.count_nonzero(np.diff(shirt(picture).sum(0) > 5)) == 6


@pytest.mark.parametrize(("count", "size"), [(1, (320, 180)), (2, (90, 160)), (16, (320, 240))])
def test_each_camera_shows_upright_with_its_landmarks(avatar, tmp_path, count, size):
    pixels = np.zeros((size[1], size[0], 3), np.uint8)
    pixels[: size[1] // 2, :, 0], pixels[size[1] // 2 :, :, 2] = 255, 255
    places, confidence = np.zeros((33, 2)), np.zeros(33)
    arm = [JOINTS.index("left_shoulder"), JOINTS.index("left_elbow")]
    places[arm], confidence[arm] = ((100, 250), (900, 250)), 1
    sighting = Sighting(0, places, confidence, np.zeros((33, 3)))
    views = [
        (Frame(str(name), 0, RgbPicture(pixels)), Landmarks(str(name), 0, (1000, 1000), (sighting,)))
        for name in range(count)
    ]
    ((_, picture),) = record(
        avatar, tmp_path / "a.mp4", [Poses(0, ())], ViewerSettings(show_cameras=True), views
    )
    red, blue = (np.argwhere(near(picture, colour)) for colour in ((255, 0, 0), (0, 0, 255)))
    assert len(red) > 15_000 and red[:, 1].min() > 0.6 * 1280
    assert red[:, 0].min() < blue[:, 0].min()
    wall = picture[: blue[:, 0].min(), red[:, 1].min() :]
    line = np.argwhere(near(wall, LEFT, 80) & (wall[..., 2] < 120))
    assert np.median(line[:, 0]) == pytest.approx((red[:, 0].min() + blue[:, 0].min()) / 2, abs=3)


def test_a_failure_leaves_the_old_file(avatar, tmp_path):
    path = tmp_path / "a.mp4"
    with OutputFile(path).writing() as draft:
        draft.write_bytes(b"precious")
    with pytest.raises(KeyboardInterrupt), Viewer(avatar, SMALL, path) as viewer:
        viewer.draw(0)
        raise KeyboardInterrupt
    with pytest.raises(PoseError, match="Nothing was drawn"):
        Viewer(avatar, SMALL, path).close()
    with pytest.raises(PoseError, match="Cannot write"):
        Viewer(avatar, SMALL, tmp_path / "missing" / "a.mp4")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a.mp4", b"precious")]


def run_without_display(folder, script=RECORD, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"} | variables
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)


def test_with_no_display_it_records_quietly_under_a_free_name(tmp_path):
    (tmp_path / "pose.mp4").write_bytes(b"precious")
    result = run_without_display(tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert len(read(tmp_path / "pose-2.mp4")) == 1
    assert (tmp_path / "pose.mp4").read_bytes() == b"precious"


def test_with_no_opengl_it_names_the_packages(tmp_path):
    result = run_without_display(tmp_path, __EGL_VENDOR_LIBRARY_DIRS=str(tmp_path))
    assert "PoseError" in result.stderr and "apt install libegl1" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_a_message_and_leaves_nothing(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
    result = run_without_display(tmp_path, limit + RECORD, MESA_SHADER_CACHE_DISABLE="true")
    assert "PoseError: Cannot write pose.mp4" in result.stderr.splitlines()[-1]
    assert not list(tmp_path.iterdir())

import tomllib
from dataclasses import replace

import cv2
import numpy as np
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from pose_core.cameras.camera import Camera, look_at
from pose_core.cameras.names import pair_names
from pose_core.cameras.rig_table import write_camera
from pose_core.cameras.up_direction import moved
from pose_core.errors import PoseError
from pose_core.rig import Rig, read_rig, write_rig

POINTS = np.random.default_rng(0).uniform((-0.6, -0.6, 0.2), (0.6, 0.6, 1.7), (20, 3))


def camera(name, position):
    matrix = np.array([[900.0, 0, 630], [0, 905, 370], [0, 0, 1]])
    distortions = np.array([-0.1, 0.03, 0.002, -0.004, 0.0])
    return Camera(name, (1280, 720), matrix, distortions, look_at(position, (0, 0, 0.9)))


CAMERAS = (camera("left", (3, -1, 1.5)), camera("right", (1, 3, 1.2)))


def foreign(tmp_path, cameras=CAMERAS, metadata=None, **changes):
    """A rig file as other tools write it, with changes to its last camera; None removes a key."""
    tables = {f"cam_{i}": write_camera(c) for i, c in enumerate(cameras)}
    last = f"cam_{len(cameras) - 1}"
    tables[last] = {key: value for key, value in (tables[last] | changes).items() if value is not None}
    path = tmp_path / "foreign.toml"
    path.write_text(tomli_w.dumps(tables | {"metadata": metadata or {}}))
    return path


def turn(vector):
    matrix = np.eye(4)
    matrix[:3, :3] = cv2.Rodrigues(np.array(vector, float))[0]
    return matrix


@given(
    st.tuples(*[st.floats(-3, 3)] * 3),
    st.floats(-1, 1),
    st.text("abc 1é,[]\"'\\", min_size=1).map(lambda text: f"x{text}x"),
)
def test_a_rig_survives_its_file(tmp_path_factory, rotation, delay, name):
    cameras = moved([replace(CAMERAS[0], name=name, delay=delay), CAMERAS[1]], turn(rotation))
    path = tmp_path_factory.mktemp("rig") / "rig.toml"
    write_rig(Rig(cameras, {7: POINTS[:4]}, has_floor=False, mirrored=("right",)), path)
    rig = read_rig(path)
    assert (rig.names, rig.has_floor, rig.mirrored) == ((name, "right"), False, ("right",))
    assert rig.cameras[0].delay == delay
    assert np.allclose(rig.tags[7], POINTS[:4], atol=1e-6)
    assert np.allclose(rig.cameras[0].world_from_camera, cameras[0].world_from_camera, atol=1e-4)


def test_other_tools_find_only_cameras_and_metadata_in_order(tmp_path):
    cameras = tuple(camera(f"c{i}", (3, i, 1)) for i in range(12))
    write_rig(Rig(cameras, {0: POINTS[:4]}), tmp_path / "rig.toml")
    document = tomllib.loads((tmp_path / "rig.toml").read_text())
    assert [document[key]["name"] for key in sorted(document) if key != "metadata"] == [
        c.name for c in cameras
    ]


def test_every_earlier_file_is_kept(tmp_path):
    path = tmp_path / "rig.toml"
    path.write_text("the first")
    assert write_rig(Rig(CAMERAS), path).read_text() == "the first"
    assert write_rig(Rig(CAMERAS), path) is None
    assert read_rig(write_rig(Rig(CAMERAS[:1]), path)).names == ("left", "right")
    assert sorted(p.name for p in tmp_path.iterdir()) == ["rig.1.toml", "rig.2.toml", "rig.toml"]


@pytest.mark.parametrize(
    "changes",
    [
        {"matrix": None},
        {"matrix": [[900, 0, 0], [0, 900, 0], [640, 360, 1]]},
        {"size": [1280.5, 720]},
        {"distortions": [0.1]},
        {"rotation": [[1, 0, 0], [0, 1, 0], [0, 0, -1]]},
        {"translation": [0, float("nan"), 1]},
        {"translation": "null"},
        {"rotation": [90, 0, 45]},
        {"delay": 120},
        {"delay": True},
        {"fisheye": "no"},
        {"Mirored": True},
    ],
)
def test_a_bad_value_is_refused_by_camera_and_key(tmp_path, changes):
    with pytest.raises(PoseError, match=f"camera right: {next(iter(changes))} is"):
        read_rig(foreign(tmp_path, **changes))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no camera"),
        (b"[cam_0", "not valid TOML"),
        (b"\xff\xfe", "UTF-8"),
        (b"#" * 1_000_001, "over 1 MB"),
        (b"[metadata]\npose_format = 2", "newer POSE"),
        (b"".join(b"[cam_%d]\n" % i for i in range(33)), "at most 32"),
        (b"[cam_0]\nname='a'\n[cam_1]\nname='a'", "two cameras named a"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused(tmp_path, content, message):
    (tmp_path / "rig.toml").write_bytes(content)
    with pytest.raises(PoseError, match=message):
        read_rig(tmp_path / "rig.toml")


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [
        ("", "mirrored = true", "metadata: mirrored is True; it must be among the lines of its own camera"),
        ("delay = 0.1", "", "delay is 0.1; it must be among"),
        ('units = "mm"', "", "units is 'mm'; it must be given once"),
    ],
)
def test_a_line_added_in_the_wrong_place_is_not_lost(tmp_path, first, last, message):
    write_rig(Rig(CAMERAS), path := tmp_path / "rig.toml")
    path.write_text(f"{first}\n{path.read_text()}{last}")
    with pytest.raises(PoseError, match=message):
        read_rig(path)


def test_what_is_said_of_the_world_counts_wherever_it_stands(tmp_path):
    write_rig(Rig(CAMERAS), path := tmp_path / "rig.toml")
    cameras = path.read_text().partition("[metadata]")[0]
    path.write_text(f'has_floor = false\n{cameras}units = "cm"')
    rig = read_rig(path)
    assert np.linalg.norm(rig.cameras[0].position) == pytest.approx(np.linalg.norm(CAMERAS[0].position) / 100)
    path.write_text(f"has_floor = false\n{cameras}")
    assert not read_rig(path).has_floor
    for misspelt, meant in (('[metadata]\nunit = "cm"', "units"), ('[Metadata]\nunits = "cm"', "metadata")):
        path.write_text(cameras + misspelt)
        with pytest.raises(PoseError, match=f"Write {meant}"):
            read_rig(path)


def test_millimetres_are_recognised_and_doubtful_units_are_asked_for(tmp_path):
    def scaled(factor):
        return [replace(c, world_from_camera=look_at(c.position * factor, (0, 0, 0))) for c in CAMERAS]

    assert np.allclose(read_rig(foreign(tmp_path, scaled(1000))).cameras[0].position, (3, -1, 1.5))
    with pytest.raises(PoseError, match="units = "):
        read_rig(foreign(tmp_path, scaled(100)))
    assert np.allclose(read_rig(foreign(tmp_path, scaled(100), {"units": "cm"})).cameras[1].position[2], 1.2)


@pytest.mark.parametrize("rotation", [(-np.pi / 2, 0, 0), (np.pi, 0, 0)], ids=["Y up", "Z down"])
def test_a_floor_with_another_axis_up_is_turned_exactly(tmp_path, rotation):
    rig = read_rig(foreign(tmp_path, moved(CAMERAS, turn(rotation))))
    assert rig.has_floor
    assert np.allclose(rig.cameras[1].world_from_camera, CAMERAS[1].world_from_camera, atol=1e-6)


def test_a_world_fixed_to_the_first_camera_is_stood_upright(tmp_path):
    rig = read_rig(foreign(tmp_path, moved(CAMERAS, np.linalg.inv(CAMERAS[0].world_from_camera))))
    assert not rig.has_floor
    assert rig.cameras[0].rotation[2] @ CAMERAS[0].rotation[2] > np.cos(np.radians(2))


def test_a_fisheye_projects_as_opencv_says(tmp_path):
    terms, matrix = (
        np.array([0.05, -0.02, 0.01, -0.002]),
        np.array([[560.0, 0, 640], [0, 560, 360], [0, 0, 1]]),
    )
    path = foreign(tmp_path, fisheye=True, distortions=terms.tolist(), matrix=matrix.tolist())
    lens = replace(read_rig(path).cameras[1], world_from_camera=np.eye(4))
    rays = np.column_stack([np.linspace(0, 2, 30), np.linspace(0, 1, 30), np.ones(30)])
    expected = cv2.fisheye.projectPoints(rays[None], np.zeros(3), np.zeros(3), matrix, terms)[0]
    assert np.abs(lens.project(rays) - expected.reshape(-1, 2)).max() < 0.1


@pytest.mark.parametrize(
    ("videos", "cameras", "expected"),
    [
        ("cam02 cam04", "cam_01 cam_02 cam_03 cam_04", "cam_02 cam_04"),
        ("vid-camB vid-camA", "A B C", "B A"),
        ("cam01", "int_cam01_img int_cam02_img", "int_cam01_img"),
        ("port_1 port_0", "cam_0 cam_1", "cam_1 cam_0"),
        ("cam01 cam02", "cam_0 cam_1 cam_2", ""),
        ("cam1 cam10", "cam_1 cam_2", "cam_1"),
        ("walk_cam1 run_cam1", "cam1 cam2", ""),
        ("cafe\u0301", "caf\xe9 hall", "caf\xe9"),
        ("far_left", "left right", ""),
    ],
)
def test_names_are_paired_only_without_doubt(videos, cameras, expected):
    pairs = pair_names(videos.split(), cameras.split())
    assert [pairs[video] for video in videos.split() if video in pairs] == expected.split()


def test_a_missing_camera_and_another_shape_are_refused_by_name():
    with pytest.raises(PoseError, match=r"clearly back; it has left, right"):
        Rig(CAMERAS).paired(["left", "back"])
    with pytest.raises(PoseError, match=r"left was calibrated at 1280x720.*640x480.*cropped"):
        Rig(CAMERAS).camera("left", (640, 480))
    with pytest.raises(PoseError, match=r"720x1280.*turned"):
        Rig(CAMERAS).camera("left", (720, 1280))
    with pytest.raises(PoseError, match="640x360"):
        Rig((replace(CAMERAS[0], size=(640, 360)),)).camera("left", (1280, 720))


def test_another_resolution_sees_the_same_points():
    half = Rig(CAMERAS).camera("left", (640, 360))
    assert np.allclose(half.project(POINTS), (CAMERAS[0].project(POINTS) + 0.5) / 2 - 0.5)


@pytest.mark.parametrize("roll", [np.pi / 2, -np.pi / 2])
def test_a_camera_calibrated_on_its_side_fits_upright_pictures(tmp_path, roll):
    lying = [replace(c, world_from_camera=c.world_from_camera @ turn((0, 0, roll))) for c in CAMERAS]
    x, y = lying[0].project(POINTS).T
    expected = (719 - y, x) if roll > 0 else (y, 1279 - x)
    upright = read_rig(foreign(tmp_path, lying)).camera("left", (720, 1280))
    assert np.allclose(upright.project(POINTS), np.transpose(expected))


def test_pose2sims_own_file_fits_its_videos(shared):
    folder = shared / "data/pose2sim-single"
    theirs = read_rig(folder / "calibration/Calib_qualisys.toml")
    assert theirs.has_floor
    for clean in read_rig(folder / "rig.toml").cameras:
        fitted = theirs.camera(clean.name, clean.size)
        assert np.allclose(fitted.matrix, clean.matrix)
        assert np.allclose(fitted.world_from_camera, clean.world_from_camera, atol=1e-6)


def test_caliscopes_own_file_is_read_as_it_is(shared):
    theirs = read_rig(shared / "data/caliscope/camera_array.toml")
    assert theirs.names == ("cam_0", "cam_1", "cam_2", "cam_3")
    assert not theirs.has_floor
    origin = np.linalg.inv(theirs.cameras[0].world_from_camera)[:3, 3]
    assert np.allclose(origin, (0.12300856, -0.20907747, 0.66794905))

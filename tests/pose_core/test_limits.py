"""What is past a limit of docs/limits.md is refused by its stated size, in that page's words."""

import os
from pathlib import Path

import pytest
from PIL import Image
from rosbags.rosbag2 import CompressionMode

from avatar_retarget.avatar import load_avatar
from avatar_retarget.motion_files.bvh_reader import read_bvh
from hand_studio.animation_file import read_animation
from pose_app.inputs import opened
from pose_capture.calibration.photos import calibrate_lenses
from pose_capture.calibration.targets.board import PRINTED, read_board
from pose_capture.settings import SourceSettings
from pose_core.cameras.lens_file import read_lenses
from pose_core.errors import PoseError
from pose_core.rig import read_rig
from pose_estimation.detection.heatmap.model import HeatmapModel
from pose_estimation.detection.mediapipe.models import load_pose_model
from pose_estimation.settings import FusionSettings
from pose_ros.bags import storage
from pose_ros.bags.takes import read_poses
from robot_teleop.description.maps import read_map
from robot_teleop.description.urdf import parse_urdf, read_urdf
from tests.support.avatar.avatar_files import write_gltf
from tests.support.bags import dance, write_bag
from tests.support.markers import marker_network

PAGE = (Path(__file__).parents[2] / "docs/limits.md").read_text()


def stated(what, limit):
    return any(what in row and limit in row.split("|")[2] for row in PAGE.splitlines() if row.startswith("|"))


def photos(path):
    calibrate_lenses([path.parent], PRINTED)


@pytest.mark.parametrize(
    ("what", "limit", "name", "read"),
    [
        ("rig, ", "1 MB", "a.toml", read_rig),
        ("board or", "1 MB", "a.toml", lambda path: read_board(str(path))),
        ("camera_info", "1 MB", "a.yaml", read_lenses),
        ("photos", "250 MB", "a.tif", photos),
        ("robot map", "100 kB", "a.yaml", lambda path: read_map(str(path))),
        ("bone map", "100 kB", "a.bones.yaml", lambda path: load_avatar(write_gltf(path.parent / "a.gltf"))),
        ("URDF", "10 MB", "a.urdf", read_urdf),
        ("avatar", "256 MB", "a.glb", load_avatar),
        ("BVH to read", "300 MB", "a.bvh", read_bvh),
        ("animation", "1 MB", "a.toml", read_animation),
        ("tflite", "200 MB", "a.tflite", lambda path: load_pose_model(str(path))),
        ("heatmap", "2 GB", "a.onnx", HeatmapModel),
    ],
)
def test_a_file_one_byte_too_large(tmp_path, what, limit, name, read):
    number, unit = limit.split()
    size = int(number) * {"kB": 10**3, "MB": 10**6, "GB": 10**9}[unit]
    with (tmp_path / name).open("wb") as file:
        file.truncate(size + 1)
    assert stated(what, limit)
    with pytest.raises(PoseError, match=f"over {limit}|the {size:,} bytes"):
        read(tmp_path / name)


def test_too_many_cameras_people_links_and_photos(tmp_path):
    assert (
        stated("cameras", "32")
        and stated("people", "8")
        and stated("URDF", "300")
        and stated("photos", "500")
    )
    with pytest.raises(PoseError, match="1 to 32"), opened([f"{n}.mp4" for n in range(33)], SourceSettings()):
        pass
    with pytest.raises(PoseError, match="1 to 8"):
        FusionSettings(people=9)
    with pytest.raises(PoseError, match="2 to 300 links"):
        parse_urdf("<robot>" + "".join(f'<link name="{n}"/>' for n in range(301)) + "</robot>")
    for number in range(501):
        (tmp_path / f"{number}.jpg").touch()
    with pytest.raises(PoseError, match="at most 500"):
        photos(tmp_path / "0.jpg")


def test_a_heatmap_model_with_too_large_an_input(tmp_path):
    marker_network(tmp_path / "a.onnx", (768, 1028))
    assert stated("heatmap", "1024 pixels")
    with pytest.raises(PoseError, match="up to 1024 pixels"):
        HeatmapModel(tmp_path / "a.onnx")


def test_a_photo_is_refused_by_its_header(tmp_path):
    Image.new("1", (6001, 6000)).save(tmp_path / "a.png")
    os.truncate(tmp_path / "a.png", 100)
    assert stated("picture", "36 megapixels")
    with pytest.raises(PoseError, match=r"6001x6000.*36 megapixels"):
        photos(tmp_path / "a.png")


@pytest.mark.parametrize("kind", ["mcap", "cut off", "sqlite3", "packed messages"])
def test_a_bag_with_too_large_a_message(tmp_path, monkeypatch, kind):
    assert stated("bag", f"{storage.MAX_RECORD // 10**6} MB")
    packing = CompressionMode.MESSAGE if kind == "packed messages" else None
    bag = write_bag(tmp_path / "a", dance(0.3), "mcap" if kind in ("mcap", "cut off") else "sqlite3", packing)
    if kind == "cut off":
        (bag / "a.mcap").write_bytes((bag / "a.mcap").read_bytes()[:-20])
    assert len(list(read_poses(bag))) == 3
    monkeypatch.setattr(storage, "MAX_RECORD", 2000)
    with pytest.raises(PoseError, match="a message or chunk in it is over"):
        list(read_poses(bag))

"""An avatar reads nothing outside its folder, keeps to the limits, and says what is wrong with it."""

import json
import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avatar_retarget.avatar import DEFAULT_AVATAR, load_avatar
from avatar_retarget.loading.meshopt import unpack
from pose_core.errors import PoseError
from tests.support.avatar.avatar_files import edited, textured, write_gltf


@pytest.mark.parametrize("kind", ["buffers", "images"])
@pytest.mark.parametrize(
    "uri",
    [
        "../outside.bin",
        "..\\outside.bin",
        "%2e%2e%2Foutside.bin",
        "maps/../../outside.bin",
        "{outside}",
        "/{outside}",
        "file://{outside}",
        "https://example.invalid/a.bin",
        "link.bin",
        "up/outside.bin",
        "notes.txt",
        "a%00.bin",
    ],
)
def test_nothing_but_buffers_and_pictures_in_its_own_folder_is_read(tmp_path, monkeypatch, kind, uri):
    folder, outside = tmp_path / "folder", tmp_path / "outside.bin"
    (folder / "maps").mkdir(parents=True)
    for file in (outside, folder / "notes.txt"):
        file.write_bytes(bytes(1000))
    (folder / "link.bin").symlink_to(outside)
    (folder / "up").symlink_to(tmp_path)
    path = write_gltf(folder / "a.gltf", **{kind: [{"uri": uri.format(outside=outside)}]})
    read, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda file: read.append(file) or read_bytes(file))
    with pytest.raises(PoseError, match="not in its folder"):
        load_avatar(path)
    assert read == [path]


def test_a_bone_map_may_not_lead_out_of_the_folder(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "private.yaml").write_text("secret: word")
    (tmp_path / "folder" / "a.bones.yaml").symlink_to(tmp_path / "private.yaml")
    with pytest.raises(PoseError, match="no file in the avatar's folder"):
        load_avatar(write_gltf(tmp_path / "folder" / "a.gltf"))


MATRICES = {"type": "MAT4", "componentType": 5126}
PACKED = {"EXT_meshopt_compression": {"count": 10**9, "byteStride": 4}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"nodes": [{"name": "hips"}]}, "found no spine, head, leftUpperArm"),
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "KHR_draco_mesh_compression.*Blender"),
        ({"extensionsRequired": ["KHR_texture_basisu"]}, "KHR_texture_basisu.*ktxdecompress"),
        ({"meshes": [{"primitives": []}]}, "no triangles"),
        ({"nodes": [{"children": [1]}, {"children": [0]}]}, "ring"),
        ({"nodes": [{}] * 5001}, "5,000 nodes"),
        ({"nodes": [{"children": [n + 1]} for n in range(200)] + [{}]}, "128 levels of nodes"),
        ({"extras": json.loads("[" * 70 + "]" * 70)}, "64 levels of JSON"),
        ({"accessors": [MATRICES | {"count": 10**10}] * 4}, "numbers"),
        ({"accessors": [MATRICES | {"count": 9, "bufferView": 0}] * 4}, "outside its buffer"),
        ({"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}] * 2001}]}, "2,000 mesh parts"),
        ({"bufferViews": [{"extensions": PACKED}]}, "unpacked bytes"),
        (textured(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 30000, 30000)), "up to 8192 pixels"),
        (textured(b"BM" + bytes(100)), "no PNG, JPEG or WebP"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, changes, message):
    with pytest.raises(PoseError, match=message):
        load_avatar(write_gltf(tmp_path / "a.gltf", **changes))


@pytest.mark.parametrize("kept", [None, 0, 10, 500, 500_000])
def test_a_missing_or_truncated_file_is_named(tmp_path, kept):
    path = tmp_path / "cut.glb"
    if kept is not None:
        path.write_bytes(DEFAULT_AVATAR.read_bytes()[:kept])
    with pytest.raises(PoseError, match=r"cut\.glb"):
        load_avatar(path)


@given(st.randoms(use_true_random=True), st.sampled_from([None, -1, 0, 10**30, 1e308, np.nan, "x", [], {}]))
def test_any_one_wrong_value_gives_a_sound_avatar_or_a_message(tmp_path_factory, random, value):
    def spoil(holder):
        key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.9:
            spoil(holder[key])
        else:
            holder[key] = value

    with suppress(PoseError):
        avatar = load_avatar(edited(write_gltf(tmp_path_factory.getbasetemp() / "spoilt.gltf"), spoil))
        assert np.isfinite(avatar.surface(avatar.rest)).all()


def test_meshopt_indices_follow_two_baselines_and_must_be_whole():
    packing = {"mode": "INDICES", "count": 4, "byteStride": 2}
    data = bytes([0xD1, 5 << 2, 0x91, 0x03, 1 << 2, 0b11, 0, 0, 0, 0])  # +5, other +100, +1, other -1
    assert np.frombuffer(unpack(data, packing), "<u2").tolist() == [5, 100, 6, 99]
    with pytest.raises(ValueError, match="cut short"):
        unpack(data[:3], packing)

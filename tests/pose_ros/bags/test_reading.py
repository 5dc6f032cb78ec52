"""Bags that other tools wrote: their cameras, times and rigs, and what is said of those that are no use."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rosbags.rosbag2 import CompressionMode

import pose_app
from pose_app.inputs import opened
from pose_app.takes import read_take
from pose_capture.settings import SourceSettings
from pose_core.cameras.camera import Camera
from pose_core.errors import PoseError
from pose_core.pose import PROVISIONAL_WORLD, Poses
from pose_ros.bags.cameras import bag_cameras
from pose_ros.bags.monotonic_stamps import MonotonicStamps
from pose_ros.bags.playback import BagPlayback
from pose_ros.bags.reader import Bag
from pose_ros.bags.rigs import bag_lens, bag_rig
from pose_ros.codecs.cameras import encode_camera_info
from pose_ros.codecs.messages import header, seconds
from pose_ros.codecs.poses import encode_poses
from tests.support.avatar.takes import dancer
from tests.support.bags import EPOCH, dance, grey, placed, stamped, write_bag
from tests.support.ros.graph import IMAGE
from tests.support.ros.probe import STORE, TYPES
from tests.support.sightings import ring

RIG = ring(2)
A, B = RIG.names


def filmed(name, count=3, start=0.0, stamp=stamped):
    return [(start + i / 10, f"/lab/{name}/image_raw", grey(i, stamp(start + i / 10))) for i in range(count)]


def cameras_of(messages):
    return bag_cameras(Bag(write_bag(Path("bag"), messages)))


def stamps(camera):
    return [frame.stamp for frame in camera.frames()]


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("form", ["folder", "file", "metadata", "no metadata", "MESSAGE", "FILE"])
def test_every_form_of_bag_gives_the_same_frames(storage, form):
    path = write_bag(Path("my first bag"), filmed("left"), storage, CompressionMode.__members__.get(form))
    if form == "no metadata":
        (path / "metadata.yaml").unlink()
    path = path.rename("take #1 100%")
    named = {"file": next(path.glob("my*")), "metadata": path / "metadata.yaml"}
    (camera,) = bag_cameras(Bag(named.get(form, path)))
    assert camera.name == "left"
    assert [frame.picture.rgb().max() for frame in camera.frames()] == [0, 1, 2]
    assert stamps(camera) == pytest.approx([0, 0.1, 0.2], abs=1e-6)


def test_a_split_bag_is_read_in_order_and_a_folder_of_bags_is_refused():
    Path("split").mkdir()
    for part in range(11):
        bag = write_bag(Path(f"p{part}"), filmed("left", 1, part))
        next(bag.glob("*.mcap")).rename(f"split/split_{part}.mcap")
    assert stamps(*bag_cameras(Bag(Path("split")))) == list(range(11))
    Path("split/split_0.mcap").rename("split/other.mcap")
    with pytest.raises(PoseError, match="several bags"):
        Bag(Path("split"))


@pytest.mark.parametrize(
    "stamp",
    [stamped, lambda time: header(TYPES, time + 77, ""), lambda _: header(TYPES, 0, "")],
    ids=["one clock", "its own clock", "no stamps"],
)
def test_cameras_keep_their_times_relative_to_each_other(stamp):
    left, right = cameras_of(filmed("left", start=0.05) + filmed("right", stamp=stamp))
    assert stamps(left) == pytest.approx([0.05, 0.15, 0.25], abs=1e-5)
    assert stamps(right) == pytest.approx([0, 0.1, 0.2], abs=1e-5)


def test_bags_recorded_side_by_side_stay_in_step():
    write_bag(Path("a"), filmed("left", start=0.05))
    write_bag(Path("b"), filmed("right"))
    with opened(["a", "b"], SourceSettings()) as cameras:
        assert [stamps(camera)[0] for camera in cameras] == pytest.approx([0.05, 0], abs=1e-5)


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 2**61), st.integers(0, 10**9))))
def test_times_rise_whatever_the_stamps_do(messages):
    stamps, recorded = MonotonicStamps(), np.cumsum([wait for _, wait in messages]).tolist()
    times = [stamps.elapsed(stamp, time) for (stamp, _), time in zip(messages, recorded, strict=True)]
    assert (np.diff([time for time in times if time is not None]) > 0).all()


def test_a_recorded_loop_becomes_one_take():
    messages = [*dance(1), *((time + 1, topic, message) for time, topic, message in dance(1))]
    take = read_take(write_bag(Path("bag"), messages))
    assert [poses.stamp - EPOCH for poses in take] == pytest.approx(np.arange(20) / 10, abs=1e-5)


def test_one_topic_is_taken_of_each_camera_and_depth_is_none():
    depth = replace(grey(0, stamped(0)), encoding="16UC1")
    others = [(0, "/lab/left/image_color", grey(9, stamped(0))), (0, "/lab/depth/image_raw", depth)]
    assert [camera.topic for camera in cameras_of(filmed("left") + others)] == ["/lab/left/image_raw"]
    with opened(["bag:/lab/left/image_color"], SourceSettings()) as (chosen,):
        assert next(chosen.frames()).picture.rgb().max() == 9
    with pytest.raises(PoseError, match="no camera right; choose from: left"):
        pose_app.track("bag:right")


def test_a_bad_message_is_skipped_and_reported(caplog):
    broken = replace(grey(0, stamped(0.15)), height=999)
    (camera,) = cameras_of([*filmed("left"), (0.15, "/lab/left/image_raw", broken)])
    assert len(stamps(camera)) == 3 and "Skipped 1 messages" in caplog.text


@pytest.mark.parametrize(("root", "tf"), [("map", "/tf_static"), ("lab", "/tf_static"), ("world", "/tf")])
def test_the_rig_comes_from_any_chain_of_frames(root, tf):
    unplaced = encode_camera_info(TYPES, Camera.ideal(A, (32, 24)), stamped(0, "the_drivers_own"))
    infos = [(-1, f"/lab/{A}/camera_info", unplaced), *placed(RIG.cameras, root, tf)]
    rig = bag_rig(cameras_of([*filmed(A), *filmed(B), *infos]))
    assert rig.names == RIG.names and rig.has_floor
    for found, true in zip(rig.cameras, RIG.cameras, strict=True):
        assert found.world_from_camera == pytest.approx(true.world_from_camera)
        assert found.matrix == pytest.approx(true.matrix)


def test_a_lone_camera_with_no_floor_or_at_a_guessed_place_gives_only_its_lens():
    provisional = Poses(0, (dancer(0),), world=PROVISIONAL_WORLD)
    guessed = [
        *placed(RIG.cameras, tf="/tf"),
        (0, "/pose/body", encode_poses(TYPES, provisional, stamped(0))),
    ]
    for name, tf in {"a": placed(RIG.cameras, "mount"), "b": guessed}.items():
        (camera,) = bag_cameras(Bag(write_bag(Path(name), [*filmed(A), *tf])))
        assert bag_rig([camera]) is None
        assert bag_lens(camera).matrix == pytest.approx(RIG.cameras[0].matrix)


def test_several_cameras_with_no_rig_are_refused_with_the_ways_out():
    write_bag(Path("bag"), filmed("left") + filmed("right"))
    with pytest.raises(PoseError, match=r"--rig.*bag:left"):
        pose_app.track("bag", "take.mcap")
    assert not Path("take.mcap").exists()


@pytest.mark.parametrize("run", [pose_app.track, pose_app.play])
@pytest.mark.parametrize(
    ("bag", "line"),
    [
        ("mcap/talker", "/topic  std_msgs/msg/String  10"),
        ("sqlite3/talker/talker.db3", "/topic  std_msgs/msg/String  10"),
        ("mcap/cdr_test", "/array_topic  test_msgs/msg/Arrays  4"),
        ("sqlite3/cdr_test", "/array_topic  test_msgs/msg/Arrays  4"),
        ("sqlite3/images", "/image  sensor_msgs/msg/Image  3"),
    ],
)
def test_a_bag_with_no_usable_topic_lists_what_it_holds(shared, run, bag, line):
    with pytest.raises(PoseError, match=line):
        run(shared / "data/rosbag2" / bag, "take.csv")


@pytest.mark.parametrize("content", [b"", b"\x89MCAP0\r\n", b"a shopping list" * 99])
@pytest.mark.parametrize("name", ["a.mcap", "a.db3", "a.bag", "a.mcap.zstd"])
def test_a_file_that_is_no_bag_is_refused(name, content):
    Path(name).write_bytes(content)
    with pytest.raises(PoseError, match=name):
        pose_app.track(name, "take.csv")


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_damage_anywhere_gives_a_take_or_a_message(storage, caplog):
    caplog.set_level(logging.ERROR)
    file = next(write_bag(Path("bag"), dance(0.3), storage).glob("bag*"))
    whole, rng, refused = file.read_bytes(), np.random.default_rng(0), 0
    for place in rng.integers(len(whole) - 8, size=60):
        for content in (whole[:place], whole[:place] + rng.bytes(8) + whole[place + 8 :]):
            file.write_bytes(content)
            try:
                assert len(list(read_take(file))) <= 3
            except PoseError:
                refused += 1
    assert refused


def test_playback_goes_by_stamps_and_seeks():
    late = [(time + 0.3, topic, message) for time, topic, message in filmed("right", 40)]
    cameras = cameras_of(filmed("left", 40, stamp=lambda time: stamped(time % 2)) + late)
    playback = BagPlayback(cameras[0].bag, {camera.topic: camera.first for camera in cameras})

    def played(duration):
        images = [STORE.deserialize_cdr(record.data, IMAGE) for record in playback.advance(duration)]
        return [(image.data[0], round(seconds(image.header) - EPOCH, 3)) for image in images]

    assert played(0.15) == [(0, 0), (0, 0), (1, 0.1), (1, 0.1)]
    assert played(0) == [] and not playback.ended
    assert played(9)[-2:] == [(39, 3.9), (39, 3.9)] and playback.ended
    playback.seek(1.45)
    assert played(0.1) == [(15, 1.5), (15, 1.5)]

"""The bags that POSE writes: whole at any moment, never over another, and the same take when read back."""

import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader

import pose_app
from pose_app.outputs.bag import bag_file
from pose_app.takes import read_take
from pose_core.errors import PoseError
from pose_core.io.output_files import OutputFile
from pose_core.pose import Poses
from pose_ros.bags.cdr import serialize
from pose_ros.bags.reader import Bag
from pose_ros.bags.writer import _ENDING, BagWriter
from tests.support import command
from tests.support.avatar.takes import dancer
from tests.support.bags import EPOCH, SECOND, dance, read_bag, studio, write_bag
from tests.support.ros.graph import POSES, nanoseconds
from tests.support.ros.hosts import until


def write_dance(writer, seconds):
    for time, topic, message in dance(seconds):
        writer.write(topic, POSES, round(time * SECOND), serialize(message))


def columns(path):
    return np.genfromtxt(path, delimiter=",", skip_header=1)


@pytest.mark.parametrize("name", ["take.mcap", "new/take"])
def test_other_readers_open_it_after_each_flush_and_at_the_end(name):
    writer = BagWriter(Path(name))
    for count in (5, 10):
        write_dance(writer, 0.5)
        writer.flush()
        assert len(read_bag(name)["/pose/body"]) == count
    writer.close()
    assert len(read_bag(name)["/pose/body"]) == 10
    with next(Path().rglob("*.mcap")).open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_summary().chunk_indexes and len(list(reader.iter_messages())) == 10


def test_a_bag_torn_in_the_middle_of_a_write_opens_up_to_there(caplog):
    writer = BagWriter(Path("take.mcap"))
    write_dance(writer, 0.5)
    writer.flush()
    size = Path("take.mcap").stat().st_size
    write_dance(writer, 0.5)
    writer.close()
    Path("torn.mcap").write_bytes(Path("take.mcap").read_bytes()[: size + 200])
    assert len(list(read_take(Path("torn.mcap")))) == 5 and "cut off" in caplog.text


def test_a_resumed_folder_gains_a_file_and_stays_one_bag():
    for _ in range(2):
        writer = BagWriter(Path("take"), resume=True)
        write_dance(writer, 0.5)
        writer.close()
    assert len(list(Path("take").glob("*.mcap"))) == 2
    assert len(read_bag("take")["/pose/body"]) == Bag(Path("take")).topics["/pose/body"].count == 10


def test_a_recording_is_never_overwritten():
    write_bag(Path("old"), dance(0.2))
    shutil.copy("old/old.mcap", "old.mcap")
    before = {file: file.read_bytes() for file in Path().rglob("*.*")}
    with pytest.raises(PoseError, match="never overwrites"):
        pose_app.play("old", "old.mcap")
    for taken, free in (("old", "old-2"), ("old.mcap", "old-2.mcap"), ("old", "old-3")):
        writer = BagWriter(Path(taken))
        writer.close()
        assert writer.path == Path(free)
    assert before == {file: file.read_bytes() for file in before}


def test_a_tail_of_zeros_after_a_power_cut_costs_only_the_end():
    writer = BagWriter(Path("take.mcap"))
    write_dance(writer, 0.5)
    writer.flush()
    whole = Path("take.mcap").read_bytes()[: -len(_ENDING)]
    write_dance(writer, 0.5)
    writer.close()
    for kept in (0, 5, 200):
        Path("torn.mcap").write_bytes(Path("take.mcap").read_bytes()[: len(whole) + kept] + bytes(50_000))
        assert len(list(read_take(Path("torn.mcap")))) == 5


@pytest.mark.parametrize("live", [False, True])
def test_a_failed_run_keeps_only_what_cannot_be_had_again(live):
    with pytest.raises(KeyError), bag_file(OutputFile(Path("take"), live), images=False) as output:
        output.write(Poses(1.0, (dancer(0),)))
        raise KeyError
    assert Path("take").exists() == live


def test_a_tracked_bag_plays_back_as_the_same_take_with_hands_rig_and_stamps(shared, models):
    write_bag(Path("studio"), studio(shared, 8), "sqlite3")
    assert pose_app.track("studio", ["take.mcap", "take.csv"], hands=True).tracked == 8
    pose_app.play("take.mcap", "again.csv")
    np.testing.assert_allclose(columns("again.csv"), columns("take.csv"), atol=0.011)
    assert any(hand.seen for poses in read_take(Path("take.mcap")) for hand in poses.hands)
    topics = read_bag("take.mcap")
    assert {"/tf_static", "/cam01/camera_info", "/cam04/camera_info", "/pose/keypoints"} <= set(topics)
    assert not [topic for topic in topics if "image" in topic]
    pictures = read_bag("studio")["/lab/cam01/image_raw/compressed"]
    assert [nanoseconds(m.header) for m in topics["/pose/body"]] == [nanoseconds(m.header) for m in pictures]
    assert nanoseconds(pictures[0].header) == EPOCH * SECOND


def test_recorded_pictures_track_as_their_videos_do_with_no_rig_file(footage):
    videos = ["cam01.mp4", "cam04.mp4"]
    pose_app.live(videos, rig="rig.toml", window=False, record="take", record_images=True)
    pose_app.track(videos, "videos.csv", rig="rig.toml")
    pose_app.track("take", "bag.csv")
    videos, bag = (command.joint(command.read_take(f"{name}.csv"), "left_hip") for name in ("videos", "bag"))
    assert np.linalg.norm(bag - videos, axis=1).max() < 0.03  # JPEG is lossy
    assert pose_app.live("take:cam04", window=False).tracked


def test_a_killed_recording_opens_and_holds_no_picture(long_clip):
    with command.started("live", long_clip, "--record", "take.mcap") as process:
        until(
            lambda: Path("take.mcap").exists() and Path("take.mcap").stat().st_size > 5000, "poses in the bag"
        )
        process.send_signal(signal.SIGKILL)
        process.wait()
    assert set(read_bag("take.mcap")) == {"/pose/body", "/pose/keypoints"}
    assert pose_app.play("take.mcap", "take.csv").tracked

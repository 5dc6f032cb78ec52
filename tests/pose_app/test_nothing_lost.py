"""No run replaces footage, a live take or a foreign file, and no file shows a camera unasked."""

import csv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pose_app
from pose_app.options import PLAY, Options
from pose_app.outputs import writing
from pose_app.summary import Summary
from pose_core.errors import PoseError
from pose_core.io.files import spreadsheet_text
from pose_core.io.output_files import OutputFile
from pose_core.pose import Poses
from robot_teleop.description.maps import read_map
from tests.support.avatar.takes import dancer, export
from tests.support.command import folder_contents, pose, read_video, refusal

SUFFIXES = [".csv", ".mp4", ".bvh", ".glb", ".trc"]


def take(people):
    return [
        Poses(1 + n / 25, tuple(dancer(n / 25, person) for person in range(people)))
        for n in range(2 + people)
    ]


@pytest.fixture(autouse=True)
def takes(own_folder):
    export(take(1), Path("one.mcap"))
    export(take(2), Path("two.mcap"))


def play(name, outputs, **more):
    return pose_app.play(name, outputs, resolution=180, **more)


def record_live(*names, people=1):
    summary = Summary(list(map(Path, names)))
    with writing(summary, Options(PLAY, {"resolution": 180}), live=True) as outputs:
        for moment in take(people):
            for output in outputs:
                output.write(moment)
                output.draw(moment.stamp)
    return list(map(str, summary.outputs))


def refused(name, output, words="would be overwritten"):
    before = folder_contents()
    with pytest.raises(PoseError, match=words):
        play(name, output)
    return folder_contents() == before


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_run_on_files_replaces_only_its_own_unchanged_output(suffix):
    path = Path(f"take{suffix}")
    play("two.mcap", path)
    earlier = path.read_bytes()
    assert play("one.mcap", path).outputs == [path]
    assert path.read_bytes() != earlier and list(Path().glob("take*")) == [path]
    path.write_bytes(path.read_bytes()[:-1] + b"!")
    assert refused("one.mcap", path)


def test_live_takes_get_the_next_free_name_and_no_run_replaces_them(caplog):
    names = [f"take{suffix}" for suffix in (*SUFFIXES, ".mcap")]
    play("one.mcap", "take.csv")
    assert record_live(*names) == [name.replace(".", "-2.") for name in names]
    before = folder_contents()
    assert record_live(*names) == [name.replace(".", "-3.") for name in names]
    assert "take-3.bvh" in caplog.text and before.items() <= folder_contents().items()
    assert len(folder_contents()) == len(before) + len(names)
    assert all(refused("two.mcap", name.replace(".", "-2."), "overwrit") for name in names)


def test_a_live_take_keeps_clear_of_what_an_earlier_one_left():
    Path("a.bvh.mcap").write_text("killed")
    Path("a-2.person5.bvh").write_text("somebody")
    Path("a-3.bvh").symlink_to("nowhere")
    assert record_live("a.bvh", people=2) == ["a-4.bvh", "a-4.person1.bvh"]


def test_live_runs_that_start_together_get_a_file_each():
    def record(number):
        file = OutputFile(Path("take.csv"), live=True)
        with file.writing() as path:
            path.write_text(str(number))
        return file.path

    with ThreadPoolExecutor(8) as pool:
        assert [path.read_text() for path in pool.map(record, range(16))] == list(map(str, range(16)))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_that_appears_during_the_run_stays(suffix):
    path = Path(f"take{suffix}")
    summary = play("one.mcap", path, on_poses=lambda _: path.write_text("mine"))
    assert path.read_text() == "mine" and summary.outputs == [Path(f"take-2{suffix}")]


def test_a_link_is_followed_to_what_it_would_destroy():
    Path("mine.txt").write_text("mine")
    Path("link.csv").symlink_to("mine.txt")
    Path("loop.csv").symlink_to("loop.csv")
    Path("new.csv").symlink_to("target.csv")
    assert refused("one.mcap", "link.csv") and refused("one.mcap", "loop.csv")
    for name in ("one.mcap", "two.mcap"):
        play(name, "new.csv")
    assert Path("new.csv").is_symlink() and Path("target.csv").read_text().count("\n") == 9


@pytest.mark.parametrize("suffix", [".bvh", ".trc"])
def test_a_further_persons_file_replaces_nothing_that_has_its_name(suffix, caplog):
    main, named, free = (Path(f"take{part}{suffix}") for part in ("", ".person1", ".person1-2"))
    play("one.mcap", named)
    before = named.read_bytes()
    for _ in range(2):
        assert play("two.mcap", main).outputs == [main, free]
    assert refused("two.mcap", [main, named], "further person")
    play("one.mcap", main)
    assert named.read_bytes() == before and not free.exists()
    assert f"{named} is left as it was" in caplog.text


def test_a_further_persons_file_is_not_removed_as_stale_when_it_is_the_input():
    play("two.mcap", "take.bvh")
    assert refused("take.person1.bvh", "take.bvh", "further person")


def test_footage_that_the_shell_put_after_the_o_stays(footage):
    assert "cam01.mp4 exists" in refusal("track", "-o", "cam01.mp4", "cam04.mp4")


def test_pages_and_rigs_replace_no_other_file():
    for name in ("thesis.pdf", "pyproject.toml"):
        Path(name).write_text("mine")
    assert "thesis.pdf exists" in refusal("tags", "-o", "thesis.pdf")
    with pytest.raises(PoseError, match=r"pyproject\.toml exists"):
        pose_app.calibrate("cam01.mp4", "pyproject.toml")
    for _ in range(2):
        pose("tags")


def test_a_video_shows_the_camera_only_on_request(footage):
    def corner(name):
        return read_video(name)[1][-1, 5:40, -40:-5].astype(int)

    small = {"resolution": 180}
    pose_app.track("squat.mp4", ["plain.mp4", "take.mcap"], **small)
    pose_app.track("squat.mp4", "asked.mp4", show_cameras=True, **small)
    pose_app.live("squat.mp4", "live.mp4", window=False, **small)
    play("take.mcap", "no-camera.mp4")
    differences = [
        np.abs(corner(f"{n}.mp4") - corner("no-camera.mp4")).mean() for n in ("plain", "live", "asked")
    ]
    assert max(differences[:2]) < 3 and differences[2] > 20


def test_a_joint_named_like_a_formula_stays_text():
    arm = Path(read_map("demo_arm").urdf).read_text()
    extra = """<link name="extra"/><joint name="=1+1" type="continuous">
        <parent link="base"/><child link="extra"/></joint></robot>"""
    Path("arm.urdf").write_text(arm.replace("</robot>", extra))
    pose_app.robot("one.mcap", "joints.csv", urdf="arm.urdf")
    assert "'=1+1" in next(csv.reader(Path("joints.csv").read_text().splitlines()))
    play("one.mcap", "=1+1.trc")
    assert "\t'=1+1.trc\n" in Path("=1+1.trc").read_text()


@given(st.text("=+-@a1' ;\t\r\n"))
def test_no_cell_of_a_users_text_starts_like_a_formula(text):
    safe = spreadsheet_text(text)
    cells = safe.translate(dict.fromkeys(map(ord, "\t\r\n"), ";")).split(";")
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert safe.replace("'", "") == text.replace("'", "")

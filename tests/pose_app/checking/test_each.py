import shutil
from pathlib import Path

import pytest

import pose_app
from pose_estimation.detection.litert import runtime
from tests.support.command import finish, read_take, started


def test_it_goes_on_past_a_bad_file_and_ends_with_a_table(footage):
    Path("[red]broken.mp4").write_text("no video")
    with started("track", "--each", "squat.mp4", "[red]broken.mp4", "cam01.mp4", "-o", "joints.csv") as run:
        result = finish(run)
    assert result.returncode == 1
    assert [len(read_take(f"{name}-joints.csv")["time"]) for name in ("squat", "cam01")] == [13, 9]
    assert len(list(Path().glob("*.csv"))) == 2
    rows = [line.split()[:2] for line in result.stdout.splitlines() if line[0] != " "]
    assert [row[0] for row in rows] == ["take", "squat", "[red]broken", "cam01"] and rows[2][1] == "failed:"


def test_the_networks_are_loaded_once_and_each_take_is_as_if_it_were_alone(footage, monkeypatch):
    loaded, load = [], runtime._Pool.__init__
    monkeypatch.setattr(runtime, "_pools", type(runtime._pools)())
    monkeypatch.setattr(runtime._Pool, "__init__", lambda *given: loaded.append(given[1]) or load(*given))
    Path("other").mkdir()
    shutil.copy("squat.mp4", "other")
    results = pose_app.track_each(["squat.mp4", "other/squat.mp4"], "take.csv")
    first, second = (summary.outputs[0] for summary in results.values())
    assert first != second and first.read_bytes() == second.read_bytes()
    assert len(loaded) == len(set(loaded)) > 0


def test_no_take_overwrites_the_input_of_another():
    for name in ("a.mp4", "a-avatar.mp4"):
        Path(name).write_text("footage")
    with pytest.raises(pose_app.PoseError, match=r"a-avatar\.mp4 is an input"):
        pose_app.track_each(["a.mp4", "a-avatar.mp4"], "avatar.mp4")

"""`pose live` keeps what its camera showed after a kill, and when no file can grow any more."""

import sys
import time
from pathlib import Path

import pytest

import pose_app
from pose_ros.bags.takes import read_poses
from tests.support.command import finish, read_take, read_video, started, wait_for_rows
from tests.support.streams import Phone

OUTPUTS = [word for suffix in ("csv", "bvh", "glb", "trc", "mp4") for word in ("-o", f"a.{suffix}")]
KEPT = ["a.bvh.mcap", "a.csv", "a.glb.mcap", "a.mcap", "a.mp4", "a.trc.mcap"]


def fill_the_disk(process):
    import resource

    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, 1))
    result = finish(process)
    assert result.returncode == 1 and result.stderr.count("Error: ") == 1, result.stderr
    assert "pose play a.bvh.mcap -o a.bvh" in result.stderr
    assert Path("a.csv").read_text().endswith("\n")


def kill(process):
    process.kill()
    process.wait()
    text = Path("a.csv").read_text()
    Path("a.csv").write_text(text[: text.rindex("\n") + 1])  # Linux may end a write between two pages.


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the files of a running process")
@pytest.mark.parametrize("mishap", [fill_the_disk, kill])
def test_every_output_survives_in_a_file_that_opens(footage, mishap):
    person = read_video("squat.mp4")[1][0, ::2, ::2].copy()
    arguments = *OUTPUTS, "--record", "a.mcap", "--resolution", 180
    with Phone("http", picture=lambda _: person) as phone, started("live", phone.url, *arguments) as process:
        wait_for_rows(process)
        rows, fragments = Path("a.csv").read_text().count("\n") - 1, Path("a.mp4").read_bytes().count(b"moof")
        while process.poll() is None and Path("a.mp4").read_bytes().count(b"moof") < fragments + 4:
            time.sleep(0.2)
        mishap(process)
    assert sorted(path.name for path in Path().glob("*a.*")) == KEPT
    assert len(read_take("a.csv")["time"]) >= rows
    assert len(read_video("a.mp4")[0]) > 1
    assert any(moment.people for moment in read_poses(Path("a.mcap")))
    for name in ("a.bvh", "a.glb", "a.trc"):
        assert pose_app.play(f"{name}.mcap", name).tracked >= rows

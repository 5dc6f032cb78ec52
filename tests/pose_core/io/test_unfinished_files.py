"""What a live recording keeps when the disk fills."""

import subprocess
import sys

import av
import numpy as np
import pytest

from pose_capture.sources.media.truncation import is_truncated
from pose_core.io.output_files import OutputFile

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files")

LINES = """
from pose_core.io.files import LineFile
with LineFile(Path("a.csv"), Path("a.csv")) as file, suppress(PoseError):
    for number in range(10**6):
        file.append(f"{number},{'x' * 333}\\n")
"""
VIDEO = """
import numpy as np
from avatar_viz.display.video import recording
noise = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)
with recording(OutputFile(Path("a.mp4"), {live}), (64, 48)) as video, suppress(PoseError):
    for number in range({frames}):
        video.write(np.roll(noise, number**2), number / 30)
"""


def run_with_room(folder, room, script):
    start = f"""
import resource
from contextlib import suppress
from pathlib import Path
from pose_core.errors import PoseError
from pose_core.io.output_files import OutputFile
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
"""
    command = [sys.executable, "-B", "-c", start + script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=240).stderr


def frame_times(path):
    with av.open(str(path)) as video:
        return [frame.time for frame in video.decode(video=0)]


def test_a_table_keeps_its_whole_rows(tmp_path):
    assert run_with_room(tmp_path, 10_000, LINES) == ""
    assert (tmp_path / "a.csv").read_text() == "".join(f"{number},{'x' * 333}\n" for number in range(29))


def test_a_live_video_is_kept_wherever_the_room_ends(tmp_path):
    path, script = tmp_path / "a.mp4", VIDEO.format(live=True, frames=100)
    assert run_with_room(tmp_path, 10**8, script) == ""
    size = path.stat().st_size
    for room, least in ((size // 2, 25), (size - 100, 85)):
        path.unlink()
        assert "The video is kept" in run_with_room(tmp_path, room, script)
        times = frame_times(path)
        assert len(times) >= least and not is_truncated(path)
        assert np.allclose(times, np.arange(len(times)) / 30, atol=1e-4)
        assert list(tmp_path.iterdir()) == [path]


def test_a_video_that_can_be_made_again_leaves_the_old_one(tmp_path):
    with OutputFile(tmp_path / "a.mp4").writing() as draft:
        draft.write_text("old")
    assert "Cannot write a.mp4" in run_with_room(tmp_path, 50_000, VIDEO.format(live=False, frames=100))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]

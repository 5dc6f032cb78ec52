"""Runs the `pose` command as a user does, and reads what it wrote."""

import csv
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np

POSE = Path(sys.executable).with_name("pose")


@contextmanager
def started(*arguments, program=POSE, **variables):
    """In the current folder, and with no display unless DISPLAY is given."""
    environment = {**os.environ, "DISPLAY": "", "WAYLAND_DISPLAY": "", **variables}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([program, *map(str, arguments)], env=environment, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process):
    stdout, stderr = process.communicate(timeout=240)
    assert "Traceback" not in stderr, stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def pose(*arguments, **variables):
    """Run a command that should succeed."""
    with started(*arguments, **variables) as process:
        result = finish(process)
    assert result.returncode == 0, result.stderr
    return result


def refusal(*arguments, **variables):
    """The one message of a command that should fail and leave the current folder as it was."""
    before = folder_contents()
    with started(*arguments, **variables) as process:
        result = finish(process)
    assert result.returncode > 0
    assert folder_contents() == before
    assert result.stderr.count("Error: ") == 1, result.stderr
    return result.stderr.partition("Error: ")[2]


def folder_contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def wait_for_rows(process):
    """Until a running command's CSV, or its draft, holds its first rows."""
    deadline = time.monotonic() + 120
    while not any(table.stat().st_size > 5000 for table in Path().glob("*.csv")):
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)


def read_take(path):
    """A joint CSV's columns by name. A short or long row is an error."""
    with Path(path).open(newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows, float).T, strict=True))


def joint(take, name):
    return np.column_stack([take[f"{name}_{axis}"] for axis in "xyz"])


def read_video(path):
    """Each frame's time, and its RGB picture."""
    with av.open(str(path)) as clip:
        frames = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in clip.decode(video=0)]
    return tuple(map(np.array, zip(*frames, strict=True)))


def shows_avatar(picture):
    """Whether its teal shirt is in the middle of an RGB picture, clear of the cameras' insets."""
    red, green, _ = np.moveaxis(picture[:, : picture.shape[1] * 2 // 3].astype(int), -1, 0)
    return np.count_nonzero(green > red + 60) > 150
